package dev.highwater.jdbc.internal.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.jdbc.internal.RowMark;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.StoredRows;
import dev.highwater.jdbc.internal.TableRegistry;
import dev.highwater.jdbc.internal.TargetTable;
import dev.highwater.jdbc.internal.UnfitRowException;
import dev.highwater.jdbc.internal.postgres.TableLayout.Slot;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The guarded statements on one table, each over {@link Unnest} arrays. */
final class PostgresTable implements TargetTable {
  /** A backfilled row's ordinal, the last 8 bytes of its version, is 0. */
  private static final String NEWER_OR_BACKFILLED =
      "t._hw_version is null or t._hw_version < excluded._hw_version or (t._hw_version = excluded._hw_version"
          + " and substr(excluded._hw_version, 17) = decode('0000000000000000', 'hex'))";

  private final TableLayout layout;
  private final List<Catalog.ForeignKey> foreignKeys;
  private final boolean refersToItself;
  private final boolean softDeletes;
  private final RowMarks marks;
  private final String table;
  private final List<Slot> written;
  private final List<Integer> columns;
  private final Unnest keys;
  private final Unnest wholeRows;
  private final String insert;
  private final String upsert;
  private final NewRows newRows;

  PostgresTable(
      TableRegistry.Entry entry,
      TableLayout layout,
      List<Catalog.ForeignKey> foreignKeys,
      boolean refersToItself,
      boolean softDeletes) {
    this.layout = layout;
    this.foreignKeys = foreignKeys;
    this.refersToItself = refersToItself;
    this.softDeletes = softDeletes;
    marks = new RowMarks(entry);
    table = Names.quote(layout.target());
    written = layout.written();
    columns = written.stream().map(Slot::field).toList();
    keys = new Unnest(layout, List.of());
    wholeRows = new Unnest(layout, written);
    insert =
        "insert into "
            + table
            + " as t ("
            + each(written, Slot::quoted)
            + "_hw_version) overriding system value"
            + " select "
            + each(written, Unnest::value)
            + "u.version from "
            + wholeRows.stream();
    newRows = new NewRows(layout, keys, wholeRows);
    upsert =
        insert
            + " on conflict ("
            + layout.key().stream().map(Slot::quoted).collect(joining(", "))
            + ") do update set "
            + each(
                written.stream().filter(layout::isUpdated).toList(),
                slot -> slot.quoted() + " = excluded." + slot.quoted())
            + (layout.hasDeletedFlag() ? "_hw_deleted = false, " : "")
            + "_hw_version = excluded._hw_version where "
            + NEWER_OR_BACKFILLED;
  }

  /** Returns a list of SQL in which every item is followed by a comma. */
  private static String each(List<Slot> slots, Function<Slot, String> item) {
    return slots.stream().map(slot -> item.apply(slot) + ", ").collect(joining());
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

  RowMarks marks() {
    return marks;
  }

  @Override
  public void mark(Sql sql, Map<Key, RowMark> changed) {
    marks.store(sql, changed);
  }

  @Override
  public Map<Key, Position> versions(Sql sql, List<Key> wanted) {
    return sql
        .query(
            "select u.place, t._hw_version from "
                + keys.relation()
                + " join "
                + table
                + " t on "
                + keys.sameKey()
                + (layout.hasDeletedFlag() ? " where not t._hw_deleted" : ""),
            row -> {
              byte[] version = row.getBytes(2);
              return Map.entry(
                  wanted.get(row.getInt(1) - 1),
                  version == null ? Position.START : Position.fromBytes(version));
            },
            keys.parameters(Write.ofKeys(wanted)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public int upsert(Sql sql, List<Write> rows) {
    checkIdentities(sql, written, rows);
    return sql.update(upsert, wholeRows.parameters(rows));
  }

  /** New rows come last, since they may take a unique value that another row gives up. */
  @Override
  public int upsert(Sql sql, List<Write> rows, BitSet probablyNew) {
    List<Write> fresh = probablyNew.stream().mapToObj(rows::get).toList();
    // Rows that may refer to each other must land in one statement.
    if ((refersToItself && fresh.size() < rows.size()) || !newRows.canCopy(sql, fresh)) {
      return upsert(sql, rows);
    }
    List<Write> others =
        IntStream.range(0, rows.size())
            .filter(i -> !probablyNew.get(i))
            .mapToObj(rows::get)
            .toList();
    int replaced = others.isEmpty() ? 0 : upsert(sql, others);
    return replaced + newRows.copy(sql, fresh).orElseGet(() -> upsert(sql, fresh));
  }

  @Override
  public int insertUnlessTaken(Sql sql, List<Write> rows) {
    return sql.update(insert + " on conflict do nothing", wholeRows.parameters(rows));
  }

  @Override
  public int update(Sql sql, List<Integer> fields, List<Write> rows) {
    List<Slot> slots = fields.stream().map(layout::slot).toList();
    checkIdentities(sql, slots, rows);
    Unnest source = new Unnest(layout, slots);
    return sql.update(
        "update "
            + table
            + " t set "
            + each(
                slots.stream().filter(layout::isUpdated).toList(),
                slot -> slot.quoted() + " = " + Unnest.value(slot))
            + "_hw_version = u.version from "
            + source.relation()
            + " where "
            + source.sameKey()
            + versionIs("<="),
        source.parameters(rows));
  }

  @Override
  public int delete(Sql sql, List<Write> rows) {
    String start =
        softDeletes
            ? "update " + table + " t set _hw_deleted = true, _hw_version = u.version from "
            : "delete from " + table + " t using ";
    return sql.update(
        start + keys.relation() + " where " + keys.sameKey() + versionIs("<"),
        keys.parameters(rows));
  }

  private static String versionIs(String comparison) {
    return " and (t._hw_version is null or t._hw_version " + comparison + " u.version)";
  }

  /** No update can set such a column, so a new value for it must not pass unnoticed. */
  private void checkIdentities(Sql sql, List<Slot> slots, List<Write> rows) {
    for (Slot slot : slots) {
      if (slot.column().alwaysIdentity() && !layout.key().contains(slot)) {
        Unnest source = new Unnest(layout, List.of(slot));
        String differing =
            "select from "
                + source.relation()
                + " join "
                + table
                + " t on "
                + source.sameKey()
                + versionIs("<=")
                + " where t."
                + slot.quoted()
                + " is distinct from "
                + Unnest.value(slot)
                + " limit 1";
        if (sql.first(differing, row -> true, source.parameters(rows)).isPresent()) {
          throw new UnfitRowException(
              layout.target()
                  + "."
                  + slot.column().name()
                  + " is GENERATED ALWAYS, so it cannot take the source's new value. Run: ALTER TABLE "
                  + table
                  + " ALTER COLUMN "
                  + slot.quoted()
                  + " SET GENERATED BY DEFAULT;");
        }
      }
    }
  }

  @Override
  public Map<Integer, String> orphans(Sql sql, List<Write> rows) {
    Map<String, Slot> byName =
        written.stream().collect(Collectors.toMap(slot -> slot.column().name(), slot -> slot));
    Map<Integer, String> causes = new TreeMap<>();
    for (Catalog.ForeignKey key : foreignKeys) {
      if (!byName.keySet().containsAll(key.columns())) {
        continue;
      }
      List<Slot> slots =
          key.columns().stream().map(name -> requireNonNull(byName.get(name))).toList();
      Unnest source = new Unnest(layout, slots);
      String allSet =
          slots.stream().map(slot -> Unnest.value(slot) + " is not null and ").collect(joining());
      String isParent =
          IntStream.range(0, slots.size())
              .mapToObj(
                  i ->
                      "p."
                          + Names.quote(key.parentColumns().get(i))
                          + " = "
                          + Unnest.value(slots.get(i)))
              .collect(joining(" and "));
      String cause = TargetTable.orphanCause(key.name(), key.parent());
      sql.query(
              "select u.place from "
                  + source.relation()
                  + " where "
                  + allSet
                  + "not exists (select from "
                  + Names.quote(key.parent())
                  + " p where "
                  + isParent
                  + ")",
              row -> row.getInt(1) - 1,
              source.parameters(rows))
          .forEach(index -> causes.put(index, cause));
    }
    return causes;
  }

  @Override
  public void disown(Sql sql, List<Key> disowned) {
    sql.update(
        "update "
            + table
            + " t set _hw_version = null from "
            + keys.relation()
            + " where "
            + keys.sameKey(),
        keys.parameters(Write.ofKeys(disowned)));
  }

  @Override
  public StoredRows stored(Sql sql) {
    return new PostgresStoredRows(sql, layout);
  }
}
