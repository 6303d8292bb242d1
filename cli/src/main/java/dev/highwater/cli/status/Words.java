package dev.highwater.cli.status;

import dev.highwater.runtime.RemoteAgent;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Figures and other people's text, as a terminal should show them. */
public final class Words {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
  private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB");
  private static final int MOST_NAMED = 5;

  private Words() {}

  /** Spells out, as JSON would, each character that could move the cursor or reorder the text. */
  public static String harmless(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }

  /** Takes a noun whose plural ends in s. */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String bytes(long bytes) {
    double size = bytes;
    int unit = -1;
    for (; size >= 1000 && unit < UNITS.size() - 1; unit++) {
      size /= 1000;
    }
    return unit < 0 ? bytes + " B" : String.format(Locale.ROOT, "%.1f %s", size, UNITS.get(unit));
  }

  static String time(Duration time) {
    if (time.toMinutes() < 2) {
      return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }
    return time.toHours() < 2 ? time.toMinutes() + " min" : time.toHours() + " h";
  }

  static String some(List<?> things) {
    return things.stream().limit(MOST_NAMED).map(String::valueOf).collect(Collectors.joining(", "))
        + (things.size() > MOST_NAMED ? " and " + (things.size() - MOST_NAMED) + " more" : "");
  }

  /** An estimate may be too low, so a copy never shows as done. */
  static String progress(RemoteAgent.Backfill copy) {
    return copy.table()
        + " ("
        + count(copy.rows(), "row")
        + (copy.estimate() > 0
            ? ", " + (int) Math.min(99, 100.0 * copy.rows() / copy.estimate()) + "%"
            : "")
        + ")";
  }
}
