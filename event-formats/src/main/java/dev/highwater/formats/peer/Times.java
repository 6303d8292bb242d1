package dev.highwater.formats.peer;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text forms of dates, times and intervals. */
final class Times {
  private static final String INFINITY = "infinity";
  private static final String MINUS_INFINITY = "-infinity";

  // pgjdbc's numbers for the infinities, which Debezium passes on in whatever unit it is using.
  private static final long LATEST = 9_223_372_036_825_200_000L;
  private static final long EARLIEST = -9_223_372_036_832_400_000L;
  private static final LocalDateTime LATEST_TIME = moment(LATEST, ChronoUnit.MICROS);
  private static final LocalDateTime EARLIEST_TIME = moment(EARLIEST, ChronoUnit.MICROS);

  // Debezium's days for the infinities, which have overflowed.
  private static final long LATEST_DAY = LocalDate.of(-5_877_611, 6, 21).toEpochDay();
  private static final long EARLIEST_DAY = LATEST_DAY + 1;

  private static final long FIRST_DAY = LocalDate.of(-4713, 11, 24).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();
  private static final Pattern OFFSET = Pattern.compile("(?:Z|[-+]\\d\\d:\\d\\d(?::\\d\\d)?)\\z");
  private static final Pattern CLOCK =
      Pattern.compile("(-?)(\\d{2,3}):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d{1,9})?))?Z?");
  private static final Pattern INTERVAL =
      Pattern.compile(
          "P(-?\\d{1,10})Y(-?\\d{1,10})M(-?\\d{1,10})DT(-?\\d{1,10})H(-?\\d{1,10})M(-?\\d{1,13}(?:\\.\\d{1,9})?)S");

  private Times() {}

  private static boolean isInfinite(Object value) {
    return value.equals(INFINITY) || value.equals(MINUS_INFINITY);
  }

  /** Reads days since 1970, or ISO-8601. */
  static String date(Object value) {
    if (isInfinite(value)) {
      return value.toString();
    }
    long day =
        value instanceof String text
            ? LocalDate.parse(text, DateTimeFormatter.ISO_DATE).toEpochDay()
            : Decimals.whole(value);
    if (day == LATEST_DAY || day == EARLIEST_DAY) {
      return day == LATEST_DAY ? INFINITY : MINUS_INFINITY;
    }
    if (day < FIRST_DAY || day > LAST_DAY) {
      throw new Refusal("its value is no day that a database has.");
    }
    return LocalDate.ofEpochDay(day).toString();
  }

  /** Returns the infinity that a count since 1970 stands for, or null. */
  static @Nullable String infinity(long count) {
    if (count == LATEST || count == Long.MAX_VALUE) {
      return INFINITY;
    }
    return count == EARLIEST || count == Long.MIN_VALUE ? MINUS_INFINITY : null;
  }

  static LocalDateTime moment(long count, ChronoUnit unit) {
    return LocalDateTime.ofInstant(Instant.EPOCH.plus(count, unit), ZoneOffset.UTC);
  }

  static String timestamp(long count, ChronoUnit unit) {
    String infinity = infinity(count);
    return infinity == null ? timestamp(moment(count, unit)) : infinity;
  }

  /** Reads ISO-8601. A time with an offset is given in UTC. */
  static String timestamp(Object value) {
    String text = JsonTree.string(value, "its value");
    if (isInfinite(text)) {
      return text;
    }
    String iso = text.replace(' ', 'T');
    return timestamp(
        OFFSET.matcher(iso).find()
            ? OffsetDateTime.parse(iso).withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()
            : LocalDateTime.parse(iso));
  }

  static String timestamp(LocalDateTime time) {
    if (time.equals(LATEST_TIME) || time.equals(EARLIEST_TIME)) {
      return time.equals(LATEST_TIME) ? INFINITY : MINUS_INFINITY;
    }
    return time.toLocalDate() + "T" + clock(Duration.ofNanos(time.toLocalTime().toNanoOfDay()));
  }

  /** Reads ISO-8601 that must have an offset. */
  static String instant(Object value) {
    if (value instanceof String text && !isInfinite(text) && !OFFSET.matcher(text).find()) {
      throw new Refusal(
          "its value has no time zone. Have the producer write one, or give the column a type without.");
    }
    return inUtc(timestamp(value));
  }

  static String inUtc(String timestamp) {
    return isInfinite(timestamp) ? timestamp : timestamp + "Z";
  }

  /** Reads a time of day, or MySQL's longer or negative one. */
  static Duration elapsed(Object value) {
    Matcher parts = CLOCK.matcher(JsonTree.string(value, "its value"));
    if (!parts.matches()) {
      throw new Refusal("its value is not a time.");
    }
    return Duration.parse(
        parts.group(1)
            + "PT"
            + parts.group(2)
            + "H"
            + parts.group(3)
            + "M"
            + requireNonNullElse(parts.group(4), "0")
            + "S");
  }

  static String timeOfDay(Duration time) {
    if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
      throw new Refusal(
          "its value is not a time of day. If it is MySQL's TIME, declare the producer's connector as mysql, and keep it in an interval column.");
    }
    return clock(time);
  }

  static String clock(Duration time) {
    Duration length = time.abs();
    StringBuilder text = new StringBuilder(time.isNegative() ? "-" : "");
    twoDigits(text, length.toHours()).append(':');
    twoDigits(text, length.toMinutesPart()).append(':');
    twoDigits(text, length.toSecondsPart());
    if (length.toNanosPart() != 0) {
      text.append('.').append(Integer.toString(1_000_000_000 + length.toNanosPart()), 1, 10);
      while (text.charAt(text.length() - 1) == '0') {
        text.setLength(text.length() - 1);
      }
    }
    return text.toString();
  }

  private static StringBuilder twoDigits(StringBuilder text, long number) {
    return text.append(number < 10 ? "0" : "").append(number);
  }

  /** Spells a time with an offset as PostgreSQL does. */
  static String zonedTime(Object value) {
    String text = JsonTree.string(value, "its value");
    Matcher offset = OFFSET.matcher(text);
    if (!offset.find()) {
      throw new Refusal("its value is not a time with an offset.");
    }
    return timeOfDay(elapsed(text.substring(0, offset.start())))
        + (offset.group().equals("Z") ? "+00" : offset.group().replaceFirst(":00\\z", ""));
  }

  /** Spells microseconds, unless Debezium may have counted months into them. */
  static String microInterval(Object value, Producer producer) {
    Duration length = Duration.of(Decimals.whole(value), ChronoUnit.MICROS);
    if (length.abs().toDays() >= 30 && !producer.choice(Producer.INTERVALS).equals("numeric")) {
      throw new Refusal(
          "its interval may hold months, which the producer has replaced by an average length.\nSet the connector's interval.handling.mode=string, or to take such lengths as they are, declare the producer's interval.handling.mode as numeric.");
    }
    return clock(length);
  }

  /** Spells Debezium's ISO-8601 interval as PostgreSQL does. */
  static String interval(Object value) {
    Matcher parts = INTERVAL.matcher(JsonTree.string(value, "its value"));
    if (!parts.matches()) {
      throw new Refusal("its value is not an interval.");
    }
    long months = 12 * Long.parseLong(parts.group(1)) + Long.parseLong(parts.group(2));
    long[] counts = {months / 12, months % 12, Long.parseLong(parts.group(3))};
    List<String> units = List.of(" year", " mon", " day");
    Duration time =
        Duration.parse("PT" + parts.group(4) + "H" + parts.group(5) + "M" + parts.group(6) + "S");
    StringJoiner text = new StringJoiner(" ");
    boolean afterMinus = false;
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] != 0) {
        text.add(
            (afterMinus && counts[i] > 0 ? "+" : "")
                + counts[i]
                + units.get(i)
                + (counts[i] == 1 ? "" : "s"));
        afterMinus = counts[i] < 0;
      }
    }
    if (!time.isZero() || text.length() == 0) {
      text.add((afterMinus && !time.isNegative() ? "+" : "") + clock(time));
    }
    return text.toString();
  }
}
