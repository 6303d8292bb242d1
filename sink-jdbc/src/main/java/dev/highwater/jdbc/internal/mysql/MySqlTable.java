package dev.highwater.jdbc.internal.mysql;

import static java.util.stream.Collectors.joining;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.jdbc.internal.OwnColumns;
import dev.highwater.jdbc.internal.RowMark;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.StoredRows;
import dev.highwater.jdbc.internal.TargetTable;
import dev.highwater.jdbc.internal.UnfitRowException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The guarded statements on one table. MySQL's upsert acts on whichever unique key it meets, so
 * rows are locked and their versions compared first, and new rows get a plain INSERT.
 */
final class MySqlTable implements TargetTable {
  /** A write, and the row that it meets. */
  private record Match(Write write, KeyedRows.Bound key, KeyedRows.@Nullable Stored stored) {
    /** Whether there is a row, and it is older; with {@code tie}, or as old. */
    boolean replaces(boolean tie) {
      return stored != null
          && (write.version().isAfter(stored.version())
              || (tie && write.version().equals(stored.version())));
    }
  }

  private final KeyedRows rows;
  private final List<MySqlSlot> mirrored;
  private final List<MySqlSlot> written;
  private final List<Integer> columns;
  private final MySqlMarks marks;
  private final Parents parents;
  private final boolean softDeletes;
  private final String names;
  private final String insert;
  private final String orReplace;

  MySqlTable(
      KeyedRows rows,
      List<MySqlSlot> mirrored,
      MySqlMarks marks,
      Parents parents,
      boolean softDeletes) {
    this.rows = rows;
    this.mirrored = mirrored;
    this.written = mirrored.stream().filter(slot -> !slot.column().isGenerated()).toList();
    this.columns = written.stream().map(MySqlSlot::field).toList();
    this.marks = marks;
    this.parents = parents;
    this.softDeletes = softDeletes;
    List<String> quoted =
        Stream.concat(written.stream().map(MySqlSlot::quoted), Stream.of(OwnColumns.VERSION))
            .toList();
    names = String.join(", ", quoted);
    insert = "insert into " + rows.table() + " (" + names + ")";
    // The key is set too. If another unique key leads to another row, that makes a duplicate of
    // the row that is known to be there, and so fails.
    orReplace =
        " on duplicate key update "
            + quoted.stream().map(name -> name + " = values(" + name + ")").collect(joining(", "))
            + (rows.hasDeletedFlag() ? ", _hw_deleted = false" : "");
  }

  @Override
  public List<Integer> columns() {
    return columns;
  }

  @Override
  public boolean softDeletes() {
    return softDeletes;
  }

  @Override
  public Guards guards(Sql sql, Collection<Key> keys) {
    return marks.guards(sql, keys);
  }

  @Override
  public void mark(Sql sql, Map<Key, RowMark> changed) {
    marks.store(sql, changed);
  }

  @Override
  public Map<Key, Position> versions(Sql sql, List<Key> keys) {
    Map<Key, Position> versions = new HashMap<>();
    for (Match match : match(sql, Write.ofKeys(keys))) {
      KeyedRows.Stored stored = match.stored();
      if (stored != null && !stored.deleted()) {
        versions.put(match.write().key(), stored.version());
      }
    }
    return versions;
  }

  private List<Match> match(Sql sql, List<Write> writes) {
    List<KeyedRows.Bound> keys = writes.stream().map(write -> rows.bind(write.key())).toList();
    if (keys.stream().map(KeyedRows.Bound::identity).distinct().count() < keys.size()) {
      throw new UnfitRowException("Two changes name one row.");
    }
    Map<List<String>, KeyedRows.Stored> stored = rows.lock(sql, keys);
    return IntStream.range(0, writes.size())
        .mapToObj(i -> new Match(writes.get(i), keys.get(i), stored.get(keys.get(i).identity())))
        .toList();
  }

  @Override
  public int upsert(Sql sql, List<Write> writes) {
    if (writes.isEmpty()) {
      sql.execute("select " + names + " from " + rows.indexedTable() + " where false");
    }
    List<List<@Nullable Object>> fresh = new ArrayList<>();
    List<List<@Nullable Object>> newer = new ArrayList<>();
    for (Match match : match(sql, writes)) {
      if (match.stored() == null) {
        fresh.add(wholeRow(match.write()));
      } else if (match.replaces(match.write().version().ordinal() == 0)) {
        newer.add(wholeRow(match.write()));
      }
    }
    Packets.insert(sql, insert, newer, orReplace);
    Packets.insert(sql, insert, fresh, "");
    return fresh.size() + newer.size();
  }

  private List<@Nullable Object> wholeRow(Write write) {
    List<@Nullable Object> parameters = MySqlSlot.parameters(written, write);
    parameters.add(write.version().toBytes());
    return parameters;
  }

  @Override
  public int insertUnlessTaken(Sql sql, List<Write> writes) {
    Packets.insert(
        sql,
        insert,
        writes.stream().map(this::wholeRow).toList(),
        " on duplicate key update _hw_version = _hw_version");
    return writes.size();
  }

  @Override
  public int update(Sql sql, List<Integer> fields, List<Write> writes) {
    List<MySqlSlot> slots =
        written.stream()
            .filter(slot -> fields.contains(slot.field()) && !rows.isKey(slot))
            .toList();
    return set(
        sql, slots, "", match(sql, writes).stream().filter(match -> match.replaces(true)).toList());
  }

  @Override
  public int delete(Sql sql, List<Write> writes) {
    if (writes.isEmpty()) {
      sql.execute(
          (softDeletes
                  ? "update " + rows.table() + " set _hw_deleted = true"
                  : "delete from " + rows.table())
              + " where false");
    }
    List<Match> due = match(sql, writes).stream().filter(match -> match.replaces(false)).toList();
    if (softDeletes) {
      return set(sql, List.of(), "_hw_deleted = true, ", due);
    }
    for (List<Match> run : Packets.split(due, match -> match.key().parameters())) {
      sql.update(
          "delete "
              + rows.table()
              + " from "
              + rows.indexedTable()
              + " where "
              + rows.isAnyOf(run.size()),
          keysOf(run).toArray());
    }
    return due.size();
  }

  /** Sets the version and these columns, each by a CASE over the keys. */
  private int set(Sql sql, List<MySqlSlot> slots, String constants, List<Match> due) {
    String kept =
        written.stream()
            .filter(slot -> slot.column().updatesItself() && !slots.contains(slot))
            .map(slot -> slot.quoted() + " = " + slot.quoted() + ", ")
            .collect(joining());
    List<String> assigned =
        Stream.concat(slots.stream().map(MySqlSlot::quoted), Stream.of(OwnColumns.VERSION))
            .toList();
    List<Match> together = new ArrayList<>();
    for (Match match : due) {
      List<@Nullable Object> values = MySqlSlot.parameters(slots, match.write());
      // A CASE may print a document and read it again.
      if (values.stream().anyMatch(ExactJson.class::isInstance)) {
        setAlone(sql, constants + kept, assigned, values, match);
      } else {
        together.add(match);
      }
    }
    for (List<Match> run : Packets.split(together, match -> cases(slots, List.of(match)))) {
      String choice = " = case" + (" when " + rows.isOne() + " then ?").repeat(run.size()) + " end";
      sql.update(
          "update "
              + rows.indexedTable()
              + " set "
              + constants
              + kept
              + assigned.stream().map(name -> name + choice).collect(joining(", "))
              + " where "
              + rows.isAnyOf(run.size()),
          Packets.concat(cases(slots, run), keysOf(run)));
    }
    return due.size();
  }

  private void setAlone(
      Sql sql,
      String constants,
      List<String> assigned,
      List<@Nullable Object> values,
      Match match) {
    values.add(match.write().version().toBytes());
    sql.update(
        IntStream.range(0, assigned.size())
            .mapToObj(i -> assigned.get(i) + " = " + Packets.place(values.get(i)))
            .collect(
                joining(
                    ", ",
                    "update " + rows.indexedTable() + " set " + constants,
                    " where " + rows.isAnyOf(1))),
        Packets.toBind(Stream.concat(values.stream(), match.key().parameters().stream())));
  }

  /** Returns the parameters of the CASEs, column by column. */
  private static List<@Nullable Object> cases(List<MySqlSlot> slots, List<Match> run) {
    List<@Nullable Object> parameters = new ArrayList<>();
    for (MySqlSlot slot : slots) {
      for (Match match : run) {
        parameters.addAll(match.key().parameters());
        parameters.addAll(MySqlSlot.parameters(List.of(slot), match.write()));
      }
    }
    for (Match match : run) {
      parameters.addAll(match.key().parameters());
      parameters.add(match.write().version().toBytes());
    }
    return parameters;
  }

  private static List<Object> keysOf(List<Match> run) {
    return run.stream().flatMap(match -> match.key().parameters().stream()).toList();
  }

  @Override
  public Map<Integer, String> orphans(Sql sql, List<Write> writes) {
    return parents.orphans(sql, written, writes);
  }

  @Override
  public void disown(Sql sql, List<Key> keys) {
    List<Match> present =
        match(sql, Write.ofKeys(keys)).stream().filter(match -> match.stored() != null).toList();
    set(sql, List.of(), "", present);
  }

  @Override
  public StoredRows stored(Sql sql) {
    return new MySqlStoredRows(sql, rows, mirrored);
  }
}
