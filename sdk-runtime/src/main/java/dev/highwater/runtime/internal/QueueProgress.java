package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.runtime.internal.peer.PeerOrder;
import dev.highwater.spi.Sequence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows a queue message by message: its chain, its marks, and what it shows about the
 * completeness of tables. No I/O.
 */
final class QueueProgress {
  private final String queue;
  private final QueueState from;
  private final Predicate<TableName> needsCopy;
  private final Predicate<@Nullable String> isAudience;
  private final List<Consumer<Completeness>> findings = new ArrayList<>();
  private long nextOffset;
  private @Nullable Sequence last;
  private Position heartbeat;
  private Position handled;
  private boolean copying;
  private long holeBefore = -1;
  private boolean backfillEnded;
  private @Nullable Beat lastBeat;
  private boolean agentIsStale;
  private @Nullable PeerOrder order;

  QueueProgress(
      String queue,
      QueueState from,
      Predicate<TableName> needsCopy,
      Predicate<@Nullable String> isAudience) {
    this.queue = queue;
    this.from = from;
    this.needsCopy = needsCopy;
    this.isAudience = isAudience;
    nextOffset = from.nextOffset();
    last = from.last();
    heartbeat = from.heartbeat();
    handled = from.handled();
    copying = from.copying();
    order = from.order();
  }

  /**
   * Drops the messages that the state covers. If one of them is new by its sequence, or by its time
   * where it has none, the broker has lost the queue and counts offsets afresh, and none is
   * dropped.
   */
  static List<Message> unseen(QueueState from, List<Message> batch) {
    Sequence last = from.replay() == null ? from.last() : from.replay().resume().last();
    int covered = 0;
    for (; covered < batch.size() && batch.get(covered).offset() < from.nextOffset(); covered++) {
      Link link = batch.get(covered).link();
      if (from.order() != null
          && !from.isAgents()
          && batch.get(covered).delivery().label().storedAt() > from.order().storedAt()) {
        return batch;
      }
      if (link != null && (last == null ? from.replay() == null : link.sequence().isAfter(last))) {
        return batch;
      }
    }
    return batch.subList(covered, batch.size());
  }

  /** Whether the message is the agent's, and not one that was sent twice. */
  boolean isNew(Message message) {
    Link link = message.link();
    return link != null && (last == null || link.sequence().isAfter(last));
  }

  boolean followsHole(Message message) {
    Link link = message.link();
    if (link == null || !isNew(message)) {
      return false;
    }
    return last == null ? message.offset() != nextOffset : link.previous().isAfter(last);
  }

  boolean startsEpoch(Message message) {
    return isNew(message) && message.epoch() > heartbeat.epoch();
  }

  /** Whether the message is a streamed change that has not been seen before. */
  boolean isNewChange(Message message) {
    Change<Row> change = message.change();
    return change != null
        && isNew(message)
        && !(change instanceof Change.Backfilled)
        && change.position().isAfter(handled);
  }

  boolean isCopying() {
    return copying;
  }

  /** Moves up to a message that {@link #followsHole}, without taking it. */
  void crossHole(Message message) {
    holeBefore = message.offset();
    // A queue that was lost counts its offsets afresh.
    nextOffset = message.offset();
    find(tables -> tables.missedChanges(queue));
    last = requireNonNull(message.link()).previous();
  }

  void advance(Message message) {
    // A signal that comes again must not vouch for what was lost since it first came.
    if (isNew(message)) {
      if (followsHole(message)) {
        crossHole(message);
      }
      if (startsEpoch(message)) {
        if (heartbeat.epoch() > 0) {
          find(tables -> tables.missedChanges(queue));
        }
        heartbeat = new Position(message.epoch(), 0, 0);
      }
      if (isNewChange(message)) {
        handled = requireNonNull(message.change()).position();
      }
      last = requireNonNull(message.link()).sequence();
      heed(message);
    }
    if (message.peer() instanceof Peer.Placed placed) {
      order = placed.order();
    }
    nextOffset = message.offset() + 1;
  }

  private void heed(Message message) {
    Event event = message.event();
    if (event instanceof Event.Heartbeat beat) {
      if (from.replay() == null
          && (heartbeat.isAfter(beat.position()) || from.waitingAt().epoch() > message.epoch())) {
        agentIsStale = true;
        find(tables -> tables.missedChanges(queue));
      }
      heartbeat = heartbeat.max(beat.position());
      Set<TableName> coming =
          beat.backfilling().stream()
              .filter(copy -> isAudience.test(copy.audience()) && needsCopy.test(copy.table()))
              .map(Event.Copy::table)
              .collect(Collectors.toSet());
      if (copying || !coming.isEmpty()) {
        find(tables -> tables.expect(coming, queue));
      }
      copying = !coming.isEmpty();
      lastBeat = Beat.of(message).orElseThrow();
    } else if (event instanceof Event.BackfillBegin begin
        && needsCopy.test(begin.schema().name())) {
      copying = true;
      find(tables -> tables.began(begin.schema().name(), begin.id(), queue));
    } else if (event instanceof Event.BackfillEnd end && needsCopy.test(end.table())) {
      backfillEnded = true;
      find(tables -> tables.ended(end, requireNonNull(message.link()).queues(), queue));
    }
  }

  /** What a replay goes over was judged when it first came. */
  private void find(Consumer<Completeness> finding) {
    if (from.replay() == null) {
      findings.add(finding);
    }
  }

  QueueState state() {
    QueueState.Replay replay = from.replay();
    if (replay != null && nextOffset >= replay.resume().nextOffset()) {
      return replay.resume().atBarrier(Position.START, from.passed());
    }
    return new QueueState(
        nextOffset,
        last,
        heartbeat,
        handled,
        from.waitingAt(),
        from.passed(),
        copying,
        from.replayId(),
        replay,
        order);
  }

  /** In order. Most batches have none. */
  List<Consumer<Completeness>> findings() {
    return findings;
  }

  /** Returns the offset of a message whose predecessor never came. */
  OptionalLong hole() {
    return holeBefore < 0 ? OptionalLong.empty() : OptionalLong.of(holeBefore);
  }

  /**
   * Returns how far the queue had come, if the agent has fallen back behind that and its changes
   * lose to older ones.
   */
  Optional<Position> aheadOfAgent() {
    return agentIsStale ? Optional.of(state().arrival()) : Optional.empty();
  }

  boolean backfillEnded() {
    return backfillEnded;
  }

  Optional<Beat> lastBeat() {
    return from.replay() == null ? Optional.ofNullable(lastBeat) : Optional.empty();
  }
}
