package dev.highwater.formats.peer;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** The settings that the user has declared for the producer. One that is not declared is empty. */
final class Producer {
  static final String TIMES = "time.precision.mode";
  static final String DECIMALS = "decimal.handling.mode";
  static final String BINARIES = "binary.handling.mode";
  static final String INTERVALS = "interval.handling.mode";
  static final String CONNECTOR = "connector";
  static final String IDENTITY = "replica.identity";
  private static final String PLACEHOLDER = "unavailable.value.placeholder";
  private static final String ZONE = "canal.timezone";

  private static final Map<String, List<String>> CHOICES =
      Map.of(
          TIMES,
              List.of(
                  "adaptive",
                  "adaptive_time_microseconds",
                  "connect",
                  "isostring",
                  "microseconds",
                  "nanoseconds"),
          DECIMALS, List.of("precise", "double", "string"),
          BINARIES, List.of("bytes", "base64", "base64-url-safe", "hex"),
          INTERVALS, List.of("numeric", "string"),
          CONNECTOR, List.of("postgresql", "mysql", "mariadb"),
          IDENTITY, List.of("default", "full"),
          PLACEHOLDER, List.of(),
          ZONE, List.of());

  private final Map<String, String> declared;
  private final Placeholder placeholder;

  Producer(Map<String, String> declared) {
    this.declared = declared;
    this.placeholder = new Placeholder(declared.getOrDefault(PLACEHOLDER, Placeholder.DEFAULT));
  }

  static void check(Map<String, String> declared) {
    declared.forEach(
        (name, value) -> {
          List<String> choices = CHOICES.get(name);
          if (choices == null) {
            throw new IllegalArgumentException(
                "'"
                    + name
                    + "' is not a producer setting that Highwater reads. Those are: "
                    + String.join(", ", new TreeSet<>(CHOICES.keySet()))
                    + ".");
          }
          if (!choices.isEmpty() && !choices.contains(value.toLowerCase(Locale.ROOT))) {
            throw invalid(name, value, "one of " + String.join(", ", choices));
          }
          if (name.equals(ZONE)) {
            zoneOf(value);
          }
          if (name.equals(PLACEHOLDER)
              && !value.matches("(?s)hex:(?:\\p{XDigit}{2})++|(?!hex:).+")) {
            throw invalid(name, value, "a text, or hex: and pairs of hexadecimal digits");
          }
        });
  }

  private static IllegalArgumentException invalid(String name, String value, String expected) {
    return new IllegalArgumentException(
        "The producer setting " + name + " is '" + value + "', and must be " + expected + ".");
  }

  private static ZoneId zoneOf(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw invalid(ZONE, name, "a zone such as Asia/Shanghai, UTC or +08:00");
    }
  }

  String choice(String name) {
    return declared.getOrDefault(name, "").toLowerCase(Locale.ROOT);
  }

  Optional<ZoneId> zone() {
    return Optional.ofNullable(declared.get(ZONE)).map(Producer::zoneOf);
  }

  Placeholder placeholder() {
    return placeholder;
  }
}
