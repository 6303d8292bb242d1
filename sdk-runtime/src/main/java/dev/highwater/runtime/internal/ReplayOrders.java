package dev.highwater.runtime.internal;

import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Ledger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Orders to replay, left in the ledger by anyone and taken up by whichever process has the queue.
 * Each is a note that holds an id, an offset and a handler's name.
 */
final class ReplayOrders {
  private static final String PREFIX = "replay ";

  private static final Duration REFRESH = Duration.ofSeconds(1);

  /** An empty {@code handler} means all, and the mirror too. */
  private record Order(long id, long offset, String handler) {
    static Order parse(String note) {
      String[] parts = note.split(" ", 3);
      return new Order(Long.parseLong(parts[0]), Long.parseLong(parts[1]), parts[2]);
    }

    /** An order that has not been taken up yet is not lost to the next. */
    Order including(Order pending) {
      return new Order(
          id, Math.min(offset, pending.offset), pending.handler.equals(handler) ? handler : "");
    }

    String text() {
      return id + " " + offset + " " + handler;
    }
  }

  private final Resources resources;
  private volatile Map<String, String> notes = Map.of();
  private Instant refreshAt = Instant.MIN;

  ReplayOrders(Resources resources) {
    this.resources = resources;
  }

  /** An empty {@code handler} means all, and the mirror too. */
  static void give(Resources resources, Instant since, String handler) {
    Map<String, Long> offsets = resources.feed().offsetsAt(since);
    resources.write(
        ledger -> {
          ledger.lockNotes();
          List<Checkpoint> checkpoints = ledger.checkpoints();
          Map<String, String> earlier = ledger.notes(PREFIX);
          long id =
              earlier.values().stream().mapToLong(note -> Order.parse(note).id()).max().orElse(0)
                  + 1;
          for (Checkpoint checkpoint : checkpoints) {
            id = Math.max(id, QueueState.of(checkpoint).replayId() + 1);
          }
          for (Checkpoint checkpoint : checkpoints) {
            Long offset = offsets.get(checkpoint.queue());
            if (offset != null
                && (handler.isEmpty() || checkpoint.stage().equals(Stage.HANDLERS))) {
              Order order = new Order(id, offset, handler);
              Optional<Order> pending =
                  pending(
                      earlier, checkpoint.stage(), checkpoint.queue(), QueueState.of(checkpoint));
              ledger.note(
                  nameOf(checkpoint.stage(), checkpoint.queue()),
                  pending.map(order::including).orElse(order).text());
            }
          }
        });
  }

  private static String nameOf(String stage, String queue) {
    return PREFIX + stage + " " + queue;
  }

  /** Whether an order for the queue has not been taken up yet. */
  static boolean isPending(
      Map<String, String> orders, String stage, String queue, QueueState state) {
    return pending(orders, stage, queue, state).isPresent();
  }

  private static Optional<Order> pending(
      Map<String, String> orders, String stage, String queue, QueueState state) {
    return Optional.ofNullable(orders.get(nameOf(stage, queue)))
        .map(Order::parse)
        .filter(order -> order.id() > state.replayId());
  }

  static Map<String, String> all(Ledger ledger) {
    return ledger.notes(PREFIX);
  }

  boolean isRefreshDue() {
    return !resources.plan().clock().instant().isBefore(refreshAt);
  }

  void refresh() {
    notes = resources.read(ReplayOrders::all);
    refreshAt = resources.plan().clock().instant().plus(REFRESH);
  }

  /** Returns the state in which the queue starts a replay, if one is due. */
  Optional<QueueState> takeUp(String stage, String queue, QueueState state) {
    return pending(notes, stage, queue, state)
        .map(order -> state.replaying(order.id(), order.offset(), order.handler()));
  }
}
