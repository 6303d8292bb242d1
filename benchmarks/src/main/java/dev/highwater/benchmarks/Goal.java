package dev.highwater.benchmarks;

import static dev.highwater.benchmarks.Contender.COPY;
import static dev.highwater.benchmarks.Contender.DEBEZIUM;
import static dev.highwater.benchmarks.Contender.HIGHWATER;
import static dev.highwater.benchmarks.Contender.SUBSCRIPTION;
import static dev.highwater.benchmarks.Contender.UNNEST;

import java.util.List;

/** A target, and the figures that it is judged by. */
record Goal(String title, Measure measure, Metric metric, Bar bar) {
  /** What has to be reached. */
  sealed interface Bar {}

  /** A multiple of a peer's rate. */
  record Beside(String name, Contender peer, double times) implements Bar {}

  record AtLeast(double value) implements Bar {}

  record Under(double value) implements Bar {}

  /** The time of an end-to-end run, as a multiple of that with a tenth of its changes. */
  record Growth(double times) implements Bar {}

  /** The rate with Redis, as a multiple of that without. */
  record WithRedis(double times) implements Bar {}

  static final List<Goal> ALL =
      List.of(
          rate("JDBC sink alone", Measure.SINK, new Beside("Debezium's JDBC sink", DEBEZIUM, 2)),
          rate("JDBC sink alone", Measure.SINK, new Beside("a bare guarded upsert", UNNEST, 0.75)),
          rate(
              "Capture into RocketMQ",
              Measure.CAPTURE,
              new Beside("Debezium's engine", DEBEZIUM, 1.5)),
          rate(
              "End to end",
              Measure.END_TO_END,
              new Beside("Debezium's engine and sink", DEBEZIUM, 2.5)),
          new Goal(
              "End to end, JVM start included",
              Measure.END_TO_END,
              Metric.RATE_FROM_LAUNCH,
              new Beside("PostgreSQL's subscription", SUBSCRIPTION, 0.5)),
          rate("End to end with Redis", Measure.END_TO_END, new WithRedis(0.8)),
          rate("First copy", Measure.FIRST_COPY, new Beside("COPY piped into COPY", COPY, 0.25)),
          new Goal("Commit to visible, p50", Measure.LATENCY, Metric.P50, new Under(20)),
          new Goal("Commit to visible, p99", Measure.LATENCY, Metric.P99, new Under(100)),
          rate("Ten times the rows, at -Xmx256m", Measure.END_TO_END, new Growth(12)),
          rate("verify, at " + Verification.HEAP, Measure.VERIFY, new AtLeast(200_000)));

  private static Goal rate(String title, Measure measure, Bar bar) {
    return new Goal(title, measure, Metric.RATE, bar);
  }

  /** Returns whether this is a figure that the goal judges. */
  boolean judges(Figure.Of of) {
    return of.measure() == measure
        && of.metric() == metric
        && of.contender() == (bar instanceof WithRedis ? Contender.HIGHWATER_REDIS : HIGHWATER);
  }
}
