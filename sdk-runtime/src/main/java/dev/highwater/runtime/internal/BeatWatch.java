package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Waits for heartbeats, through passing failures, until one deadline. */
final class BeatWatch {
  private static final long POLL_MILLIS = 100;
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private final Supplier<Optional<Beat>> latest;
  private final long deadline;

  BeatWatch(Supplier<Optional<Beat>> latest, Duration timeout) {
    this.latest = latest;
    this.deadline = System.nanoTime() + Collections.min(List.of(timeout, LONGEST)).toNanos();
  }

  /** Returns the newest heartbeat once it is {@code wanted}, or nothing at the deadline. */
  Optional<Beat> until(Predicate<Beat> wanted) throws InterruptedException {
    return poll(() -> latest.get().filter(wanted));
  }

  /**
   * Returns a position above all that the source has committed by now, or nothing at the deadline.
   */
  Optional<Position> sourceEnd() throws InterruptedException {
    // A heartbeat's source end was read after the one before it was stored, so the second new one
    // covers this call.
    Optional<Beat> beat = until(any -> true);
    for (int i = 0; i < 2 && beat.isPresent(); i++) {
      long run = beat.get().link().sequence().run();
      Instant sent = beat.get().event().sentAt();
      beat =
          until(next -> next.event().sentAt().isAfter(sent) || next.link().sequence().run() > run);
    }
    return beat.map(last -> last.event().sourceEnd());
  }

  /** Returns the first answer that there is, or nothing at the deadline. */
  <T> Optional<T> poll(Supplier<Optional<T>> question) throws InterruptedException {
    while (true) {
      try {
        Optional<T> answer = question.get();
        if (answer.isPresent()) {
          return answer;
        }
      } catch (SinkException e) {
        if (e.kind() != SinkException.Kind.PASSING) {
          throw e;
        }
      }
      if (deadline - System.nanoTime() <= 0) {
        return Optional.empty();
      }
      Thread.sleep(POLL_MILLIS);
    }
  }
}
