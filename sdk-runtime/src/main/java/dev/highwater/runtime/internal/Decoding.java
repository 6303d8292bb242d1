package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.KeptMessage;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.formats.Parts;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.formats.peer.PeerDecoder;
import dev.highwater.formats.peer.PeerMessage;
import dev.highwater.formats.peer.UnknownColumnsException;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.ParkedChange;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads deliveries in any of the formats. Safe for many threads. */
final class Decoding {
  private static final byte[] AGENTS_START = "{\"highwater\":".getBytes(UTF_8);

  private final MessageDecoder own = new MessageDecoder();
  private final PeerDecoder peers;

  Decoding(Plan plan) {
    this.peers = new PeerDecoder(plan.peers());
  }

  MessageDecoder own() {
    return own;
  }

  Message read(Delivery delivery) {
    byte[] body = delivery.body();
    if (Arrays.mismatch(AGENTS_START, body) == AGENTS_START.length || Parts.isPart(body)) {
      return Message.read(own, delivery);
    }
    if (body.length == 0 && delivery.label().key().isEmpty()) {
      return new Message(
          delivery, null, null, null, null, new Peer.Read(new PeerMessage.Signal(null)));
    }
    try {
      return peers
          .read(delivery)
          .map(message -> new Message(delivery, null, null, null, null, new Peer.Read(message)))
          .orElseGet(() -> Message.read(own, delivery));
    } catch (UnreadableMessageException e) {
      return new Message(delivery, null, null, null, e.getMessage(), new Peer.Read(null));
    }
  }

  /** Reads the rows of other producers' messages, with the types that the stage knows. */
  List<Message> decode(List<Message> batch, Stage stage) {
    if (batch.stream().allMatch(message -> message.peer() == null)) {
      return batch;
    }
    Map<TableName, Optional<KnownTable>> known = new HashMap<>();
    return batch.stream().map(message -> decode(message, stage, known)).toList();
  }

  private static Message decode(
      Message message, Stage stage, Map<TableName, Optional<KnownTable>> known) {
    if (!(message.peer() instanceof Peer.Read read
        && read.message() instanceof PeerMessage.Rows rows)) {
      return message;
    }
    List<Change<Row>> changes = List.of();
    String fault = null;
    String obstacle = null;
    try {
      TableName table = rows.table();
      if (stage.uses(table)) {
        changes = rows.changes(() -> known.computeIfAbsent(table, stage::known));
      }
    } catch (UnreadableMessageException e) {
      fault = e.getMessage();
    } catch (UnknownColumnsException e) {
      obstacle = e.getMessage();
    }
    return new Message(
        message.delivery(),
        null,
        null,
        null,
        fault,
        new Peer.Decoded(rows.clues(), changes, obstacle));
  }

  /**
   * Returns the changes of parked messages, leaving out those that have none or still cannot be
   * read. A message that one release or configuration could not read, the next may.
   */
  Map<ParkedChange, List<Change<Row>>> changesOf(List<ParkedChange> page, Stage stage) {
    Map<TableName, Optional<KnownTable>> known = new HashMap<>();
    Map<ParkedChange, List<Change<Row>>> found = new LinkedHashMap<>();
    for (ParkedChange parked : page) {
      List<Change<Row>> changes =
          KeptMessage.unwrap(parked.message())
              .map(kept -> changesOf(decode(read(kept.original()), stage, known), kept.position()))
              .orElseGet(
                  () -> Stream.ofNullable(Message.read(own, parked.message()).change()).toList());
      if (!changes.isEmpty() && stage.uses(changes.get(0).table())) {
        found.put(parked, changes);
      }
    }
    return found;
  }

  /** The changes share the one position that their message got, so only each row's last is kept. */
  private static List<Change<Row>> changesOf(Message message, Position position) {
    if (!(message.peer() instanceof Peer.Decoded decoded)) {
      return Stream.ofNullable(message.change()).toList();
    }
    Map<Key, Change<Row>> last = new LinkedHashMap<>();
    decoded.changes().forEach(change -> last.put(change.key(), Peer.at(position, change)));
    return List.copyOf(last.values());
  }
}
