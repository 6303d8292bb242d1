package dev.highwater.formats.peer;

import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's own text for values that Debezium takes apart. */
final class Literals {
  private static final Pattern UUID_FORM =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Literals() {}

  static String uuid(Object value) {
    if (value instanceof String text && UUID_FORM.matcher(text).matches()) {
      return text.toLowerCase(Locale.ROOT);
    }
    throw new Refusal("its value is not a UUID.");
  }

  /** MySQL's booleans come as numbers. */
  static String bool(Object value) {
    return switch (value.toString()) {
      case "true", "1" -> "true";
      case "false", "0" -> "false";
      default -> throw new Refusal("its value is not a boolean.");
    };
  }

  static String point(Object value) {
    Map<String, @Nullable Object> parts = JsonTree.object(value, "its value");
    return "(" + number(parts.get("x")) + "," + number(parts.get("y")) + ")";
  }

  /** Reads an object, or its JSON text. */
  static String hstore(Object value) {
    StringJoiner pairs = new StringJoiner(", ");
    JsonTree.object(value instanceof String text ? JsonTree.parse(text) : value, "its value")
        .forEach(
            (name, text) ->
                pairs.add(
                    quoted(name) + "=>" + (text == null ? "NULL" : quoted(JsonTree.shown(text)))));
    return pairs.toString();
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  static String vector(Object value) {
    return JsonTree.array(value, "its value").stream()
        .map(Literals::number)
        .collect(joining(",", "[", "]"));
  }

  /** Connect writes a map whose keys are numbers as pairs. */
  static String sparseVector(Object value) {
    Map<String, @Nullable Object> parts = JsonTree.object(value, "its value");
    Map<Long, String> elements = new TreeMap<>();
    for (Object entry : JsonTree.array(parts.get("vector"), "its vector")) {
      List<?> pair = JsonTree.array(entry, "an element of its vector");
      if (pair.size() != 2) {
        throw new Refusal("an element of its vector is not a pair.");
      }
      elements.put(Decimals.whole(pair.get(0)), number(pair.get(1)));
    }
    return elements.entrySet().stream()
        .map(element -> element.getKey() + ":" + element.getValue())
        .collect(joining(",", "{", "}/" + Decimals.whole(parts.get("dimensions"))));
  }

  private static String number(@Nullable Object value) {
    if (value == null) {
      throw new Refusal("a number is missing from its value.");
    }
    return Decimals.floating(value, Kind.FLOAT64).replaceFirst("\\.0\\z", "");
  }
}
