package dev.highwater.cli.verify;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Spaces reads out to a rate. Time that is lost elsewhere is not made up for by a burst. */
final class Pace {
  private final int rowsPerSecond;
  private long due = System.nanoTime();

  Pace(int rowsPerSecond) {
    this.rowsPerSecond = rowsPerSecond;
  }

  /** Waits until the next read may start. */
  void await() {
    while (due - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(due - System.nanoTime());
    }
    due = System.nanoTime();
  }

  /** Takes the number of rows that this read gave. */
  void count(int rows) {
    due += TimeUnit.SECONDS.toNanos(rows) / rowsPerSecond;
  }
}
