package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.spi.Ledger;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/**
 * One reading of a stage's ledger: for each table, the position below which every change has been
 * applied.
 */
final class HighWaterMark {
  private final Ledger ledger;
  private final String stage;
  private final Optional<Position> queues;
  private final Completeness completeness;

  /** Takes any recent heartbeat, for the agent's epoch and count of queues. */
  HighWaterMark(Ledger ledger, String stage, Beat beat) {
    this.ledger = ledger;
    this.stage = stage;
    // Checkpoints first: whatever is parked or lost after this read is above every heartbeat in it.
    SortedMap<String, QueueState> states = QueueState.allOf(stage, ledger.checkpoints());
    Map<String, String> orders = ReplayOrders.all(ledger);
    states
        .entrySet()
        .removeIf(queue -> ReplayOrders.isPending(orders, stage, queue.getKey(), queue.getValue()));
    this.queues =
        lowestHeartbeat(states.values(), beat.event().position().epoch(), beat.link().queues());
    this.completeness = new Completeness(stage, ledger);
  }

  /** Returns the lowest heartbeat, once all of the agent's queues have reached the epoch. */
  static Optional<Position> lowestHeartbeat(Collection<QueueState> states, long epoch, int queues) {
    List<Position> beats =
        states.stream().map(QueueState::heartbeat).filter(beat -> beat.epoch() == epoch).toList();
    return beats.size() < queues ? Optional.empty() : Optional.of(Collections.min(beats));
  }

  /** Returns the table's mark, which it lacks while a copy that it needs is not whole. */
  Optional<Position> of(TableName table, boolean needsCopy) {
    return queues
        .filter(unused -> !needsCopy || completeness.isWhole(table))
        .map(mark -> lowestParked(table).map(mark::min).orElse(mark));
  }

  /** Whether every change of the table below {@code wanted} is applied or parked. */
  boolean hasRead(TableName table, boolean needsCopy, Position wanted) {
    return queues.filter(mark -> !wanted.isAfter(mark)).isPresent()
        && (!needsCopy || completeness.isWhole(table));
  }

  private Optional<Position> lowestParked(TableName table) {
    return ledger.lowestParked(table, stage.equals(Stage.HANDLERS));
  }

  /** Says what keeps the table's mark below {@code wanted}, if anything does. */
  Optional<HoldUp> holdUp(TableName table, boolean needsCopy, Position wanted) {
    if (queues.filter(mark -> !wanted.isAfter(mark)).isEmpty()) {
      return Optional.of(
          new HoldUp.Stated("Not every queue has been read that far by the " + stage + "."));
    }
    if (of(table, needsCopy).isEmpty()) {
      return Optional.of(new HoldUp.OfTable(table, HoldUp.Cause.INCOMPLETE));
    }
    return lowestParked(table)
        .filter(parked -> !parked.isAfter(wanted))
        .map(unused -> new HoldUp.OfTable(table, HoldUp.Cause.PARKED));
  }
}
