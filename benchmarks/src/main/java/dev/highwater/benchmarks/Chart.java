package dev.highwater.benchmarks;

import java.util.List;
import java.util.Locale;

/** Highwater's rate as a multiple of each peer's, on a logarithmic axis, as SVG. */
final class Chart {
  private static final int WIDTH = 720;
  private static final int LINE = 17;
  private static final int TOP = 58;
  private static final int AXIS_LEFT = 130;
  private static final int PER_DOUBLING = 62;
  private static final int LOWEST_POWER = -4;
  private static final int HIGHEST_POWER = 4;
  private static final String MET = "#2563a8";
  private static final String MISSED = "#d9822b";

  private final StringBuilder shapes = new StringBuilder();
  private int y = TOP;

  private Chart() {}

  static String of(List<Finding> findings) {
    Chart chart = new Chart();
    Goal above = null;
    for (Finding finding : findings) {
      if (finding.goal().bar() instanceof Goal.Beside beside && finding.ratio().isPresent()) {
        if (!finding.goal().equals(above)) {
          chart.heading(finding.goal().title() + ", beside " + beside.name());
        }
        above = finding.goal();
        chart.bar(finding, beside.times());
      }
    }
    if (above == null) {
      throw new IllegalStateException(
          "No saved figure has a peer's beside it, so there is nothing to draw. Run benchmarks/run first.");
    }
    return chart.finish();
  }

  private void heading(String text) {
    y += 7;
    add("<text x='12' y='%d' font-weight='bold'>%s</text>", y + 12, text);
    y += LINE + 1;
  }

  private void bar(Finding finding, double target) {
    int even = x(1);
    int end = x(finding.ratio().orElseThrow());
    for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++) {
      rect(x(Math.pow(2, power)), y, 1, LINE, power == 0 ? "#888" : "#e6e6e6");
    }
    text(AXIS_LEFT - 8, y + 12, "end", finding.figure().of().workload().toString());
    String colour = finding.isMet().orElseThrow() ? MET : MISSED;
    rect(Math.min(even, end), y + 3, Math.max(1, Math.abs(end - even)), LINE - 6, colour);
    rect(x(target) - 1, y, 3, LINE, "#222");
    text(WIDTH - 12, y + 12, "end", finding.ratioText());
    y += LINE;
  }

  private String finish() {
    add(
        "<text x='12' y='22' font-size='14' font-weight='bold'>%s</text>",
        "Highwater's rate as a multiple of the peer's");
    rect(440, 12, 14, 11, MET);
    text(459, 22, "start", "target met");
    rect(545, 12, 14, 11, MISSED);
    text(564, 22, "start", "not met");
    rect(640, 9, 3, LINE, "#222");
    text(649, 22, "start", "target");
    for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++) {
      String times = power < 0 ? "1/" + (1 << -power) : (1 << power) + "×";
      text(x(Math.pow(2, power)), TOP - 4, "middle", times);
    }
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' \
        font-family='sans-serif' font-size='12' fill='#222'>
        <rect width='%1$d' height='%2$d' fill='#fff'/>
        %3$s</svg>
        """
        .formatted(WIDTH, y + 12, shapes);
  }

  /** A ratio beyond the axis ends at its edge. */
  private static int x(double ratio) {
    double power = Math.max(LOWEST_POWER, Math.min(HIGHEST_POWER, Math.log(ratio) / Math.log(2)));
    return AXIS_LEFT + (int) Math.round((power - LOWEST_POWER) * PER_DOUBLING);
  }

  private void rect(int left, int top, int width, int height, String fill) {
    add("<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>", left, top, width, height, fill);
  }

  private void text(int x, int baseline, String anchor, String text) {
    add("<text x='%d' y='%d' text-anchor='%s'>%s</text>", x, baseline, anchor, text);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are no dependency.
  private void add(String format, Object... values) {
    shapes.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
