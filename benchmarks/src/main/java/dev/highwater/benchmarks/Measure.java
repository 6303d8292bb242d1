package dev.highwater.benchmarks;

import java.util.Locale;

/** What is measured, in the order of a whole run. */
enum Measure {
  SINK,
  CAPTURE,
  END_TO_END,
  TEN_TIMES,
  FIRST_COPY,
  LATENCY,
  VERIFY;

  /** Returns the changes, rows or transactions of one run, before any option. */
  int fullSize(Workload workload) {
    return switch (this) {
      case SINK -> workload.sinkChanges;
      case CAPTURE -> workload.captureChanges;
      case END_TO_END, TEN_TIMES -> 2_000_000;
      case VERIFY -> 5_000_000;
      case FIRST_COPY -> 5_000_000;
      case LATENCY -> 10_000;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
