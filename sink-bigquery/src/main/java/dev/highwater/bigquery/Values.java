package dev.highwater.bigquery;

import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Turns a row's values into the forms that {@link WireFormat} takes. Nothing is rounded or cut. */
final class Values {
  /** A value that its type cannot hold. The message says why, and does not quote it. */
  static final class UnfitException extends Exception {
    private static final long serialVersionUID = 1;

    UnfitException(String reason) {
      super(reason, null, false, false);
    }
  }

  private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

  private Values() {}

  static Object convert(StoredType type, Object value) throws UnfitException {
    if (!type.array()) {
      return scalar(type.element(), value instanceof String text ? text : JSON.toJson(value));
    }
    if (!(value instanceof List<?> elements)) {
      throw new UnfitException("its indexes do not start at 1");
    }
    List<Object> converted = new ArrayList<>(elements.size());
    for (Object element : elements) {
      if (!(element instanceof String text)) {
        throw new UnfitException(
            element == null ? "an element is NULL" : "it has several dimensions");
      }
      converted.add(scalar(type.element(), text));
    }
    return converted;
  }

  private static Object scalar(StandardSQLTypeName type, String text) throws UnfitException {
    try {
      return switch (type) {
        case BOOL -> bool(text);
        case INT64 -> Long.valueOf(text);
        case FLOAT64 -> Double.valueOf(text);
        case NUMERIC -> decimal(text, 29, 9);
        case BIGNUMERIC -> decimal(text, 38, 38);
        case BYTES -> Base64.getDecoder().decode(text);
        case JSON -> ExactJson.checked(text);
        case DATE -> Long.valueOf(inRange(LocalDate.parse(text)).toEpochDay());
        case TIME -> DateTimeFormatter.ISO_LOCAL_TIME.format(inMicros(LocalTime.parse(text)));
        case DATETIME -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(dateTime(text));
        case TIMESTAMP ->
            Long.valueOf(
                micros(
                    dateTime(text.endsWith("Z") ? text.substring(0, text.length() - 1) : text)
                        .toInstant(ZoneOffset.UTC)));
        default -> text;
      };
    } catch (IllegalArgumentException | DateTimeException | IOException e) {
      throw new UnfitException("it is no value of that type");
    }
  }

  static long micros(Instant time) {
    return time.toEpochMilli() * 1000 + time.get(ChronoField.MICRO_OF_SECOND) % 1000;
  }

  private static Boolean bool(String text) throws UnfitException {
    if (!text.equals("true") && !text.equals("false")) {
      throw new UnfitException("it is neither true nor false");
    }
    return Boolean.valueOf(text);
  }

  private static String decimal(String text, int digits, int decimals) throws UnfitException {
    BigDecimal number = new BigDecimal(text).stripTrailingZeros();
    if (number.scale() > decimals || (long) number.precision() - number.scale() > digits) {
      throw new UnfitException(
          "it has over " + digits + " digits before the point or " + decimals + " after it");
    }
    return number.toPlainString();
  }

  private static LocalDateTime dateTime(String text) throws UnfitException {
    LocalDateTime time = LocalDateTime.parse(text);
    return inRange(time.toLocalDate()).atTime(inMicros(time.toLocalTime()));
  }

  private static LocalDate inRange(LocalDate date) throws UnfitException {
    if (date.getYear() < 1 || date.getYear() > 9999) {
      throw new UnfitException("its year is outside 1 to 9999");
    }
    return date;
  }

  private static LocalTime inMicros(LocalTime time) throws UnfitException {
    if (time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0) {
      throw new UnfitException("it is finer than a microsecond");
    }
    return time;
  }
}
