package dev.highwater.runtime.internal;

import java.util.concurrent.atomic.LongAdder;

/** What has become of the changes that this process was given. */
final class Counts {
  private final LongAdder received = new LongAdder();
  private final LongAdder written = new LongAdder();
  private final LongAdder stale = new LongAdder();
  private final LongAdder refused = new LongAdder();
  private final LongAdder handled = new LongAdder();
  private final LongAdder deduplicated = new LongAdder();
  private final LongAdder repeated = new LongAdder();
  private final LongAdder applied = new LongAdder();

  void mirrored(long changes, long rows) {
    received.add(changes);
    written.add(rows);
  }

  void applied(long changes) {
    applied.add(changes);
  }

  void stale(long changes) {
    stale.add(changes);
  }

  void refused(long changes) {
    refused.add(changes);
  }

  void handled(long changes) {
    handled.add(changes);
  }

  void deduplicated(long changes) {
    deduplicated.add(changes);
  }

  /** Counts the repeats that handlers were spared. */
  void repeated(long changes) {
    repeated.add(changes);
  }

  long applied() {
    return applied.sum();
  }

  long received() {
    return received.sum();
  }

  long written() {
    return written.sum();
  }

  long stale() {
    return stale.sum();
  }

  long refused() {
    return refused.sum();
  }

  long handled() {
    return handled.sum();
  }

  /** Returns what the mirror and the handlers were spared together. */
  long repeats() {
    return deduplicated.sum() + repeated.sum();
  }
}
