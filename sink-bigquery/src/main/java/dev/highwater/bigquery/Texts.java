package dev.highwater.bigquery;

import static java.util.stream.Collectors.joining;

import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Base64;
import java.util.List;

/** Gives a value the same text on its way into BigQuery and when a query reads it back. */
final class Texts {
  private static final Gson JSON = new Gson();

  private Texts() {}

  /** Returns SQL for a STRING that {@link #read} takes. */
  static String select(StoredType type, String stored) {
    if (!type.array()) {
      return select(type.element(), stored);
    }
    return "IF(%1$s IS NULL, NULL, TO_JSON_STRING(ARRAY(SELECT %2$s FROM UNNEST(%1$s.elements) AS e WITH OFFSET AS i ORDER BY i)))"
        .formatted(stored, select(type.element(), "e"));
  }

  private static String select(StandardSQLTypeName type, String value) {
    return switch (type) {
      case STRING -> value;
      case BYTES -> "TO_BASE64(" + value + ")";
      case JSON -> "IF(" + value + " IS NULL, NULL, TO_JSON_STRING(" + value + "))";
      case DATE -> "CAST(UNIX_DATE(" + value + ") AS STRING)";
      case TIMESTAMP -> "CAST(UNIX_MICROS(" + value + ") AS STRING)";
      default -> "CAST(" + value + " AS STRING)";
    };
  }

  /** Returns SQL for the value whose {@link #written} text is in {@code parameter}. */
  static String value(StandardSQLTypeName type, String parameter) {
    return switch (type) {
      case BYTES -> "FROM_BASE64(" + parameter + ")";
      case DATE -> "DATE_FROM_UNIX_DATE(CAST(" + parameter + " AS INT64))";
      case TIMESTAMP -> "TIMESTAMP_MICROS(CAST(" + parameter + " AS INT64))";
      default -> "CAST(" + parameter + " AS " + type + ")";
    };
  }

  /** Takes what {@link Values#convert} returns. */
  static String written(Object converted) {
    return converted instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : converted.toString();
  }

  static String expected(StoredType type, Object value) throws Values.UnfitException {
    Object converted = Values.convert(type, value);
    return converted instanceof List<?> elements
        ? array(type, elements.stream().map(Texts::written).toList())
        : plain(type.element(), written(converted));
  }

  /** A value that is stored under an earlier type of its column may have no form in this one. */
  static String read(StoredType type, String selected) {
    if (!type.array() || !selected.startsWith("[\"")) {
      return type.array() ? selected : plain(type.element(), selected);
    }
    return array(
        type,
        JsonParser.parseString(selected).getAsJsonArray().asList().stream()
            .map(JsonElement::getAsString)
            .toList());
  }

  private static String array(StoredType type, List<String> elements) {
    return elements.stream()
        .map(
            element ->
                type.element() == StandardSQLTypeName.JSON
                    ? element
                    : JSON.toJson(plain(type.element(), element)))
        .collect(joining(",", "[", "]"));
  }

  private static String plain(StandardSQLTypeName type, String text) {
    try {
      return switch (type) {
        case FLOAT64 ->
            Double.toString(
                Double.parseDouble(text.replace("inf", "Infinity").replace("nan", "NaN")) + 0.0);
        case NUMERIC, BIGNUMERIC -> new BigDecimal(text).stripTrailingZeros().toPlainString();
        case TIME -> LocalTime.parse(text).toString();
        case DATETIME -> LocalDateTime.parse(text.replace(' ', 'T')).toString();
        default -> text;
      };
    } catch (NumberFormatException | DateTimeException e) {
      return text;
    }
  }
}
