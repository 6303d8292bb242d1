package dev.highwater.capture.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Base64;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.Function;

/** Selects a column so that nothing is rounded or converted, and gives the value's text form. */
final class SelectedValues {
  private static final MathContext DOUBLE_DIGITS = new MathContext(17);

  private SelectedValues() {}

  static String expression(Column column) {
    String name = Sql.identifier(column.name());
    return switch (column.type().family()) {
      // Arithmetic drops ZEROFILL, and prints a FLOAT with all its digits, not with six.
      case INTEGER, YEAR, DECIMAL -> name + " + 0";
      case FLOAT, DOUBLE -> name + " * 1e0";
      case BIT, ENUM, SET -> "CAST(" + name + " AS UNSIGNED)";
      default -> name;
    };
  }

  /** Returns a reader of the bytes that the server sends for the {@link #expression}. */
  static Function<byte[], String> reader(Column column, Charsets charsets) {
    DataType type = column.type();
    return switch (type.family()) {
      case TEXT -> charsets.reader(column);
      case BYTES -> Base64.getEncoder()::encodeToString;
      // The server breaks the lines of a long binary string, which JSON does not allow.
      case JSON -> bytes -> new String(bytes, UTF_8).replace("\n", "\\n");
      case FLOAT -> bytes -> Float.toString((float) Double.parseDouble(ascii(bytes)));
      case DOUBLE -> bytes -> Double.toString(Double.parseDouble(ascii(bytes)));
      case BIT, ENUM, SET ->
          bytes -> TextForms.numbered(type, Long.parseUnsignedLong(ascii(bytes)));
      case DATETIME, TIME -> SelectedValues::time;
      case TIMESTAMP -> bytes -> time(bytes) + "Z";
      default -> SelectedValues::ascii;
    };
  }

  /** Returns SQL for a selected value that compares with its column as the column sorts. */
  static String literal(DataType type, byte[] selected) {
    String hex = "X'" + HexFormat.of().formatHex(selected) + "'";
    return switch (type.family()) {
      case TEXT -> "_" + type.charset() + " " + hex;
      case BYTES, JSON, UNKNOWN -> hex;
      case INTEGER, YEAR, DECIMAL, BIT, ENUM, SET -> ascii(selected);
      case FLOAT, DOUBLE ->
          ascii(selected).contains("e") ? ascii(selected) : ascii(selected) + "e0";
      case UUID, DATE, DATETIME, TIMESTAMP, TIME -> "'" + ascii(selected) + "'";
    };
  }

  /**
   * As {@link #literal}, for a value's text form.
   *
   * @throws IllegalArgumentException if it is none of that type
   */
  static String literalOfText(DataType type, String text) {
    try {
      return switch (type.family()) {
        case INTEGER, YEAR, DECIMAL -> new BigDecimal(text).toPlainString();
        case FLOAT ->
            new BigDecimal(Float.parseFloat(text)).round(DOUBLE_DIGITS).toPlainString() + "e0";
        case DOUBLE -> new BigDecimal(text).toPlainString() + "e0";
        case BIT -> new BigInteger(text, 2).toString();
        case BYTES -> "X'" + HexFormat.of().formatHex(Base64.getDecoder().decode(text)) + "'";
        case DATETIME, TIMESTAMP -> quoted(text.replace('T', ' ').replace("Z", ""));
        default -> quoted(text);
      };
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("'" + text + "' is no value of the type " + type + ".", e);
    }
  }

  private static String quoted(String text) {
    return "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
  }

  private static String time(byte[] bytes) {
    return TextForms.trimmed(ascii(bytes).replace(' ', 'T'));
  }

  private static String ascii(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
