package dev.highwater.benchmarks;

import java.util.Locale;

/** Who does the work in a run. */
enum Contender {
  HIGHWATER,
  /** Highwater with a mark in Redis for each row. It runs only when it is named. */
  HIGHWATER_REDIS,
  DEBEZIUM,
  UNNEST,
  SUBSCRIPTION,
  COPY;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
