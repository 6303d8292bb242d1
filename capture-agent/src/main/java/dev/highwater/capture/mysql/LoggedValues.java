package dev.highwater.capture.mysql;

import io.debezium.connector.binlog.event.BinlogDateTimeValue;
import io.debezium.connector.binlog.event.BinlogDateValue;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.UUID;
import java.util.function.Function;

/**
 * Gives the text form of a value from the binlog. It starts from what Debezium has deserialized,
 * since Debezium's own conversions round, shift and drop some values.
 */
record LoggedValues(Charsets charsets, boolean marksWholeDoubles) {
  private static final int YEAR_ZERO = 1900;

  /** The reader throws a {@link RuntimeException} for a value that cannot be of this type. */
  Function<Object, String> reader(Column column) {
    DataType type = column.type();
    return switch (type.family()) {
      case INTEGER -> {
        long mask = -1L >>> (Long.SIZE - type.integerBits());
        yield type.unsigned()
            ? value -> Long.toUnsignedString(((Number) value).longValue() & mask)
            : value -> Long.toString(((Number) value).longValue());
      }
      case YEAR -> value -> year(((Year) value).getValue());
      case DECIMAL -> value -> ((BigDecimal) value).toPlainString();
      case FLOAT -> value -> Float.toString((Float) value);
      case DOUBLE -> value -> Double.toString((Double) value);
      case BIT -> value -> TextForms.numbered(type, bits((BitSet) value));
      case ENUM, SET -> value -> TextForms.numbered(type, ((Number) value).longValue());
      case TEXT -> charsets.reader(column).compose(value -> (byte[]) value);
      case BYTES -> {
        // The binlog leaves out the zero bytes that pad a BINARY.
        int least = type.base().equals("binary") ? Integer.parseInt(type.size()) : 0;
        yield value -> Base64.getEncoder().encodeToString(padded((byte[]) value, least));
      }
      case JSON -> value -> JsonText.of((byte[]) value, marksWholeDoubles);
      case UUID -> value -> uuid(ByteBuffer.wrap(padded((byte[]) value, 2 * Long.BYTES)));
      case DATE -> LoggedValues::date;
      case DATETIME -> LoggedValues::dateTime;
      case TIMESTAMP ->
          value ->
              dateTime(value instanceof ZonedDateTime utc ? utc.toLocalDateTime() : value) + "Z";
      case TIME -> value -> time((Duration) value);
      case UNKNOWN -> throw new IllegalArgumentException("The type " + type + " cannot be read.");
    };
  }

  private static String year(int year) {
    return year == YEAR_ZERO ? "0" : Integer.toString(year);
  }

  private static long bits(BitSet bits) {
    return bits.isEmpty() ? 0 : bits.toLongArray()[0];
  }

  private static byte[] padded(byte[] bytes, int least) {
    return bytes.length < least ? Arrays.copyOf(bytes, least) : bytes;
  }

  private static String uuid(ByteBuffer bytes) {
    return new UUID(bytes.getLong(0), bytes.getLong(Long.BYTES)).toString();
  }

  private static String date(Object value) {
    if (value instanceof LocalDate date) {
      return date.toString();
    }
    BinlogDateValue odd = (BinlogDateValue) value;
    return TextForms.date(odd.getYear(), odd.getMonth(), odd.getDay());
  }

  private static String dateTime(Object value) {
    if (value instanceof LocalDateTime time) {
      return time.toLocalDate()
          + "T"
          + clock(time.getHour(), time.getMinute(), time.getSecond(), time.getNano());
    }
    BinlogDateTimeValue odd = (BinlogDateTimeValue) value;
    return date(odd) + "T" + clock(odd.getHour(), odd.getMinute(), odd.getSecond(), odd.getNanos());
  }

  private static String time(Duration time) {
    Duration length = time.abs();
    return (time.isNegative() ? "-" : "")
        + clock(
            (int) length.toHours(),
            length.toMinutesPart(),
            length.toSecondsPart(),
            length.toNanosPart());
  }

  /** Debezium reaches its nanoseconds through a double, which can leave them one short. */
  private static String clock(int hours, int minutes, int seconds, int nanos) {
    return TextForms.trimmed(TextForms.clock(hours, minutes, seconds, (nanos + 500) / 1000));
  }
}
