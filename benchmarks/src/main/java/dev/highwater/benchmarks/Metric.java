package dev.highwater.benchmarks;

import java.util.Locale;

/** A number that a run gives. */
enum Metric {
  RATE("%,.0f/s"),
  RATE_FROM_LAUNCH("%,.0f/s", " from launch"),
  RATE_AT_A_TENTH("%,.0f/s", " with a tenth of the rows"),
  P50("%,.1f ms", " p50"),
  P99("%,.1f ms", " p99");

  private final String format;
  private final String label;

  Metric(String format) {
    this(format, "");
  }

  Metric(String format, String label) {
    this.format = format;
    this.label = label;
  }

  String format(double value) {
    return String.format(Locale.ROOT, format, value);
  }

  String labelled(double value) {
    return format(value) + label;
  }
}
