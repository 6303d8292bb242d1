package dev.highwater.formats.peer;

import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells the unit of a time that comes as a bare number. Debezium picks it by the source column's
 * precision, for which the target's stands in, and the number's size must bear that out.
 *
 * @param precision the target's digits of a second, or -1 if it has no say
 */
record TimeUnits(String mode, Database database, int precision) {
  private static final long MILLIS_A_DAY = 86_400_000;
  private static final long DAYS_TO_YEAR_10000 = 2_932_897;
  private static final long MICROS_OF_LONGEST_TIME = 839 * 3_600_000_000L;

  private @Nullable ChronoUnit fixed() {
    return switch (mode) {
      case "connect" -> ChronoUnit.MILLIS;
      case "microseconds" -> ChronoUnit.MICROS;
      case "nanoseconds" -> ChronoUnit.NANOS;
      default -> null;
    };
  }

  private ChronoUnit byPrecision() {
    return precision >= 0 && precision <= 3 ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
  }

  private boolean isAdaptive() {
    return mode.startsWith("adaptive");
  }

  ChronoUnit ofTimestamp(long count) {
    ChronoUnit fixed = fixed();
    if (fixed != null) {
      return fixed;
    }
    if (count == 0 || Times.infinity(count) != null || (isAdaptive() && precision >= 0)) {
      return byPrecision();
    }
    if (mode.isEmpty() && count >= -DAYS_TO_YEAR_10000 && count <= DAYS_TO_YEAR_10000) {
      throw new Refusal(
          "its time is a number with no schema, and so small that it may count days.\nIf the source's column is a date, give the target's that type. If not, declare the producer's time.precision.mode.");
    }
    ChronoUnit bySize = isUsual(count, ChronoUnit.MILLIS) ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
    if (isUsual(count, bySize) && (bySize == byPrecision() || isAdaptive())) {
      return bySize;
    }
    throw unsure();
  }

  /** The year 9999 is a common way to say "never". */
  private static boolean isUsual(long count, ChronoUnit unit) {
    int year = Times.moment(count, unit).getYear();
    return (year >= 1 && year < 3000) || year == 9999;
  }

  ChronoUnit ofTime(long count) {
    ChronoUnit fixed = fixed();
    if (fixed != null) {
      return fixed;
    }
    boolean micros = database == Database.MYSQL || mode.equals("adaptive_time_microseconds");
    ChronoUnit expected = micros ? ChronoUnit.MICROS : byPrecision();
    if (count == 0 || (isAdaptive() && (micros || precision >= 0))) {
      return expected;
    }
    ChronoUnit bySize = count > 0 && count <= MILLIS_A_DAY ? ChronoUnit.MILLIS : ChronoUnit.MICROS;
    if (bySize == expected && count <= MICROS_OF_LONGEST_TIME) {
      return expected;
    }
    throw unsure();
  }

  private Refusal unsure() {
    return new Refusal(
        "its time is a number with no schema, and "
            + (precision < 0
                ? "nothing shows"
                : "its size and the column's precision do not agree on")
            + " its unit.\nHave the producer send schemas (schemas.enable=true) or set its time.precision.mode=isostring. Or give the column the source's precision, such as timestamp(3), and declare the producer's time.precision.mode.");
  }
}
