package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.KeptMessage;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageEncoder;
import dev.highwater.formats.peer.Clues;
import dev.highwater.formats.peer.PeerMessage;
import dev.highwater.runtime.internal.peer.PeerOrder;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Sequence;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is known of a message from outside the agent's chain, as it goes through a stage. */
sealed interface Peer {
  /** Its format is known, or with a null {@code message} is not. */
  record Read(@Nullable PeerMessage message) implements Peer {}

  /**
   * Its rows are read, if the stage uses them.
   *
   * @param clues null for one of the agent's changes that has left its chain and keeps its position
   * @param obstacle why its queue cannot go on
   */
  record Decoded(@Nullable Clues clues, List<Change<Row>> changes, @Nullable String obstacle)
      implements Peer {}

  /**
   * It has its position, and each of its changes is a message of its own.
   *
   * @param order the queue's, behind this message; never changed again
   * @param isChange whether the message is known to change rows, read or not
   * @param alone whether the message has no other change
   * @param followsHole whether the broker has lost messages just before it
   * @param stale whether its row is known to have had a later change
   */
  record Placed(
      PeerOrder order,
      Position position,
      int index,
      boolean isChange,
      boolean alone,
      boolean followsHole,
      boolean stale)
      implements Peer {
    private static final MessageEncoder ENCODER = new MessageEncoder("parked");

    /** One row of many is kept in the agent's format, or each would keep all the others too. */
    Delivery keep(Delivery delivery, @Nullable Change<Row> change) {
      if (alone || change == null) {
        return new KeptMessage(delivery, position).wrap();
      }
      Link none = new Link(Sequence.NONE, Sequence.NONE, 1);
      return new Delivery(
          delivery.offset(), ENCODER.encode(new Envelope(new Event.Changed(change), none)));
    }
  }

  static Change<Row> at(Position position, Change<Row> change) {
    Origin old = change.origin();
    Origin origin = new Origin(old.schema(), old.key(), position, old.committedAt());
    if (change instanceof Change.Insert<Row> insert) {
      return new Change.Insert<>(origin, insert.row());
    }
    if (change instanceof Change.Update<Row> update) {
      return new Change.Update<>(origin, update.row(), update.before());
    }
    if (change instanceof Change.Backfilled<Row> copy) {
      return new Change.Backfilled<>(origin, copy.row());
    }
    return change instanceof Change.Delete<Row> delete
        ? new Change.Delete<>(origin, delete.before())
        : new Change.Truncate<>(origin);
  }
}
