package dev.highwater.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the measures. */
final class Plan {
  private static final int SIZE_STEP = 1_000;

  @Mixin final Series series = new Series();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Of ${COMPLETION-CANDIDATES}.")
  List<Contender> only = new ArrayList<>();

  @Option(
      names = "--workload",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}.")
  List<Workload> workloads = new ArrayList<>();

  @Option(
      names = "--changes",
      paramLabel = "N",
      description = "The changes, rows or transactions of a run.")
  @Nullable Integer changes;

  @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies every size.")
  double scale = 1;

  @Option(
      names = "--batch",
      paramLabel = "N",
      description = "The batch of each sink alone, and of Debezium's sink end to end.")
  int batch = 5_000;

  @Option(
      names = "--peer-jvm-option",
      paramLabel = "OPTION",
      description = "One more option for the peers' JVMs.")
  List<String> peerJvmOptions = new ArrayList<>();

  @Option(names = "--profile", description = "Record each JVM of each run with JFR.")
  boolean profile;

  @Option(names = "--results", paramLabel = "FILE", description = "Where figures add up.")
  Path results = Checkout.OUTPUT.resolve("results.json");

  void check() {
    series.check();
    series.require(batch > 0, "--batch is " + batch + ". Give 1 or more.");
    series.require(scale > 0, "--scale is " + scale + ". Give more than 0.");
    series.require(
        changes == null || (changes > 0 && changes % SIZE_STEP == 0),
        "--changes is %s. Give a positive multiple of %s.".formatted(changes, SIZE_STEP));
  }

  /** Returns whether the contenders run as they are published, so that their figures are kept. */
  boolean isRegular() {
    return !profile
        && series.jvmOptions.isEmpty()
        && peerJvmOptions.isEmpty()
        && batch == new Plan().batch;
  }

  /** Returns a multiple of 1,000, and of 10,000 where a tenth of it is measured too. */
  int size(Measure measure, Workload workload) {
    boolean tenth =
        List.of(Measure.END_TO_END, Measure.TEN_TIMES, Measure.VERIFY).contains(measure);
    int step = tenth ? 10 * SIZE_STEP : SIZE_STEP;
    double size = scale * (changes == null ? measure.fullSize(workload) : changes);
    return Math.toIntExact(Math.max(1, Math.round(size / step)) * step);
  }

  List<Workload> workloads(Workload... usual) {
    return workloads.isEmpty() ? List.of(usual) : workloads;
  }

  /** Returns those of a measure's contenders that are to run. */
  List<Contender> among(Contender... able) {
    return Stream.of(able)
        .filter(each -> only.isEmpty() ? each != Contender.HIGHWATER_REDIS : only.contains(each))
        .toList();
  }
}
