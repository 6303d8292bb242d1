package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.Position;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's work on one queue: what a stage is given, and what it leaves to be committed.
 */
final class Pass {
  final SinkTransaction transaction;
  final Endings endings;
  final String queue;
  final QueueState from;
  final List<Message> messages;
  final QueueProgress progress;
  final List<ParkedChange> toPark = new ArrayList<>();
  final List<Runnable> afterCommit = new ArrayList<>();

  /** The barrier that the queue has arrived at, and the one that it has got through. */
  Position arrived = Position.START;

  Position through = Position.START;

  /** Why the next message cannot be taken yet. */
  @Nullable String waitsFor;

  Pass(
      SinkTransaction transaction,
      Endings endings,
      String queue,
      QueueState from,
      List<Message> messages,
      QueueProgress progress) {
    this.transaction = transaction;
    this.endings = endings;
    this.queue = queue;
    this.from = from;
    this.messages = messages;
    this.progress = progress;
  }

  /** Parks a message that says nothing. Stages that both see it park it once. */
  void parkUnreadable(Message message, String fault) {
    String place =
        queue + " " + message.offset() + " " + UUID.nameUUIDFromBytes(message.delivery().body());
    String id = UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).toString();
    toPark.add(new ParkedChange(id, queue, message.kept(), null, from.heartbeat(), null, fault));
  }
}
