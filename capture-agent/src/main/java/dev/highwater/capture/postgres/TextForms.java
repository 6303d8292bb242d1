package dev.highwater.capture.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Turns what PostgreSQL prints under the agent's settings into the forms that {@link Row} holds.
 */
final class TextForms {
  private static final String BC = " BC";
  private static final String UTC_OFFSET = "+00";

  private TextForms() {}

  static @Nullable Object value(ColumnType type, @Nullable String text) {
    if (text == null) {
      return null;
    }
    if (!type.array()) {
      return scalar(type.kind(), text);
    }
    // A list cannot carry bounds, as in [0:1]={a,b}.
    return text.startsWith("[")
        ? text
        : ArrayText.parse(text, element -> scalar(type.kind(), element));
  }

  private static String scalar(Kind kind, String text) {
    return switch (kind) {
      case BOOLEAN -> text.equals("t") ? "true" : "false";
      case BYTES ->
          Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text, 2, text.length()));
      case DATE, TIMESTAMP, TIMESTAMP_TZ -> text.endsWith("infinity") ? text : iso(kind, text);
      default -> text;
    };
  }

  private static String iso(Kind kind, String text) {
    boolean bc = text.endsWith(BC);
    int end = text.length() - (bc ? BC.length() : 0);
    String moment =
        kind == Kind.TIMESTAMP_TZ
            ? text.substring(0, end - UTC_OFFSET.length()) + "Z"
            : text.substring(0, end);
    String iso = moment.replace(' ', 'T');
    int yearEnd = iso.indexOf('-');
    if (!bc) {
      return yearEnd > 4 ? "+" + iso : iso;
    }
    int beforeYearZero = Integer.parseInt(iso, 0, yearEnd, 10) - 1;
    return String.format(
        Locale.ROOT,
        "%s%04d%s",
        beforeYearZero == 0 ? "" : "-",
        beforeYearZero,
        iso.substring(yearEnd));
  }

  /** The inverse of {@link #value}: returns a text that PostgreSQL reads as this value. */
  static String input(Kind kind, @Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream()
          .map(
              element ->
                  element instanceof String
                      ? '"' + input(kind, element).replace("\\", "\\\\").replace("\"", "\\\"") + '"'
                      : input(kind, element))
          .collect(joining(",", "{", "}"));
    }
    if (!(value instanceof String text)) {
      return "NULL";
    }
    return switch (kind) {
      case BYTES -> "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(text));
      case DATE, TIMESTAMP, TIMESTAMP_TZ -> withEra(text);
      default -> text;
    };
  }

  private static String withEra(String iso) {
    int yearEnd = iso.indexOf('-', 1);
    if (yearEnd < 0) {
      return iso;
    }
    int year = Integer.parseInt(iso, 0, yearEnd, 10);
    return String.format(
        Locale.ROOT,
        "%04d%s%s",
        year > 0 ? year : 1 - year,
        iso.substring(yearEnd).replace('T', ' '),
        year > 0 ? "" : BC);
  }
}
