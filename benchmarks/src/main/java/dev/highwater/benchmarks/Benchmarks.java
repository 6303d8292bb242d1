package dev.highwater.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** Measures Highwater beside its peers. A run that fails its check gives no figure, and exits 1. */
@Command(
    name = "benchmarks/run",
    showDefaultValues = true,
    scope = ScopeType.INHERIT,
    subcommands = {Appends.class, MySqlDrain.class, Handlers.class, RedisCost.class, Restart.class})
public final class Benchmarks implements Callable<Integer> {
  @Option(names = "--help", usageHelp = true, scope = ScopeType.INHERIT, description = "Show this.")
  boolean help;

  @Parameters(paramLabel = "MEASURE", description = "Of ${COMPLETION-CANDIDATES}. By default, all.")
  List<Measure> measures = new ArrayList<>();

  @Mixin final Plan plan = new Plan();

  private Benchmarks() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmarks()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    plan.check();
    Results results = Results.read(plan.results);
    String started = Rig.run(plan.series.jvmOptions, rig -> measure(new Bench(rig, plan, results)));
    System.out.println();
    System.out.print(
        Table.of(Finding.all(results, each -> each.started().equals(started)), Checkout.BUILD));
    if (!plan.isRegular()) {
      System.out.println("Not saved, because --profile, --batch or a JVM option was given.");
    }
    return 0;
  }

  private String measure(Bench bench) throws Exception {
    for (Measure measure :
        measures.isEmpty() ? EnumSet.allOf(Measure.class) : EnumSet.copyOf(measures)) {
      long start = System.nanoTime();
      switch (measure) {
        case SINK -> SinkAlone.measure(bench);
        case CAPTURE -> CaptureAlone.measure(bench);
        case END_TO_END -> EndToEnd.measure(bench);
        case TEN_TIMES -> EndToEnd.measureGrowth(bench);
        case FIRST_COPY -> FirstCopy.measure(bench);
        case LATENCY -> Latency.measure(bench);
        case VERIFY -> Verification.measure(bench);
      }
      System.out.printf(Locale.ROOT, "%s took %.0f s.%n", measure, Rig.secondsSince(start));
    }
    return bench.started;
  }

  @Command(name = "table", description = "Print the saved figures as Markdown.")
  void table() throws IOException {
    System.out.print(Table.of(saved(), Checkout.BUILD));
  }

  @Command(name = "chart", description = "Draw the saved ratios.")
  void chart(@Parameters(paramLabel = "SVG", description = "The file to write.") Path file)
      throws IOException {
    Files.writeString(file, Chart.of(saved()));
  }

  private List<Finding> saved() throws IOException {
    List<Finding> findings = Finding.all(Results.read(plan.results), each -> true);
    plan.series.require(
        !findings.isEmpty(), plan.results + " has no figure of Highwater's. Measure first.");
    return findings;
  }
}
