package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.spi.Dedupe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Spares a mirror the changes that it has had. A mark counts only if the target has committed past
 * its offset, so a target that was emptied or restored loses nothing.
 */
final class RepeatFilter {
  private final OptionalStore store;

  RepeatFilter(OptionalStore store) {
    this.store = store;
  }

  List<Message> withoutRepeats(Pass pass, List<Message> changes) {
    Set<Dedupe.RowId> doubtful = doubtful(pass, changes);
    if (doubtful.isEmpty()) {
      return changes;
    }
    Map<Dedupe.RowId, Dedupe.Mark> marks =
        store.ask(session -> session.read(doubtful)).orElse(Map.of());
    return changes.stream()
        .filter(
            message -> {
              Change<Row> change = changeOf(message);
              Dedupe.Mark mark = mayBeRepeat(pass, change) ? marks.get(rowOf(change)) : null;
              return mark == null
                  || change.position().isAfter(mark.position())
                  || !mark.queue().equals(pass.queue)
                  || mark.offset() >= pass.from.nextOffset();
            })
        .toList();
  }

  /** Returns the rows whose marks are worth reading. In most batches there are none. */
  private static Set<Dedupe.RowId> doubtful(Pass pass, List<Message> messages) {
    List<Change<Row>> changes =
        messages.stream()
            .map(RepeatFilter::changeOf)
            .filter(change -> mayBeRepeat(pass, change))
            .toList();
    if (changes.isEmpty()) {
      return Set.of();
    }
    // An offset does not show that the table got what lies below it: the target may have jumped a
    // hole or made the table anew, or the broker may count afresh. Then no mark counts until a
    // backfill has begun, which brings whatever was missed.
    Completeness tables = new Completeness(Stage.MIRROR, pass.transaction.ledger());
    return changes.stream()
        .filter(change -> tables.hasSeenBackfill(change.table(), pass.queue))
        .map(RepeatFilter::rowOf)
        .collect(Collectors.toSet());
  }

  /** A replay that was ordered goes past the marks. */
  private static boolean mayBeRepeat(Pass pass, Change<Row> change) {
    return !change.position().isAfter(pass.from.handled())
        && isStreamedRow(change)
        && pass.from.replay() == null;
  }

  /**
   * Takes changes that are committed. A row with unchanged columns gets no mark, since an older
   * change may still supply them.
   */
  void remember(String queue, List<Message> changes) {
    Map<Dedupe.RowId, Dedupe.Mark> marks = new HashMap<>(2 * changes.size());
    Map<TableName, String> scopes = new HashMap<>();
    for (Message message : changes) {
      Change<Row> change = changeOf(message);
      if (message.peer() == null
          && isStreamedRow(change)
          && !(change instanceof Change.Upsert<Row> upsert && !upsert.row().isWhole())) {
        marks.put(
            new Dedupe.RowId(
                scopes.computeIfAbsent(change.table(), TableName::toString), change.key()),
            new Dedupe.Mark(change.position(), queue, message.offset()));
      }
    }
    if (!marks.isEmpty()) {
      store.tell(session -> session.write(marks, Map.of()));
    }
  }

  private static Change<Row> changeOf(Message message) {
    return requireNonNull(message.change());
  }

  private static boolean isStreamedRow(Change<Row> change) {
    return !(change instanceof Change.Backfilled || change instanceof Change.Truncate);
  }

  private static Dedupe.RowId rowOf(Change<Row> change) {
    return new Dedupe.RowId(change.table().toString(), change.key());
  }
}
