package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import java.util.SortedMap;

/**
 * Brings one queue's handlers to a {@link Barrier}, and leaves in the pass where they stand and
 * what they wait for.
 */
final class Arrival {
  private Arrival() {}

  /** Whether the queue may enter the epoch that the message starts. */
  static boolean passesEpoch(Pass pass, Message message) {
    Position start = new Position(message.epoch(), 0, 0);
    if (pass.from.replay() != null
        || Barrier.allArrived(start, queuesOf(message), arrive(pass, start).values())) {
      return true;
    }
    pass.waitsFor =
        "Queue "
            + pass.queue
            + " has reached a new epoch, and its handlers wait for the other queues to get there.";
    return false;
  }

  static Barrier.Turn turnAtTruncate(Pass pass, Message message) {
    Change<Row> truncate = requireNonNull(message.change());
    Position at = truncate.position();
    if (pass.from.waitingAt().isAfter(at)) {
      // It was lost and is sent again. The other queues take this one to be past it.
      return Barrier.Turn.PASS;
    }
    // An arrival counts once committed, or two queues that arrive together might both deliver.
    boolean announced = pass.from.waitingAt().equals(at) || queuesOf(message) == 1;
    Barrier.Turn turn = Barrier.atTruncate(at, queuesOf(message), pass.queue, arrive(pass, at));
    String reason = "the other queues to get there";
    boolean delivers = turn == Barrier.Turn.DELIVER || turn == Barrier.Turn.DELIVER_LATE;
    if (delivers
        && pass.transaction
            .ledger()
            .lowestParked(truncate.table(), true)
            .filter(at::isAfter)
            .isPresent()) {
      turn = Barrier.Turn.WAIT;
      reason = "the table's parked changes to be handled";
    }
    if (turn == Barrier.Turn.WAIT || (delivers && !announced)) {
      pass.waitsFor =
          "Queue "
              + pass.queue
              + " has reached a TRUNCATE of "
              + truncate.table()
              + ", and its handlers wait for "
              + reason
              + ".";
      return Barrier.Turn.WAIT;
    }
    pass.through = at;
    return turn;
  }

  private static SortedMap<String, QueueState> arrive(Pass pass, Position at) {
    pass.arrived = at;
    SortedMap<String, QueueState> states =
        QueueState.allOf(Stage.HANDLERS, pass.transaction.ledger().checkpoints());
    states.put(pass.queue, pass.from.atBarrier(at, Position.START));
    return states;
  }

  private static int queuesOf(Message message) {
    return requireNonNull(message.link()).queues();
  }
}
