package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.formats.peer.Clues;
import dev.highwater.formats.peer.PeerMessage;
import dev.highwater.spi.Delivery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A delivery, and what it says or why it says nothing.
 *
 * @param peer set for a message from outside the agent's chain
 */
record Message(
    Delivery delivery,
    @Nullable Event event,
    @Nullable Link link,
    @Nullable String audience,
    @Nullable String fault,
    @Nullable Peer peer) {

  Message(
      Delivery delivery,
      @Nullable Event event,
      @Nullable Link link,
      @Nullable String audience,
      @Nullable String fault) {
    this(delivery, event, link, audience, fault, null);
  }

  /** Reads a message of the agent. */
  static Message read(MessageDecoder decoder, Delivery delivery) {
    try {
      Envelope envelope = decoder.decode(delivery.body());
      return new Message(delivery, envelope.event(), envelope.link(), envelope.audience(), null);
    } catch (UnreadableMessageException e) {
      return new Message(delivery, null, e.link().orElse(null), null, e.getMessage());
    }
  }

  long offset() {
    return delivery.offset();
  }

  /** Returns which of its delivery's changes this is. Only other producers send several at once. */
  int index() {
    return peer instanceof Peer.Placed placed ? placed.index() : 0;
  }

  @Nullable Change<Row> change() {
    return event instanceof Event.Changed changed ? changed.change() : null;
  }

  /** Returns the shapes of the tables that it speaks of. */
  List<TableSchema> schemas() {
    if (peer instanceof Peer.Decoded decoded) {
      return decoded.changes().stream().map(change -> change.origin().schema()).toList();
    }
    if (event instanceof Event.Changed changed) {
      return List.of(changed.change().origin().schema());
    }
    if (event instanceof Event.BackfillBegin begin) {
      return List.of(begin.schema());
    }
    return event instanceof Event.Reshaped reshaped ? List.of(reshaped.schema()) : List.of();
  }

  boolean isOfPeersSnapshot() {
    return peer instanceof Peer.Decoded decoded
        && decoded.clues() != null
        && decoded.clues().kind() == Clues.Kind.SNAPSHOT;
  }

  /** Returns what to park, so that this can be tried again. */
  Delivery kept() {
    return peer instanceof Peer.Placed placed ? placed.keep(delivery, change()) : delivery;
  }

  /** Returns the epoch that it belongs to, or 0 if it does not say. */
  long epoch() {
    if (event instanceof Event.Changed changed) {
      return changed.change().position().epoch();
    }
    if (event instanceof Event.Heartbeat beat) {
      return beat.position().epoch();
    }
    return event instanceof Event.EpochStart start ? start.epoch() : 0;
  }

  /** Returns a message that says nothing, but still counts in the chain. */
  Message silenced() {
    return new Message(new Delivery(offset(), new byte[0]), null, link, null, null);
  }

  /**
   * Returns it as if another producer had sent it. One of the agent's changes keeps its position.
   */
  Message unchained() {
    if (peer != null) {
      return this;
    }
    Change<Row> change = change();
    Peer loose =
        change != null
            ? new Peer.Decoded(null, List.of(change), null)
            : new Peer.Read(fault == null ? new PeerMessage.Signal(null) : null);
    return new Message(delivery, null, null, null, fault, loose);
  }
}
