package dev.highwater.jdbc.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.jdbc.internal.PostgresText;
import dev.highwater.jdbc.internal.Rounding;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that a narrower target column would round or cut without an error. What
 * PostgreSQL refuses by itself, such as an integer out of range, is left to it.
 */
final class Narrowing {
  private static final int HEADER = 4;
  private static final int ALL_INTERVAL_FIELDS = 0x7fff;
  private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d*[1-9])");
  private static final Pattern NOT_MIDNIGHT = Pattern.compile(" [0:.]*[1-9]");
  private static final Pattern ELEMENT = Pattern.compile("\"((?:[^\"\\\\]|\\\\.)*+)\"|[^{},]+");

  private final ColumnType source;
  private final @Nullable Predicate<String> alters;

  private Narrowing(ColumnType source, @Nullable Predicate<String> alters) {
    this.source = source;
    this.alters = alters;
  }

  /** An {@code inferred} type may be the column's own, and so says nothing of the values. */
  static Narrowing between(ColumnType source, boolean inferred, Catalog.TargetColumn target) {
    return new Narrowing(
        source,
        !inferred && source.nativeName().equals(target.declared())
            ? null
            : test(source.kind(), target.base(), target.modifier()));
  }

  private static @Nullable Predicate<String> test(Kind source, String type, int modifier) {
    int digits = modifier < 0 ? 6 : Math.min(6, modifier & 0xffff);
    return switch (type) {
      // The scale is the modifier's low 11 bits, and can be negative.
      case "numeric" ->
          modifier < 0 ? null : finerThan((((modifier - HEADER) & 0x7ff) ^ 1024) - 1024);
      case "money" -> finerThan(2);
      case "float4" ->
          source == Kind.FLOAT32
              ? null
              : number(exact -> Rounding.alters(exact, exact.floatValue()));
      case "float8" ->
          source == Kind.FLOAT32 || source == Kind.FLOAT64
              ? null
              : number(exact -> Rounding.alters(exact, exact.doubleValue()));
      case "timestamp", "timestamptz" -> text -> fractionDigits(text) > digits;
      case "time" -> text -> fractionDigits(text) > digits || !text.matches("[\\d:.]+");
      case "timetz" -> text -> fractionDigits(text) > digits || text.contains(" ");
      case "interval" ->
          text ->
              fractionDigits(text) > digits
                  || (modifier >= 0 && modifier >> 16 != ALL_INTERVAL_FIELDS);
      case "date" -> text -> NOT_MIDNIGHT.matcher(text).find();
      // PostgreSQL refuses too long a text, unless the excess is spaces.
      case "varchar", "bpchar" ->
          modifier < 0 ? null : text -> text.codePointCount(0, text.length()) > modifier - HEADER;
      case "name" -> text -> text.getBytes(UTF_8).length > 63;
      case "char" -> text -> text.getBytes(UTF_8).length > 1 && !text.matches("\\\\[0-7]{3}");
      default -> null;
    };
  }

  boolean alters(@Nullable Object value) {
    if (alters == null || value == null) {
      return false;
    }
    if (value instanceof List<?> elements) {
      return elements.stream()
          .anyMatch(
              element -> element instanceof String text ? altersScalar(text) : alters(element));
    }
    String text = (String) value;
    if (!source.array()) {
      return altersScalar(text);
    }
    return ELEMENT
        .matcher(text.substring(text.indexOf('=') + 1))
        .results()
        .filter(element -> !element.group().equals("NULL"))
        .map(
            element ->
                (element.group(1) == null
                    ? element.group()
                    : element.group(1).replaceAll("\\\\(.)", "$1")))
        .anyMatch(alters);
  }

  private boolean altersScalar(String value) {
    return requireNonNull(alters).test(PostgresText.of(source.kind(), value));
  }

  private static Predicate<String> finerThan(int scale) {
    return number(exact -> Rounding.isFinerThan(exact, scale));
  }

  private static Predicate<String> number(Predicate<BigDecimal> test) {
    return text -> Rounding.number(text).filter(test).isPresent();
  }

  private static int fractionDigits(String text) {
    Matcher fraction = FRACTION.matcher(text);
    return fraction.find() ? fraction.group(1).length() : 0;
  }
}
