package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Dedupe.RowId;
import dev.highwater.spi.Ledger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Keeps repeated and outdated changes from the handlers. A queue's own mark does that for streamed
 * changes. A backfilled row can follow a newer change of its row, so while a backfill is open each
 * row has a mark too; and so it always has where the dedupe store is the only guard.
 */
final class RowGuard {
  private final Pass pass;
  private final Predicate<TableName> marked;
  private final Map<RowId, Position> known = new HashMap<>();
  private final Map<RowId, Position> raised = new HashMap<>();
  private final List<HandlerSpec> handlers;
  private final PeerMarks.Guard peers;
  private int repeats;

  RowGuard(
      Plan plan,
      Pass pass,
      Predicate<TableName> needsCopy,
      List<HandlerSpec> handlers,
      PeerMarks peerMarks) {
    this.pass = pass;
    this.handlers = handlers;
    this.peers = peerMarks.guard(pass);
    Map<TableName, Boolean> answers = new HashMap<>();
    boolean always = plan.sink() == null && plan.dedupe() != null;
    boolean copying =
        pass.from.copying()
            || pass.messages.stream()
                .anyMatch(
                    message ->
                        message.event() instanceof Event.BackfillBegin
                            || (message.peer() == null
                                && message.change() instanceof Change.Backfilled));
    marked =
        table ->
            answers.computeIfAbsent(
                table,
                unused ->
                    pass.from.replay() == null
                        && (always
                            ? handlers.stream().anyMatch(handler -> handler.covers(table))
                            : copying && needsCopy.test(table)));

    Set<RowId> wanted = new HashSet<>();
    for (Message message : pass.messages) {
      Change<Row> change = message.change();
      if (change != null && message.peer() == null && marked.test(change.table())) {
        if (change instanceof Change.Backfilled) {
          wanted.add(rowOf(change, Key.NONE));
        }
        if (always || change instanceof Change.Backfilled) {
          wanted.add(rowOf(change, change.key()));
        }
      }
    }
    if (!wanted.isEmpty()) {
      known.putAll(pass.transaction.ledger().handled(pass.queue, wanted));
    }
  }

  /**
   * Whether the message is a change that the handlers have yet to get. If so, it counts as had from
   * now on.
   */
  boolean admits(Message message) {
    Change<Row> change = message.change();
    if (change == null) {
      return false;
    }
    if (message.peer() != null
        && change instanceof Change.Backfilled
        && handlers.stream().noneMatch(handler -> handler.takes(change))) {
      return false;
    }
    boolean admitted =
        message.peer() != null
            ? peers.admits(change)
            : change instanceof Change.Backfilled
                ? isCurrent(message, change)
                : isNew(message, change);
    repeats += admitted ? 0 : 1;
    return admitted;
  }

  private boolean isCurrent(Message message, Change<Row> row) {
    return pass.from.replay() == null
        && pass.progress.isNew(message)
        && !markOf(row, row.key()).isAfter(row.position())
        && !markOf(row, Key.NONE).isAfter(row.position());
  }

  private boolean isNew(Message message, Change<Row> change) {
    if (!pass.progress.isNewChange(message)) {
      return false;
    }
    if (!marked.test(change.table())) {
      return true;
    }
    RowId row = rowOf(change, change.key());
    if (!(change instanceof Change.Truncate)
        && !change.position().isAfter(known.getOrDefault(row, Position.START))) {
      return false;
    }
    known.put(row, change.position());
    raised.put(row, change.position());
    return true;
  }

  private Position markOf(Change<Row> change, Key key) {
    return known.isEmpty()
        ? Position.START
        : known.getOrDefault(rowOf(change, key), Position.START);
  }

  /** Epochs are kept in order by their barrier, so each has marks of its own. */
  private static RowId rowOf(Change<Row> change, Key key) {
    return new RowId(change.position().epoch() + " " + change.table(), key);
  }

  int repeats() {
    return repeats;
  }

  void save() {
    peers.save();
    Ledger ledger = pass.transaction.ledger();
    if (!raised.isEmpty()) {
      ledger.markHandled(pass.queue, raised);
    }
    if (!pass.progress.isCopying()
        && pass.from.replay() == null
        && (pass.from.copying() || !raised.isEmpty())) {
      ledger.forgetHandled(pass.queue);
    }
  }
}
