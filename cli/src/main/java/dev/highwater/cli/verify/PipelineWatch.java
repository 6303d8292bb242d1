package dev.highwater.cli.verify;

import dev.highwater.Key;
import dev.highwater.TableName;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.spi.Deadline;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows the pipeline from outside. It reaches for the broker only once a row needs that, and
 * after one wait in vain it waits no more.
 */
final class PipelineWatch implements CatchUp, AutoCloseable {
  /** For the calls around a wait, which have long time-outs of their own. */
  private static final Duration SLACK = Duration.ofSeconds(5);

  /** What a producer that sends no heartbeats gets to bring a commit to the broker. */
  private static final Duration PRODUCER_LAG = Duration.ofSeconds(3);

  private final Supplier<RemoteControl> pipeline;
  private final Supplier<Optional<String>> absence;

  private final Duration timeout;
  private @Nullable RemoteControl control;
  private @Nullable String holdUp;

  PipelineWatch(
      Supplier<RemoteControl> pipeline, Supplier<Optional<String>> absence, Duration timeout) {

    this.absence = absence;
    this.pipeline = pipeline;

    this.timeout = timeout;
  }

  /** Says why the pipeline did not catch up, if it did not. */
  Optional<String> holdUp() {
    return Optional.ofNullable(holdUp);
  }

  @Override
  public Reach await(TableName table) {
    if (holdUp == null) {
      holdUp = absence.get().orElse(null);
    }
    if (holdUp == null) {
      try {
        RemoteControl progress = control();
        Optional<Reach> reach =
            Deadline.within(timeout.plus(PRODUCER_LAG).plus(SLACK), () -> reach(progress, table));
        if (reach.isPresent() && reach.get() != Reach.UNKNOWN) {
          return reach.get();
        }
        holdUp =
            "The pipeline has not caught up within " + timeout.toSeconds() + " s. " + reasons();
      } catch (SinkException | IllegalStateException e) {
        holdUp = "The pipeline is out of reach. " + e.getMessage();
      }
    }
    return Reach.UNKNOWN;
  }

  private Reach reach(RemoteControl progress, TableName table) {
    try {
      long start = System.nanoTime();
      if (!progress.awaitAppliedOrParked(table, timeout)) {
        return Reach.UNKNOWN;
      }
      if (!progress.readsOtherProducers()) {
        return Reach.SOURCE;
      }
      LockSupport.parkNanos(PRODUCER_LAG.toNanos() - (System.nanoTime() - start));
      return progress.awaitAppliedOrParked(table, timeout) ? Reach.BROKER : Reach.UNKNOWN;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Reach.UNKNOWN;
    }
  }

  private String reasons() {
    return Deadline.within(SLACK, control()::holdUps)
        .map(reasons -> String.join(" ", reasons))
        .orElse("The broker does not answer.");
  }

  @Override
  public Map<Key, String> parked(TableName table) {
    Map<Key, String> causes = new HashMap<>();
    control()
        .parked()
        .forEach(
            entry ->
                entry
                    .change()
                    .filter(change -> entry.handler().isEmpty() && change.table().equals(table))
                    .ifPresent(
                        change ->
                            causes.put(
                                change.key(), entry.cause().lines().findFirst().orElse(""))));
    return causes;
  }

  /** Ends the losses that another producer's stream had shown by then, and returns how many. */
  int endLosses(Instant before) {
    int standing = control().losses().size();
    if (standing == 0) {
      return 0;
    }
    control().mended(before);
    return standing - control().losses().size();
  }

  ParkedChanges parkedChanges() {
    return control().parked();
  }

  private RemoteControl control() {
    if (control == null) {
      control = pipeline.get();
    }
    return control;
  }

  @Override
  public void close() {
    if (control != null) {
      control.close();
    }
  }
}
