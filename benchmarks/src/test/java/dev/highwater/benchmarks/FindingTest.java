package dev.highwater.benchmarks;

import static dev.highwater.benchmarks.Contender.DEBEZIUM;
import static dev.highwater.benchmarks.Contender.HIGHWATER;
import static dev.highwater.benchmarks.Measure.END_TO_END;
import static dev.highwater.benchmarks.Measure.TEN_TIMES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FindingTest {
  private static final int FULL = 2_000_000;

  private Results results = new Results();

  private void add(Measure measure, int size, Contender contender, String started, Double... runs) {
    results.add(
        new Figure(
            new Figure.Of(measure, Workload.MIXED, size, contender, Metric.RATE),
            List.of(runs),
            "this",
            started));
  }

  private String table() {
    return Table.of(Finding.all(results, each -> true), "this");
  }

  @Test
  void judgesByMediansAndNeverRoundsUpToTheTarget() {
    add(END_TO_END, FULL, HIGHWATER, "a", 90_000.0, 24_999.0, 20_000.0);
    add(END_TO_END, FULL, DEBEZIUM, "a", 10_000.0, 10_000.0, 10_000.0);
    assertThat(table()).contains("| 2.49× | 2.5× or more | not met |");

    add(END_TO_END, FULL, HIGHWATER, "a", 25_000.0, 25_000.0, 1.0);
    assertThat(table()).contains("| 2.50× | 2.5× or more | met |");
  }

  @Test
  void comparesOnlyEqualSizes() {
    add(END_TO_END, FULL, HIGHWATER, "a", 3.0, 3.0, 3.0);
    add(END_TO_END, FULL / 2, DEBEZIUM, "a", 1.0, 1.0, 1.0);
    assertThat(table()).contains("not measured", "| open |");
  }

  @Test
  void addsUpInvocationsAndSaysWhatIsLessThanTheMethod(@TempDir Path dir) throws IOException {
    add(END_TO_END, FULL / 2, DEBEZIUM, "a", 1.0);
    results.write(dir.resolve("results.json"));
    results = Results.read(dir.resolve("results.json"));
    add(END_TO_END, FULL / 2, HIGHWATER, "b", 3.0, 3.0, 3.0);

    assertThat(Table.of(Finding.all(results, each -> true), "next"))
        .contains("met (below full size, fewer than 3 runs, not interleaved, another build)");
  }

  @Test
  void turnsRatesIntoTimesForTenTimesTheRows() {
    add(END_TO_END, FULL, HIGHWATER, "a", 8_000.0, 8_000.0, 8_000.0);
    add(TEN_TIMES, FULL / 10, HIGHWATER, "b", 10_000.0, 10_000.0, 10_000.0);
    assertThat(table()).contains("| 12.50× | at most 12× the time | not met |");
  }
}
