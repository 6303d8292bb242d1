package dev.highwater.cli.status;

import dev.highwater.capture.LogUse;
import dev.highwater.runtime.RemoteAgent.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks all of a pipeline's servers at once. */
public record Looks(
    Look<LogUse> log,
    Look<Optional<Heartbeat>> agent,
    Look<Readings.Queues> queues,
    Look<Readings.Target> target)
    implements AutoCloseable {

  /** Returns within the time-out, whichever servers hang. */
  public Readings read(Duration timeout) {
    Instant at = Instant.now();
    var fromLog = bounded(log, "The source", timeout);
    var fromAgent = bounded(agent, "RocketMQ", timeout);
    var fromQueues = bounded(queues, "RocketMQ or the target", timeout);
    var fromTarget = bounded(target, "The target", timeout);
    // The time from before the wait, or one slow server would make the heartbeat look old.
    return new Readings(at, fromLog.join(), fromAgent.join(), fromQueues.join(), fromTarget.join());
  }

  private static <T> CompletableFuture<Seen<T>> bounded(
      Look<T> look, String server, Duration timeout) {
    Seen<T> late = new Seen.Failed<>(server + " gave no answer in " + Figures.time(timeout) + ".");
    return look.ask().copy().completeOnTimeout(late, timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    List.of(log, agent, queues, target).forEach(Look::close);
  }
}
