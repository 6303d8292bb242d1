package dev.highwater.jdbc.internal.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.ColumnType;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.NativeType;
import dev.highwater.jdbc.internal.PostgresText;
import dev.highwater.jdbc.internal.Rounding;
import dev.highwater.jdbc.internal.TargetTable;
import dev.highwater.jdbc.internal.UnfitRowException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A source field and its target column. Even in strict mode MySQL rounds numbers and times, pads
 * and trims strings, and reads a number as an ENUM's label, so only values that will be stored as
 * they are get through. What the server refuses by itself, such as an overflow, is left to it.
 */
final class MySqlSlot {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d*[1-9])?0*)?(?:Z|\\+00)?)?");
  private static final Pattern TIME =
      Pattern.compile("(-?\\d{2,3}:\\d\\d:\\d\\d)(?:\\.(\\d*[1-9])?0*)?");
  private static final Pattern LABEL = Pattern.compile("'((?:[^'\\\\]|''|\\\\.)*+)'");

  enum Sort {
    EXACT,
    FLOAT,
    MOMENT,
    TIME,
    BYTES,
    LABELS,
    JSON,
    TEXT
  }

  private final int field;
  private final ColumnType source;
  private final boolean fromMySql;
  private final boolean inferred;
  private final boolean inKey;
  private final TableName table;
  private final MySqlColumn column;
  private final NativeType type;
  private final Sort sort;
  private final Set<String> labels;

  MySqlSlot(TableSchema schema, TableSchema.Field field, TableName table, MySqlColumn column) {
    this.field = schema.indexOf(field.name());
    this.source = field.type();
    this.fromMySql = schema.dialect().equals("mysql");
    this.inferred = schema.isInferred();
    this.inKey = schema.key().contains(field.name());
    this.table = table;
    this.column = column;
    this.type = NativeType.parse(column.type());
    this.sort =
        switch (type.word()) {
          case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year", "bit" ->
              Sort.EXACT;
          case "float", "double" -> Sort.FLOAT;
          case "date", "datetime", "timestamp" -> Sort.MOMENT;
          case "time" -> Sort.TIME;
          case "enum", "set" -> Sort.LABELS;
          case "json" -> Sort.JSON;
          default ->
              MySqlTypes.isBinary(type) || MySqlTypes.isGeometry(type) ? Sort.BYTES : Sort.TEXT;
        };
    this.labels =
        LABEL
            .matcher(column.declared())
            .results()
            .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
            .collect(Collectors.toSet());
  }

  int field() {
    return field;
  }

  ColumnType source() {
    return source;
  }

  Sort sort() {
    return sort;
  }

  MySqlColumn column() {
    return column;
  }

  String quoted() {
    return Server.quote(column.name());
  }

  static List<@Nullable Object> parameters(List<MySqlSlot> slots, TargetTable.Write row) {
    List<@Nullable Object> parameters = new ArrayList<>(slots.size() + 1);
    for (MySqlSlot slot : slots) {
      Object value = row.values().apply(slot.field);
      if (value == null && !slot.column.nullable()) {
        // The server would put the time or a new number in its place.
        throw new UnfitRowException(
            slot.table
                + "."
                + slot.column.name()
                + " is NOT NULL, and this value is NULL. Let the column hold NULL, as in the source.");
      }
      parameters.add(value == null ? null : slot.parameter(value));
    }
    return parameters;
  }

  /** Returns what to bind, so that the column gets exactly this value. */
  Object parameter(Object value) {
    try {
      Object parameter =
          value instanceof String text && !source.array() ? scalar(text) : array(value);
      if (parameter == null) {
        throw new UnfitRowException(
            table
                + "."
                + column.name()
                + " is "
                + column.type()
                + ", which cannot hold this "
                + source.nativeName()
                + " value exactly. Give the column "
                + (sort == Sort.LABELS ? "that label" : "a wider type")
                + ", or a text type.");
      }
      return parameter;
    } catch (IllegalArgumentException e) {
      throw new UnfitRowException(
          "The value for "
              + table
              + "."
              + column.name()
              + " is not a valid "
              + source.nativeName()
              + ": "
              + e.getMessage());
    }
  }

  private @Nullable Object array(Object value) {
    String literal = PostgresText.of(source.kind(), value);
    return sort == Sort.TEXT
        ? text(literal)
        : sort == Sort.BYTES ? bytes(literal.getBytes(UTF_8)) : null;
  }

  private @Nullable Object scalar(String value) {
    if (source.kind() == ColumnType.Kind.BYTES) {
      return sort == Sort.BYTES ? bytes(Base64.getDecoder().decode(value)) : null;
    }
    // Some servers can keep a text key only as bytes.
    if (inferred && !inKey && sort == Sort.BYTES && source.kind() == ColumnType.Kind.TEXT) {
      throw UnfitRowException.ofEncodedBytes(table, column.name());
    }
    return switch (sort) {
      case EXACT -> exact(value);
      case FLOAT -> approximate(value);
      case MOMENT -> moment(value);
      case TIME -> time(value);
      case BYTES -> MySqlTypes.isGeometry(type) ? null : bytes(asText(value).getBytes(UTF_8));
      case LABELS ->
          (type.is("set")
                  ? value.isEmpty() || labels.containsAll(List.of(value.split(",", -1)))
                  : labels.contains(value))
              ? value
              : null;
      case JSON -> ExactJson.of(value, fromMySql);
      case TEXT -> text(asText(value));
    };
  }

  /** Returns the value as MySQL prints its own types, so that ALTER TABLE can read it back. */
  private String asText(String value) {
    return switch (source.kind()) {
      case BOOLEAN -> value.equals("true") ? "1" : value.equals("false") ? "0" : value;
      case TIMESTAMP, TIMESTAMP_TZ -> value.replace('T', ' ').replace("Z", "");
      default -> value;
    };
  }

  private @Nullable Object exact(String value) {
    boolean bits = source.kind() == ColumnType.Kind.OTHER && source.nativeName().startsWith("bit");
    BigDecimal number =
        bits
            ? new BigDecimal(new BigInteger(value, 2))
            : Rounding.number(asText(value)).orElse(null);
    if (number == null
        || Rounding.isFinerThan(number, type.scale())
        || (number.signum() != 0 && number.precision() - number.scale() > 65 - type.scale())) {
      return null;
    }
    boolean shortYear =
        type.is("year") && number.signum() != 0 && number.compareTo(BigDecimal.valueOf(1901)) < 0;
    return shortYear || (type.is("bit") && number.signum() < 0)
        ? null
        : number.setScale(type.scale());
  }

  /** A FLOAT compares as the double that it is exactly, and so it is written. */
  private @Nullable Object approximate(String value) {
    BigDecimal number = Rounding.number(value).orElse(null);
    if (number == null || (type.size() >= 0 && Rounding.isFinerThan(number, type.scale()))) {
      return null;
    }
    double nearest = type.is("float") ? Float.parseFloat(value) : Double.parseDouble(value);
    boolean same =
        source.kind() == ColumnType.Kind.FLOAT32
            || (source.kind() == ColumnType.Kind.FLOAT64 && type.is("double"));
    return Double.isInfinite(nearest) || (!same && Rounding.alters(number, nearest))
        ? null
        : Double.toString(nearest);
  }

  private @Nullable Object moment(String value) {
    Matcher parts = MOMENT.matcher(value);
    // PostgreSQL's year 0000 is 1 BC.
    if (!parts.matches() || (!fromMySql && value.startsWith("0000"))) {
      return null;
    }
    String time =
        withFraction(Objects.requireNonNullElse(parts.group(2), "00:00:00"), parts.group(3));
    if (type.is("date")) {
      return "00:00:00".equals(time) ? parts.group(1) : null;
    }
    return time == null ? null : parts.group(1) + " " + time;
  }

  private @Nullable Object time(String value) {
    Matcher parts = TIME.matcher(value);
    return parts.matches() ? withFraction(parts.group(1), parts.group(2)) : null;
  }

  private @Nullable String withFraction(String time, @Nullable String fraction) {
    if (fraction == null) {
      return time;
    }
    return fraction.length() > type.sizeOr(0) ? null : time + "." + fraction;
  }

  private byte @Nullable [] bytes(byte[] value) {
    return type.is("binary") && value.length != type.size() ? null : value;
  }

  /** The server refuses too long a text, unless the excess is white space. */
  private @Nullable Object text(String value) {
    if (value.isEmpty() || value.charAt(value.length() - 1) > ' ' || !MySqlTypes.isText(type)) {
      return value;
    }
    if (type.is("char") && value.endsWith(" ")) {
      // Only where the source pads as well do the spaces mean nothing.
      return NativeType.parse(source.nativeName()).is("character", "char", "bpchar")
              || (inferred && value.codePointCount(0, value.length()) == type.size())
          ? text(value.replaceFirst("(?<! ) ++$", ""))
          : null;
    }
    long length =
        type.size() < 0 ? value.getBytes(UTF_8).length : value.codePointCount(0, value.length());
    return length > MySqlTypes.capacity(type) ? null : value;
  }

  /** Returns an expression whose text {@link #storedIdentity} takes. */
  String selected() {
    return switch (sort) {
      case EXACT -> "cast(" + quoted() + " + 0 as char)";
      case FLOAT -> "cast(" + quoted() + " + 0e0 as char)";
      case BYTES -> "hex(" + quoted() + ")";
      case MOMENT, TIME, LABELS, JSON, TEXT -> "convert(" + quoted() + " using utf8mb4)";
    };
  }

  /** Returns the same text for a parameter as {@link #storedIdentity} does once it is stored. */
  String identity(Object parameter) {
    return storedIdentity(
        parameter instanceof byte[] bytes
            ? HexFormat.of().withUpperCase().formatHex(bytes)
            : parameter.toString());
  }

  String storedIdentity(String text) {
    return switch (sort) {
      case EXACT -> new BigDecimal(text).stripTrailingZeros().toString();
      case FLOAT -> Double.toString(Double.parseDouble(text) + 0.0);
      case MOMENT, TIME -> text.contains(".") ? text.replaceFirst("\\.?0*$", "") : text;
      case BYTES, LABELS, JSON, TEXT -> text;
    };
  }
}
