package dev.highwater.soak;

import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Bounded waits. The bound is far above any recovery, so that a busy machine fails no run. */
final class Waiting {
  static final Duration LIMIT = Duration.ofMinutes(4);

  private static final long POLL_MILLIS = 100;

  private Waiting() {}

  static void until(String event, BooleanSupplier condition) throws InterruptedException {
    Instant deadline = Instant.now().plus(LIMIT);
    while (!condition.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        throw new Failure("Waited " + LIMIT.toSeconds() + " s in vain for " + event + ".");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
