package dev.highwater.jdbc.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.SinkException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which source table a target table mirrors, with its floor, its key and its columns' histories.
 */
public final class TableRegistry {
  /**
   * A registered table.
   *
   * @param id changes when the table no longer holds what was written to it
   * @param revision rises when statements made for the table before could alter values
   * @param created whether Highwater made the table
   * @param formerKey the key that the table is still to be changed from, or empty
   * @param keyedAt a position at which the source had {@code key}
   */
  public record Entry(
      int id,
      int revision,
      TableName source,
      Position floor,
      Position sweptAt,
      boolean created,
      Gaps gaps,
      List<String> key,
      List<String> formerKey,
      Position keyedAt) {
    boolean isSameRevision(Entry other) {
      return id == other.id && revision == other.revision;
    }

    Entry withGaps(Gaps other) {
      return new Entry(
          id, revision, source, floor, sweptAt, created, other, key, formerKey, keyedAt);
    }

    boolean isAppendOnly() {
      return key.equals(List.of(TableSchema.ROW_ID));
    }
  }

  private final Dialect.Store store;
  private final String tables;
  private final String columns;

  TableRegistry(Dialect.Store store) {
    this.store = store;
    this.tables = store.bookkeeping("tables");
    this.columns = store.bookkeeping("columns");
  }

  /** What a write throws when its table has been set up anew since it was prepared. */
  public static SinkException stale() {
    return new SinkException(
        SinkException.Kind.PASSING, "A target table is being set up anew.", null);
  }

  Optional<Entry> find(Sql sql, TableName source) {
    return sql.first(
        "select id, revision, floor, swept_at, created, left_out, key_columns, former_key, keyed_at, absent, recalled, copied_at, tampered from "
            + tables
            + " where consumer = ? and source_table = ?",
        row ->
            new Entry(
                row.getInt(1),
                row.getInt(2),
                source,
                Position.fromBytes(row.getBytes(3)),
                Position.fromBytes(row.getBytes(4)),
                row.getBoolean(5),
                new Gaps(
                    split(row.getString(6)),
                    split(row.getString(10)),
                    split(row.getString(11)),
                    Position.fromBytes(row.getBytes(12)),
                    row.getBoolean(13)),
                split(row.getString(7)),
                split(row.getString(8)),
                Position.fromBytes(row.getBytes(9))),
        store.consumerId(),
        source.toString());
  }

  /** Returns the entry as it is now, and fails if the table has been set up anew since. */
  Entry current(Sql sql, Entry entry) {
    return find(sql, entry.source())
        .filter(entry::isSameRevision)
        .orElseThrow(TableRegistry::stale);
  }

  /** Returns the consumer's source tables, each with the name of the table that mirrors it. */
  Map<TableName, TableName> targets(Sql sql) {
    return sql
        .query(
            "select source_table, target_table from " + tables + " where consumer = ?",
            row -> Map.entry(TableName.parse(row.getString(1)), TableName.parse(row.getString(2))),
            store.consumerId())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Returns the tables that any consumer mirrors into. */
  Set<TableName> allTargets(Sql sql) {
    return Set.copyOf(
        sql.query("select target_table from " + tables, row -> TableName.parse(row.getString(1))));
  }

  /** Returns the consumer's entries whose gaps are open. */
  List<Entry> withGaps(Sql sql) {
    return sql
        .query(
            "select source_table from "
                + tables
                + " where consumer = ? and (tampered or left_out <> '' or absent <> '')",
            row -> TableName.parse(row.getString(1)),
            store.consumerId())
        .stream()
        .flatMap(source -> find(sql, source).stream())
        .toList();
  }

  void noteTampering(Sql sql, TableName target) {
    sql.update(
        "update " + tables + " set tampered = true where target_table = ?", target.toString());
  }

  /** Notes the mirrored columns that backfilled rows lack, unless a later backfill has been. */
  void noteLacked(Sql sql, Entry entry, List<String> lacked, Position snapshot) {
    Gaps gaps = entry.gaps().afterCopy(lacked, snapshot);
    byte[] bytes = snapshot.toBytes();
    sql.update(
        "update "
            + tables
            + " set absent = ?, recalled = ?, copied_at = ? where id = ? and copied_at < ?",
        join(gaps.absent()),
        join(gaps.recalled()),
        bytes,
        entry.id(),
        bytes);
  }

  /**
   * Returns the entry if it is for this target, and refuses a target that mirrors something else.
   */
  Optional<Entry> claim(Sql sql, TableName source, TableName target) {
    return sql.first(
            "select t.id, t.consumer, c.name, t.source_table from "
                + tables
                + " t join "
                + store.bookkeeping("consumers")
                + " c on c.id = t.consumer where t.target_table = ?",
            row -> {
              if (row.getInt(2) != store.consumerId()
                  || !row.getString(4).equals(source.toString())) {
                throw SinkException.blocking(
                    "The target table "
                        + target
                        + " already mirrors "
                        + row.getString(4)
                        + " for the pipeline "
                        + row.getString(3)
                        + ", and two mirrors would delete each other's rows.\nWrite "
                        + source
                        + " to another table, with tables.\""
                        + source
                        + "\".target or JdbcSink.table(). Or, if that mirror has ended, run: DELETE FROM "
                        + tables
                        + " WHERE id = "
                        + row.getInt(1)
                        + ";");
              }
              return true;
            },
            target.toString())
        .flatMap(unused -> find(sql, source));
  }

  /** Starts the source table's bookkeeping afresh. */
  Entry register(
      Sql sql,
      TableName source,
      TableName target,
      boolean created,
      Gaps gaps,
      List<String> key,
      List<String> formerKey,
      Position keyedAt) {
    find(sql, source)
        .ifPresent(
            old -> {
              // A writer that is under way must not leave marks behind for the old id.
              store.lockAll(sql);
              for (String table : List.of("row_marks", "columns", "staged")) {
                sql.update(
                    "delete from " + store.bookkeeping(table) + " where table_id = ?", old.id());
              }
              sql.update("delete from " + tables + " where id = ?", old.id());
            });
    sql.update(
        "insert into "
            + tables
            + " (consumer, source_table, target_table, floor, swept_at, revision, created, left_out, key_columns, former_key, keyed_at, absent, recalled, copied_at, tampered) values (?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?, ?, false)",
        store.consumerId(),
        source.toString(),
        target.toString(),
        Position.START.toBytes(),
        Position.START.toBytes(),
        created,
        join(gaps.leftOut().stream().filter(column -> !key.contains(column)).toList()),
        join(key),
        join(formerKey),
        keyedAt.toBytes(),
        join(gaps.absent()),
        join(gaps.recalled()),
        gaps.copiedAt().toBytes());
    return find(sql, source).orElseThrow();
  }

  /** Waits for the writers under way, and has later ones prepare the table again. */
  Entry revise(Sql sql, Entry entry) {
    store.lockAll(sql);
    sql.update("update " + tables + " set revision = revision + 1 where id = ?", entry.id());
    return find(sql, entry.source()).orElseThrow();
  }

  void forgetFormerKey(Sql sql, Entry entry) {
    sql.update("update " + tables + " set former_key = '' where id = ?", entry.id());
  }

  /** Raises the floor and forgets what lies below it; returns whether it was lower. */
  boolean raiseFloor(Sql sql, Entry entry, Position floor) {
    byte[] bytes = floor.toBytes();
    if (sql.update(
            "update " + tables + " set floor = ? where id = ? and floor < ?",
            bytes,
            entry.id(),
            bytes)
        == 0) {
      return false;
    }
    sql.update(
        "delete from "
            + store.bookkeeping("row_marks")
            + " where table_id = ? and deleted_at < ? and row_version < ?",
        entry.id(),
        bytes,
        bytes);
    return true;
  }

  void noteSweep(Sql sql, Entry entry, Position snapshot) {
    byte[] bytes = snapshot.toBytes();
    if (sql.update(
            "update " + tables + " set swept_at = ? where id = ? and swept_at < ?",
            bytes,
            entry.id(),
            bytes)
        > 0) {
      sql.update(
          "update " + columns + " set state = ? where table_id = ? and state = ?",
          ColumnHistory.State.SWEPT.name(),
          entry.id(),
          ColumnHistory.State.STAND_IN.name());
    }
  }

  /** Notes the types of backfilled rows, by column. */
  void noteCopy(Sql sql, Entry entry, Map<String, String> types) {
    new TreeMap<>(types)
        .forEach(
            (column, type) ->
                sql.update(
                    "update "
                        + columns
                        + " set copied = ? where table_id = ? and name = ? and copied <> ?",
                    type,
                    entry.id(),
                    column,
                    type));
  }

  /** Returns the histories of the columns that have been mirrored, by name. */
  Map<String, ColumnHistory> histories(Sql sql, Entry entry) {
    return sql
        .query(
            "select name, types, retired, state, copied from " + columns + " where table_id = ?",
            row ->
                Map.entry(
                    row.getString(1),
                    new ColumnHistory(
                        split(row.getString(2)),
                        split(row.getString(3)),
                        ColumnHistory.State.valueOf(row.getString(4)),
                        row.getString(5))),
            entry.id())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  void save(Sql sql, Entry entry, String column, ColumnHistory history) {
    sql.update("delete from " + columns + " where table_id = ? and name = ?", entry.id(), column);
    sql.update(
        "insert into " + columns + " values (?, ?, ?, ?, ?, ?)",
        entry.id(),
        column,
        join(history.types()),
        join(history.retired()),
        history.state().name(),
        history.copied());
  }

  private static String join(List<String> items) {
    return items.stream().map(item -> URLEncoder.encode(item, UTF_8)).collect(joining(" "));
  }

  private static List<String> split(String text) {
    return text.isEmpty()
        ? List.of()
        : Stream.of(text.split(" ")).map(item -> URLDecoder.decode(item, UTF_8)).toList();
  }
}
