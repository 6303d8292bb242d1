package dev.highwater.jdbc.internal;

import static java.util.stream.Collectors.joining;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.TargetTable.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One key's changes within a batch, collapsed. It decides what to write, and does no I/O. */
final class RowHistory {
  /** The columns whose values are newer than the stored row's, and a row that holds them. */
  record Merge(List<Integer> columns, Write row) {}

  private final Key key;
  private final List<Integer> columns;
  private final RowMark mark;

  /** Those since the last delete, and since the last whole row. */
  private final List<Change.Upsert<Row>> upserts = new ArrayList<>(1);

  private boolean looksNew = true;
  private Position deletedAt;
  private Position rowVersion;
  private Map<String, Position> olderColumns;

  RowHistory(Key key, List<Integer> columns, RowMark mark) {
    this.key = key;
    this.columns = columns;
    this.mark = mark;
    this.deletedAt = mark.deletedAt();
    this.rowVersion = mark.rowVersion();
    this.olderColumns = mark.olderColumns();
  }

  /** Takes a row change that is not below the last one added. */
  void add(Change<Row> change) {
    if (!change.position().isAfter(deletedAt)) {
      return;
    }
    looksNew &=
        !(change instanceof Change.Delete || (change instanceof Change.Update && !hasRow()));
    if (change instanceof Change.Upsert<Row> upsert) {
      if (isWhole(upsert.row())) {
        upserts.clear();
        // The row's own version keeps out all that this batch's tombstone would.
        deletedAt = mark.deletedAt();
      }
      upserts.add(upsert);
    } else {
      upserts.clear();
      deletedAt = change.position();
    }
  }

  private boolean isWhole(Row row) {
    return row.isWhole() || columns.stream().noneMatch(row::isUnchanged);
  }

  Key key() {
    return key;
  }

  List<Change.Upsert<Row>> upserts() {
    return upserts;
  }

  Optional<Write> deletion() {
    return deletedAt.equals(mark.deletedAt())
        ? Optional.empty()
        : Optional.of(new Write(key, deletedAt, unused -> null));
  }

  boolean hasRow() {
    return !upserts.isEmpty();
  }

  /** Whether comparing row versions is all that it takes. */
  boolean isPlainUpsert() {
    return upserts.size() == 1 && mark.olderColumns().isEmpty() && isWhole(upserts.get(0).row());
  }

  /** Whether it starts with an insert or a backfilled row, which the target usually lacks. */
  boolean looksNew() {
    return looksNew;
  }

  Write newestRow() {
    Change.Upsert<Row> newest = upserts.get(upserts.size() - 1);
    return new Write(key, newest.position(), newest.row()::value);
  }

  /**
   * Compares column by column with the stored row, and notes which values then lag behind the row.
   *
   * @param stored the row's version, or null if there is no row
   */
  Merge mergeInto(@Nullable Position stored) {
    List<TableSchema.Field> fields = upserts.get(0).row().schema().fields();
    Position version = newestRow().version().max(stored == null ? Position.START : stored);
    @Nullable Object[] values = new Object[fields.size()];
    List<Integer> newer = new ArrayList<>();
    Map<String, Position> older = new HashMap<>();
    for (int column : columns) {
      String name = fields.get(column).name();
      Position held = stored == null ? Position.START : mark.versionOf(name, stored);
      Change.Upsert<Row> supplier = newestSupplier(column);
      if (supplier != null && wins(supplier, held)) {
        newer.add(column);
        values[column] = supplier.row().value(column);
        held = supplier.position();
      }
      if (version.isAfter(held)) {
        older.put(name, held);
      }
    }
    olderColumns = older;
    rowVersion = older.isEmpty() ? Position.START : version;
    return new Merge(newer, new Write(key, version, column -> values[column]));
  }

  private Change.@Nullable Upsert<Row> newestSupplier(int column) {
    for (int i = upserts.size() - 1; i >= 0; i--) {
      if (!upserts.get(i).row().isUnchanged(column)) {
        return upserts.get(i);
      }
    }
    return null;
  }

  private static boolean wins(Change<Row> change, Position held) {
    return change instanceof Change.Backfilled
        ? !held.isAfter(change.position())
        : change.position().isAfter(held);
  }

  /** Inserting the row would turn its unchanged values into NULL, so its changes must wait. */
  void refuseForLackOfRow(Merge merge, Tally tally) {
    List<TableSchema.Field> fields = upserts.get(0).row().schema().fields();
    String missing =
        columns.stream()
            .filter(column -> !merge.columns().contains(column))
            .map(column -> fields.get(column).name())
            .collect(joining(", "));
    String cause =
        "The change leaves "
            + missing
            + " unchanged, but the target has no row to keep it from. It waits for an earlier or later change of the row.";
    upserts.forEach(change -> tally.refuse(change, cause));
    olderColumns = Map.of();
    rowVersion = Position.START;
  }

  /** Returns the mark to store, if it differs from the stored one. */
  Optional<RowMark> newMark() {
    RowMark next = new RowMark(deletedAt, rowVersion, olderColumns);
    return next.equals(mark) ? Optional.empty() : Optional.of(next);
  }
}
