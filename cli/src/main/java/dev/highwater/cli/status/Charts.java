package dev.highwater.cli.status;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The last readings of slot lag, backlog and delay, each as a line of bars that start at zero. */
public final class Charts {
  static final int WIDTH = 36;
  private static final String BARS = "▁▂▃▄▅▆▇█";

  private final Deque<Readings> history = new ArrayDeque<>();

  /** Adds the readings, and draws all three charts. */
  public String draw(Readings latest) {
    history.addLast(latest);
    if (history.size() > WIDTH) {
      history.removeFirst();
    }
    return line("slot lag", Readings::slotLag, Figures::bytes)
        + line(
            "backlog", Readings::backlog, messages -> String.format(Locale.ROOT, "%,d", messages))
        + line(
            "delay",
            readings -> readings.delay().map(Duration::toMillis),
            millis -> Figures.time(Duration.ofMillis(millis)));
  }

  /** A figure that was not known leaves a gap. */
  private String line(
      String name, Function<Readings, Optional<Long>> figure, Function<Long, String> words) {
    List<Optional<Long>> values = history.stream().map(figure).toList();
    Optional<Long> peak = values.stream().flatMap(Optional::stream).max(Long::compare);
    double full = Math.max(1, peak.orElse(0L));
    StringBuilder bars = new StringBuilder();
    for (Optional<Long> value : values) {
      bars.append(
          value
              .map(
                  known ->
                      BARS.charAt(
                          (int) Math.round(Math.max(0, known) / full * (BARS.length() - 1))))
              .orElse(' '));
    }
    return ("%-8s  %" + WIDTH + "s  %s%s\n")
        .formatted(
            name,
            bars,
            values.get(values.size() - 1).map(words).orElse("not known"),
            peak.map(words).map(", peak "::concat).orElse(""));
  }
}
