package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import dev.highwater.formats.peer.Clues;
import dev.highwater.formats.peer.PeerMessage;
import dev.highwater.runtime.internal.peer.PeerOrder;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one transaction's messages from other producers their positions, and finds what is amiss.
 */
final class Placing {
  private record RowName(TableName table, Key key) {
    static RowName of(Change<Row> change) {
      return new RowName(change.table(), change.key());
    }
  }

  private final String queue;
  private final QueueState from;
  private final PeerNotes notes;
  private final Map<RowName, Position> held;
  private final List<Message> placed = new ArrayList<>();
  private final List<Change<Row>> doubtful = new ArrayList<>();
  private final PeerOrder order;
  private boolean isAgents;
  private long expected;

  private Placing(
      String queue,
      QueueState from,
      PeerNotes notes,
      Map<RowName, Position> held,
      List<Message> messages) {
    this.queue = queue;
    this.from = from;
    this.notes = notes;
    this.held = held;
    order = from.order() == null ? new PeerOrder() : from.order().copy();
    isAgents = from.isAgents();
    expected = from.nextOffset();
    messages.forEach(this::take);
  }

  /**
   * Returns the messages with each change on its own.
   *
   * @param afterCommit gets what is to be said once the transaction has committed
   * @throws Setback at a message that cannot be read until a person acts
   */
  static List<Message> place(
      Stage stage,
      SinkTransaction transaction,
      String queue,
      QueueState from,
      List<Message> messages,
      Consumer<List<PeerNotes.News>> afterCommit) {
    Message first =
        messages.stream().filter(message -> message.peer() != null).findFirst().orElse(null);
    if (first == null) {
      return messages;
    }
    PeerNotes stored = PeerNotes.read(transaction.ledger(), first.delivery().label().topic());
    Placing placing = new Placing(queue, from, stored.copy(), new HashMap<>(), messages);
    if (!placing.doubtful.isEmpty()) {
      Map<RowName, Position> held = new HashMap<>();
      stage
          .versions(transaction, placing.doubtful)
          .forEach((change, version) -> held.put(RowName.of(change), version));
      placing = new Placing(queue, from, stored.copy(), held, messages);
    }
    // What a replay goes over was judged when it first came.
    if (from.replay() == null) {
      afterCommit.accept(
          placing.notes.save(transaction.ledger(), stage.name().equals(Stage.MIRROR)));
    }
    return placing.placed;
  }

  private void take(Message message) {
    Peer peer = message.peer();
    if (peer == null) {
      isAgents |= message.link() != null;
      placed.add(message);
    } else if (isAgents) {
      placed.add(new Message(message.delivery(), null, null, null, intrusion(message)));
    } else {
      long storedAt = message.delivery().label().storedAt();
      boolean hole = message.offset() != expected && from.replay() == null;
      if (hole) {
        notes.hole(queue, message.offset(), storedAt);
      }
      order.enter(notes.epochAt(storedAt));
      if (peer instanceof Peer.Decoded decoded && !isSpareTombstone(decoded)) {
        rows(message, decoded, hole);
      } else {
        if (peer instanceof Peer.Read read
            && read.message() instanceof PeerMessage.Signal signal
            && signal.warning() != null) {
          notes.unfollowed(signal.warning(), storedAt);
        }
        whole(
            message,
            order.setAside(storedAt),
            peer instanceof Peer.Read ? message.fault() : null,
            hole);
      }
    }
    expected = message.offset() + 1;
  }

  /** Its position could not be compared with the agent's. */
  private static String intrusion(Message message) {
    return message.peer() instanceof Peer.Read read && read.message() == null
        ? requireNonNull(message.fault())
        : "The message is another producer's, in a queue that Highwater's agent writes. Stop that producer, or give it a topic of its own.";
  }

  private boolean isSpareTombstone(Peer.Decoded decoded) {
    Clues clues = decoded.clues();
    return clues != null && clues.kind() == Clues.Kind.TOMBSTONE && order.ignoresTombstones();
  }

  private void whole(Message message, Position position, @Nullable String fault, boolean hole) {
    Peer.Placed place =
        new Peer.Placed(
            order.copy(), position, 0, message.peer() instanceof Peer.Decoded, true, hole, false);
    placed.add(new Message(message.delivery(), null, null, null, fault, place));
  }

  private void rows(Message message, Peer.Decoded decoded, boolean hole) {
    if (decoded.obstacle() != null) {
      throw new Setback(message.offset(), SinkException.blocking(decoded.obstacle()));
    }
    List<Change<Row>> changes = decoded.changes();
    Clues clues = decoded.clues();
    PeerOrder.Place place =
        clues == null
            ? new PeerOrder.Place(changes.get(0).position(), true, false)
            : place(clues, message.delivery().label().storedAt(), changes);
    Position first = place.position();
    if (changes.isEmpty()) {
      whole(message, first, message.fault(), hole);
    }
    PeerOrder after = order.copy();
    for (int i = 0; i < changes.size(); i++) {
      Position position = new Position(first.epoch(), first.commit(), first.ordinal() + i);
      Change<Row> change = Peer.at(position, changes.get(i));
      RowName row = RowName.of(change);
      boolean stale = !position.isAfter(held.getOrDefault(row, Position.START));
      held.merge(row, position, Position::max);
      if (place.doubtful()) {
        doubtful.add(change);
      }
      Peer.Placed peer =
          new Peer.Placed(after, position, i, true, changes.size() == 1, hole && i == 0, stale);
      placed.add(
          new Message(message.delivery(), new Event.Changed(change), null, null, null, peer));
    }
  }

  private PeerOrder.Place place(Clues clues, long storedAt, List<Change<Row>> changes) {
    boolean hadRelapsed = order.hasRelapsed();
    Position last = changes.size() == 1 ? held.get(RowName.of(changes.get(0))) : null;
    PeerOrder.Place place =
        changes.size() == 1 && changes.get(0) instanceof Change.Truncate
            ? order.placeTruncate(clues, storedAt)
            : from.replay() == null
                ? order.place(clues, storedAt, changes.size(), last)
                : order.placeAgain(clues, storedAt, changes.size(), last);
    if (order.hasRelapsed() && !hadRelapsed) {
      notes.relapse(queue, storedAt);
    }
    if (place.freshSnapshot()) {
      notes.snapshot(order.epoch(), storedAt, order.isOfWholeSnapshot(clues));
    }
    return place;
  }
}
