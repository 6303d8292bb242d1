package dev.highwater.jdbc.internal;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.jdbc.internal.TargetTable.Write;
import dev.highwater.spi.Outcome;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns one table's changes, in the order of their positions, into a few set-wise statements. */
final class TableWriter {
  private final Sql sql;
  private final TargetTable table;

  private final boolean trial;

  TableWriter(Sql sql, TargetTable table) {
    this(sql, table, false);
  }

  /**
   * A trial will be undone, and its rows will later replace those whose unique values they share.
   */
  TableWriter(Sql sql, TargetTable table, boolean trial) {
    this.trial = trial;
    this.sql = sql;
    this.table = table;
  }

  /** The fast path: whole rows go straight to the guarded upsert. */
  Outcome write(List<Change<Row>> changes) {
    return write(changes, false);
  }

  /** As {@link #write(List)}, with guards that were read since the keys' last write. */
  Outcome write(List<Change<Row>> changes, TargetTable.@Nullable Guards guards) {
    if (guards == null || table.softDeletes()) {
      return write(changes);
    }
    Tally tally = new Tally();
    apply(histories(changes, guards), false, tally);
    return tally.outcome();
  }

  /** Reads versions first, so that a stale change is dropped before its values can be refused. */
  Outcome writeWhatIsDue(List<Change<Row>> changes) {
    return write(changes, true);
  }

  private Outcome write(List<Change<Row>> changes, boolean readFirst) {
    Tally tally = new Tally();
    if (table.softDeletes()) {
      // A deleted row stays visible, so it gets its last values even if they are in this batch.
      Map<Boolean, List<Change<Row>>> byKind =
          changes.stream()
              .collect(Collectors.partitioningBy(change -> change instanceof Change.Delete));
      byKind.forEach((unused, some) -> apply(histories(some), readFirst, tally));
    } else {
      apply(histories(changes), readFirst, tally);
    }
    return tally.outcome();
  }

  private void apply(Collection<RowHistory> histories, boolean readFirst, Tally tally) {
    List<Write> deletes = new ArrayList<>();
    List<Write> upserts = new ArrayList<>();
    BitSet probablyNew = new BitSet();
    List<RowHistory> toMerge = new ArrayList<>();
    for (RowHistory history : histories) {
      history.deletion().ifPresent(deletes::add);
      if (!readFirst && history.isPlainUpsert()) {
        probablyNew.set(upserts.size(), history.looksNew());
        upserts.add(history.newestRow());
      } else if (history.hasRow()) {
        toMerge.add(history);
      }
    }
    if (!deletes.isEmpty()) {
      tally.wrote(table.delete(sql, deletes));
    }
    Map<List<Integer>, List<Write>> updates = new LinkedHashMap<>();
    Map<Key, Position> versions = versions(toMerge.stream().map(RowHistory::key).toList());
    for (RowHistory history : toMerge) {
      Position stored = versions.get(history.key());
      RowHistory.Merge merge = history.mergeInto(stored);
      if (stored != null) {
        if (!merge.columns().isEmpty()) {
          updates.computeIfAbsent(merge.columns(), unused -> new ArrayList<>()).add(merge.row());
        }
      } else if (merge.columns().size() == table.columns().size()) {
        upserts.add(merge.row());
      } else {
        history.refuseForLackOfRow(merge, tally);
      }
    }
    updates.forEach((columns, rows) -> tally.wrote(update(columns, rows)));
    if (!upserts.isEmpty()) {
      tally.wrote(
          trial ? table.insertUnlessTaken(sql, upserts) : table.upsert(sql, upserts, probablyNew));
    }
    Map<Key, RowMark> marks = new HashMap<>();
    histories.forEach(
        history -> history.newMark().ifPresent(mark -> marks.put(history.key(), mark)));
    table.mark(sql, marks);
  }

  private int update(List<Integer> columns, List<Write> rows) {
    int updated = table.update(sql, columns, rows);
    if (updated < rows.size() && rows.size() > 1) {
      // UPDATE picks either of two keys that the target holds equal, so they must be taken apart.
      throw new UnfitRowException("Two changes name one row.");
    }
    return updated;
  }

  private Collection<RowHistory> histories(List<Change<Row>> changes) {
    if (changes.isEmpty()) {
      return List.of();
    }
    return histories(
        changes, table.guards(sql, changes.stream().map(Change::key).collect(Collectors.toSet())));
  }

  private Collection<RowHistory> histories(List<Change<Row>> changes, TargetTable.Guards guards) {
    Map<Key, RowHistory> histories = new LinkedHashMap<>(2 * changes.size());
    for (Change<Row> change : changes) {
      if (!guards.floor().isAfter(change.position())) {
        histories
            .computeIfAbsent(
                change.key(),
                key ->
                    new RowHistory(
                        key, table.columns(), guards.marks().getOrDefault(key, RowMark.NONE)))
            .add(change);
      }
    }
    return histories.values();
  }

  private Map<Key, Position> versions(List<Key> keys) {
    return keys.isEmpty() ? Map.of() : table.versions(sql, keys);
  }

  /** Returns the upserts that would be written, but whose parent row is missing. */
  List<Outcome.Refusal> orphans(List<Change<Row>> changes) {
    List<RowHistory> rows = histories(changes).stream().filter(RowHistory::isPlainUpsert).toList();
    Map<Integer, String> causes =
        table.orphans(sql, rows.stream().map(RowHistory::newestRow).toList());
    Map<Key, Position> versions =
        versions(causes.keySet().stream().map(i -> rows.get(i).key()).toList());
    List<Outcome.Refusal> refusals = new ArrayList<>();
    causes.forEach(
        (i, cause) -> {
          RowHistory history = rows.get(i);
          if (!history.mergeInto(versions.get(history.key())).columns().isEmpty()) {
            history.upserts().forEach(change -> refusals.add(new Outcome.Refusal(change, cause)));
          }
        });
    return refusals;
  }

  /** Finds none if a key does not fit the target, which its write will say. */
  void readVersions(List<Change<Row>> changes, Map<Change<Row>, Position> found) {
    List<Key> keys = changes.stream().map(Change::key).distinct().toList();
    Map<Key, Position> rows = sql.unlessRefused(() -> table.versions(sql, keys)).orElse(null);
    if (rows == null) {
      return;
    }
    TargetTable.Guards guards = table.guards(sql, keys);
    for (Change<Row> change : changes) {
      Position last =
          rows.getOrDefault(change.key(), Position.START)
              .max(guards.marks().getOrDefault(change.key(), RowMark.NONE).deletedAt())
              .max(guards.floor());
      if (!last.equals(Position.START)) {
        found.put(change, last);
      }
    }
  }

  /** Whether the key's values fit the target's key columns. */
  boolean canHold(Key key) {
    return sql.unlessRefused(() -> table.versions(sql, List.of(key))).isPresent();
  }

  /** Leaves a delete's tombstone, and does not look for its row. */
  void bury(Change<Row> delete) {
    for (RowHistory history : histories(List.of(delete))) {
      history.newMark().ifPresent(mark -> table.mark(sql, Map.of(history.key(), mark)));
    }
  }
}
