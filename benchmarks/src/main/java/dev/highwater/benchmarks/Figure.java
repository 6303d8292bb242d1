package dev.highwater.benchmarks;

import java.util.List;

/**
 * One contender's runs of one measure.
 *
 * @param build the fingerprint of the sources that were measured
 * @param started when the invocation began, which tells whether two figures were interleaved
 */
record Figure(Of of, List<Double> runs, String build, String started) {
  /** A new figure replaces a saved one of the same. */
  record Of(Measure measure, Workload workload, int size, Contender contender, Metric metric) {
    Of by(Contender other) {
      return new Of(measure, workload, size, other, metric);
    }
  }

  double median() {
    return Series.median(runs);
  }

  /** The median, and how far the furthest run is from it. */
  String text() {
    double median = median();
    double spread = runs.stream().mapToDouble(run -> Math.abs(run / median - 1)).max().orElse(0);
    return of.metric().format(median)
        + (runs.size() > 1 ? " ±" + Math.round(100 * spread) + "%" : "");
  }
}
