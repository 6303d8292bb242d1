package dev.highwater.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that every benchmark has, and the repetition of its measurement. */
final class Series {
  /** One measurement. Runs count from 1. */
  interface Run {
    double measure(int number) throws Exception;
  }

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec command;

  @Option(names = "--runs", paramLabel = "N", description = "How many runs to take the median of.")
  int runs = 3;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "One more option for the agent and the consumers.")
  List<String> jvmOptions = new ArrayList<>();

  /** Prints each run's figure and then their median, by a format with one floating-point field. */
  void report(String title, String format, Run run) throws Exception {
    check();
    System.out.println(title);
    List<Double> figures = new ArrayList<>();
    for (int i = 0; i < runs; i++) {
      figures.add(run.measure(i + 1));
      System.out.printf(Locale.ROOT, "  run %s: " + format + "%n", i + 1, figures.get(i));
    }
    System.out.printf(Locale.ROOT, "  median of %s: " + format + "%n", runs, median(figures));
  }

  static double median(List<Double> figures) {
    List<Double> sorted = figures.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  void check() {
    require(runs > 0, "--runs is " + runs + ". Give 1 or more.");
  }

  /** Refuses a wrong option as a usage error. */
  void require(boolean condition, String problem) {
    if (!condition) {
      throw new ParameterException(command.commandLine(), problem);
    }
  }
}
