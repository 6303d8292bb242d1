package dev.highwater.cli.status;

import dev.highwater.TableName;
import dev.highwater.capture.LogUse;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.Progress;
import dev.highwater.runtime.RemoteAgent.Heartbeat;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * What the servers said at one moment.
 *
 * @param agent the newest heartbeat. It has failed if the broker has, and is skipped where no agent
 *     is expected
 * @param queues takes the target too, which holds the offsets
 */
public record Readings(
    Instant at,
    Seen<LogUse> log,
    Seen<Optional<Heartbeat>> agent,
    Seen<Queues> queues,
    Seen<Target> target) {

  /** The consumer's side of the broker. */
  public record Queues(
      List<Backlog> backlogs,
      OptionalInt sinks,
      List<TableName> incomplete,
      boolean otherProducers,
      List<String> losses) {

    public static Queues of(Progress pipeline, List<TableName> captured) {
      boolean others = pipeline.readsOtherProducers();
      return new Queues(
          pipeline.backlog(),
          pipeline.processes(),
          pipeline.incomplete(captured),
          others,
          others ? pipeline.losses() : List.of());
    }
  }

  /** What the target knows without the broker. */
  public record Target(long parked, long discarded, List<String> blockages) {
    public static Target of(Progress pipeline) {
      ParkedChanges parked = pipeline.parked();
      return new Target(
          parked.count(),
          parked.discards().stream().mapToLong(ParkedChanges.Discard::changes).sum(),
          pipeline.blockages());
    }
  }

  boolean hasOtherProducers() {
    return queues.value().filter(Queues::otherProducers).isPresent();
  }

  Optional<Heartbeat> heartbeat() {
    return agent.value().flatMap(beat -> beat);
  }

  Optional<Duration> heartbeatAge() {
    return heartbeat()
        .map(
            beat ->
                at.isAfter(beat.sentAt()) ? Duration.between(beat.sentAt(), at) : Duration.ZERO);
  }

  List<Backlog> backlogs() {
    return queues.value().map(Queues::backlogs).orElse(List.of());
  }

  Optional<Long> slotLag() {
    return log.value().flatMap(use -> boxed(use.lagBytes()));
  }

  Optional<Long> retained() {
    return log.value().flatMap(use -> boxed(use.retainedBytes()));
  }

  Optional<Integer> sinks() {
    return queues.value().flatMap(seen -> seen.sinks().stream().boxed().findAny());
  }

  Optional<Long> backlog() {
    return backlogs().stream().map(Backlog::messages).reduce(Long::sum);
  }

  /** Returns the slowest queue's. */
  Optional<Duration> delay() {
    return backlogs().stream().map(Backlog::delay).max(Comparator.naturalOrder());
  }

  private static Optional<Long> boxed(OptionalLong number) {
    return number.stream().boxed().findAny();
  }
}
