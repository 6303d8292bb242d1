package dev.highwater.runtime.internal;

import dev.highwater.formats.Event;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.runtime.Backlog;
import dev.highwater.spi.Feed;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Measures how far a pipeline is behind its feed, in messages and in time. */
final class Backlogs {
  private final Resources resources;
  private final Offsets offsets;
  private final MessageDecoder decoder = new MessageDecoder();

  private Backlogs(Resources resources) {
    this.resources = resources;
    this.offsets = Offsets.read(resources);
  }

  static List<Backlog> measure(Resources resources) {
    Backlogs backlogs = new Backlogs(resources);
    return resources.feed().extents().entrySet().stream()
        .sorted(
            Map.Entry.comparingByKey(
                Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder())))
        .map(queue -> backlogs.of(queue.getKey(), queue.getValue()))
        .toList();
  }

  private Backlog of(String queue, Feed.Extent extent) {
    long waiting = offsets.waiting(queue, extent);
    if (waiting > 0) {
      long next = offsets.next(queue, extent);
      Optional<Message> first = peek(queue, next);
      return new Backlog(
          queue,
          waiting,
          since(first.flatMap(Backlogs::storedAt)),
          since(first.flatMap(message -> dueSince(queue, extent, next, message))));
    }
    // Only the agent writes while its source is idle, so only its silence is a delay.
    Optional<Message> last =
        extent.end() > extent.oldest()
            ? peek(queue, extent.end() - 1).filter(message -> message.link() != null)
            : Optional.empty();
    return new Backlog(
        queue,
        0,
        Duration.ZERO,
        since(last.flatMap(message -> dueSince(queue, extent, extent.end() - 1, message))));
  }

  /**
   * An agent whose stream stands still goes on sending heartbeats. Its delay counts from the first
   * of them that saw the source's log end beyond where the agent is now.
   */
  private Optional<Instant> dueSince(
      String queue, Feed.Extent extent, long offset, Message message) {
    if (!(message.event() instanceof Event.Heartbeat beat)
        || !beat.sourceEnd().isAfter(beat.position())) {
      return madeAt(message);
    }
    Instant since = beat.sentAt();
    boolean widening = true;
    for (long at = offset, step = 1; step > 0; step = widening ? 2 * step : step / 2) {
      Optional<Beat> earlier =
          at - step < extent.oldest() ? Optional.empty() : peek(queue, at - step).flatMap(Beat::of);
      if (earlier.isPresent() && earlier.get().event().sourceEnd().isAfter(beat.position())) {
        since = earlier.get().event().sentAt();
        at -= step;
      } else {
        widening = false;
      }
    }
    return Optional.of(since);
  }

  private Optional<Message> peek(String queue, long offset) {
    return resources.feed().peek(queue, offset).map(delivery -> Message.read(decoder, delivery));
  }

  private static Optional<Instant> madeAt(Message message) {
    if (message.event() instanceof Event.Changed changed) {
      return Optional.of(changed.change().origin().committedAt());
    }
    return message.event() instanceof Event.Heartbeat beat
        ? Optional.of(beat.sentAt())
        : storedAt(message);
  }

  private static Optional<Instant> storedAt(Message message) {
    long millis = message.delivery().label().storedAt();
    return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
  }

  private Duration since(Optional<Instant> time) {
    Instant now = resources.plan().clock().instant();
    return time.filter(now::isAfter).map(then -> Duration.between(then, now)).orElse(Duration.ZERO);
  }
}
