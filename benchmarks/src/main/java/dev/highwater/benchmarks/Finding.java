package dev.highwater.benchmarks;

import static java.util.Comparator.comparing;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A line of the table: a figure, the one that it is held against, and the verdict.
 *
 * @param other null if the goal needs none, or if it has not been measured
 */
record Finding(Goal goal, Figure figure, @Nullable Figure other) {
  private static final int ENOUGH_RUNS = 3;

  /** Returns, for each goal and workload, the finding at the largest size that is wanted. */
  static List<Finding> all(Results results, Predicate<Figure> wanted) {
    List<Finding> findings = new ArrayList<>();
    for (Goal goal : Goal.ALL) {
      for (Workload workload : Workload.values()) {
        results.all().stream()
            .filter(each -> goal.judges(each.of()) && each.of().workload() == workload)
            .map(each -> new Finding(goal, each, other(results, goal, each.of()).orElse(null)))
            .filter(each -> each.other != null || !(goal.bar() instanceof Goal.Growth))
            .filter(each -> each.figures().anyMatch(wanted))
            .max(comparing(each -> each.figure.of().size()))
            .ifPresent(findings::add);
      }
    }
    return findings;
  }

  private static Optional<Figure> other(Results results, Goal goal, Figure.Of of) {
    if (goal.bar() instanceof Goal.Beside beside) {
      return results.find(of.by(beside.peer()));
    }
    if (goal.bar() instanceof Goal.WithRedis) {
      return results.find(of.by(Contender.HIGHWATER));
    }
    return results.find(
        goal.bar() instanceof Goal.Growth
            ? new Figure.Of(
                Measure.TEN_TIMES, of.workload(), of.size() / 10, of.contender(), of.metric())
            : new Figure.Of(
                of.measure(), of.workload(), of.size(), of.contender(), Metric.RATE_AT_A_TENTH));
  }

  private Stream<Figure> figures() {
    return other == null ? Stream.of(figure) : Stream.of(figure, other);
  }

  Optional<Double> ratio() {
    if (other == null || goal.bar() instanceof Goal.AtLeast) {
      return Optional.empty();
    }
    double ofRates = figure.median() / other.median();
    return Optional.of(goal.bar() instanceof Goal.Growth ? 10 / ofRates : ofRates);
  }

  /** Rounds towards missing the target, so that no ratio looks met that is not. */
  String ratioText() {
    RoundingMode mode = goal.bar() instanceof Goal.Growth ? RoundingMode.UP : RoundingMode.DOWN;
    return ratio().map(ratio -> BigDecimal.valueOf(ratio).setScale(2, mode) + "×").orElse("");
  }

  String beside() {
    String measured = other == null ? "not measured" : other.text();
    if (goal.bar() instanceof Goal.Beside beside) {
      return beside.name() + ": " + measured;
    }
    if (goal.bar() instanceof Goal.WithRedis) {
      return "without: " + measured;
    }
    return other == null ? "" : "a tenth of the rows: " + measured;
  }

  String target() {
    Goal.Bar bar = goal.bar();
    if (bar instanceof Goal.AtLeast least) {
      return goal.metric().format(least.value()) + " or more";
    }
    if (bar instanceof Goal.Under under) {
      return "under " + plain(under.value()) + " ms";
    }
    return bar instanceof Goal.Growth growth
        ? "at most " + plain(growth.times()) + "× the time"
        : plain(leastRatio()) + "× or more";
  }

  private double leastRatio() {
    return goal.bar() instanceof Goal.Beside beside
        ? beside.times()
        : ((Goal.WithRedis) goal.bar()).times();
  }

  static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  /** Empty while the figure to compare with is missing. */
  Optional<Boolean> isMet() {
    Goal.Bar bar = goal.bar();
    if (bar instanceof Goal.AtLeast least) {
      return Optional.of(figure.median() >= least.value());
    }
    if (bar instanceof Goal.Under under) {
      return Optional.of(figure.median() < under.value());
    }
    return ratio()
        .map(
            ratio ->
                bar instanceof Goal.Growth most ? ratio <= most.times() : ratio >= leastRatio());
  }

  /** Returns what keeps this from counting as the target's own measurement. */
  List<String> doubts(String build) {
    List<String> doubts = new ArrayList<>();
    if (figure.of().size() < goal.measure().fullSize(figure.of().workload())) {
      doubts.add("below full size");
    }
    if (figures().anyMatch(each -> each.runs().size() < ENOUGH_RUNS)) {
      doubts.add("fewer than " + ENOUGH_RUNS + " runs");
    }
    if (other != null
        && !(goal.bar() instanceof Goal.Growth)
        && !other.started().equals(figure.started())) {
      doubts.add("not interleaved");
    }
    Stream<Figure> own = goal.bar() instanceof Goal.Beside ? Stream.of(figure) : figures();
    if (own.anyMatch(each -> !each.build().equals(build))) {
      doubts.add("another build");
    }
    return doubts;
  }
}
