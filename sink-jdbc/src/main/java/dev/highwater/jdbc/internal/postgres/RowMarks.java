package dev.highwater.jdbc.internal.postgres;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.jdbc.internal.MarkBytes;
import dev.highwater.jdbc.internal.RowMark;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TableRegistry;
import dev.highwater.jdbc.internal.TargetTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One table's rows in {@code highwater.row_marks}. */
final class RowMarks {

  private final int tableId;

  private final int revision;

  RowMarks(TableRegistry.Entry table) {
    this.tableId = table.id();
    this.revision = table.revision();
  }

  /**
   * Reads floor and marks in one statement, so that no purge comes between them. Where a table has
   * no marks at all, no key is looked up.
   */
  TargetTable.Guards guards(Sql sql, Collection<Key> keys) {
    List<Key> asked = List.copyOf(keys);
    byte[][] storedForms = asked.stream().map(MarkBytes::key).toArray(byte[][]::new);
    Map<ByteBuffer, RowMark> found = new HashMap<>();
    List<byte[]> floors =
        sql.query(
            """
            select t.floor, m.row_key, m.deleted_at, m.row_version, m.older_columns
            from highwater.tables t
            left join (
              select * from highwater.row_marks
              where (select true from highwater.row_marks where table_id = ? order by row_key limit 1)
                and table_id = ? and row_key = any((select ?::bytea[])::bytea[])) m on true
            where t.id = ? and t.revision = ?""",
            row -> {
              byte[] key = row.getBytes(2);
              if (key != null) {
                found.put(ByteBuffer.wrap(key), MarkBytes.read(row, 3));
              }
              return row.getBytes(1);
            },
            tableId,
            tableId,
            storedForms,
            tableId,
            revision);
    if (floors.isEmpty()) {
      throw TableRegistry.stale();
    }
    Map<Key, RowMark> marks = new HashMap<>();
    for (int i = 0; i < storedForms.length && marks.size() < found.size(); i++) {
      RowMark mark = found.get(ByteBuffer.wrap(storedForms[i]));
      if (mark != null) {
        marks.put(asked.get(i), mark);
      }
    }
    return new TargetTable.Guards(Position.fromBytes(floors.get(0)), marks);
  }

  /** As {@link #guards}, for many tables. It leaves out those that have been revised since. */
  static Map<TargetTable, TargetTable.Guards> guardsOfAll(
      Sql sql, Map<TargetTable, List<Key>> keys) {
    record Asked(TargetTable table, int tableId, Key key) {}
    List<TargetTable> tables = List.copyOf(keys.keySet());
    List<Asked> asked = new ArrayList<>();
    keys.forEach(
        (table, some) -> some.forEach(key -> asked.add(new Asked(table, of(table).tableId, key))));
    Map<TargetTable, Map<Key, RowMark>> marks = new HashMap<>();
    Map<TargetTable, TargetTable.Guards> guards = new HashMap<>();
    sql.query(
        """
        select u.place, t.floor, null::bytea, null::bytea, null::bytea
        from unnest(?::int[], ?::int[]) with ordinality u(id, revision, place)
        join highwater.tables t using (id, revision)
        union all
        select u.place, null, m.deleted_at, m.row_version, m.older_columns
        from unnest(?::int[], ?::bytea[]) with ordinality u(table_id, row_key, place)
        join highwater.row_marks m using (table_id, row_key)""",
        row -> {
          int place = row.getInt(1) - 1;
          byte[] floor = row.getBytes(2);
          TargetTable table = floor == null ? asked.get(place).table() : tables.get(place);
          Map<Key, RowMark> found = marks.computeIfAbsent(table, unused -> new HashMap<>());
          if (floor == null) {
            found.put(asked.get(place).key(), MarkBytes.read(row, 3));
          } else {
            guards.put(table, new TargetTable.Guards(Position.fromBytes(floor), found));
          }
          return true;
        },
        tables.stream().mapToInt(table -> of(table).tableId).toArray(),
        tables.stream().mapToInt(table -> of(table).revision).toArray(),
        asked.stream().mapToInt(Asked::tableId).toArray(),
        asked.stream().map(each -> MarkBytes.key(each.key())).toArray(byte[][]::new));
    return guards;
  }

  private static RowMarks of(TargetTable table) {
    return ((PostgresTable) table).marks();
  }

  void store(Sql sql, Map<Key, RowMark> marks) {
    List<byte[]> cleared = new ArrayList<>();
    List<Map.Entry<Key, RowMark>> kept = new ArrayList<>();
    for (Map.Entry<Key, RowMark> mark : marks.entrySet()) {
      if (mark.getValue().equals(RowMark.NONE)) {
        cleared.add(MarkBytes.key(mark.getKey()));
      } else {
        kept.add(mark);
      }
    }
    if (!cleared.isEmpty()) {
      sql.update(
          "delete from highwater.row_marks where table_id = ? and row_key = any(?::bytea[])",
          tableId,
          cleared.toArray(byte[][]::new));
    }
    if (!kept.isEmpty()) {
      sql.update(
          """
          insert into highwater.row_marks
          select ?::int, * from unnest(?::bytea[], ?::bytea[], ?::bytea[], ?::bytea[])
          on conflict (table_id, row_key) do update set deleted_at = excluded.deleted_at,
            row_version = excluded.row_version, older_columns = excluded.older_columns""",
          tableId,
          kept.stream().map(mark -> MarkBytes.key(mark.getKey())).toArray(byte[][]::new),
          kept.stream().map(mark -> mark.getValue().deletedAt().toBytes()).toArray(byte[][]::new),
          kept.stream().map(mark -> mark.getValue().rowVersion().toBytes()).toArray(byte[][]::new),
          kept.stream()
              .map(mark -> MarkBytes.encode(mark.getValue().olderColumns()))
              .toArray(byte[][]::new));
    }
  }
}
