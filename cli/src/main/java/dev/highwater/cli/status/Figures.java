package dev.highwater.cli.status;

import dev.highwater.cli.text.Words;
import dev.highwater.runtime.RemoteAgent;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Sizes, times and lists, rounded and cut to fit a line of the report. */
final class Figures {
  private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB");
  private static final int MOST_NAMED = 5;

  private Figures() {}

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
        + Words.count(copy.rows(), "row")
        + (copy.estimate() > 0
            ? ", " + (int) Math.min(99, 100.0 * copy.rows() / copy.estimate()) + "%"
            : "")
        + ")";
  }
}
