package dev.highwater.jdbc.internal.mysql;

import static java.util.stream.Collectors.joining;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds a table's rows by key. A key names a row only if their values are the same, whatever the
 * column's collation holds equal, so that two source rows never become one.
 */
final class KeyedRows {
  /** What is stored for a key. */
  record Stored(Position version, boolean deleted) {}

  /** A key's values as they are bound, and a form that equal keys share. */
  record Bound(List<Object> parameters, List<String> identity) {}

  private final TableName name;
  private final String index;
  private final String table;
  private final String indexed;
  private final List<MySqlSlot> key;
  private final boolean hasDeletedFlag;

  KeyedRows(TableName table, String index, List<MySqlSlot> key, boolean hasDeletedFlag) {
    this.name = table;
    this.index = index;
    this.table = Server.quote(table);
    // A scan, which a small table invites, would wait for the rows of every other writer.
    this.indexed = this.table + " force index (" + Server.quote(index) + ")";
    this.key = key;
    this.hasDeletedFlag = hasDeletedFlag;
  }

  String table() {
    return table;
  }

  String indexedTable() {
    return indexed;
  }

  List<MySqlSlot> key() {
    return key;
  }

  /** Returns the key's columns as its index sorts them. */
  List<MySqlSlot> indexOrder(Sql sql) {
    return sql
        .query(
            "select column_name from information_schema.statistics where table_schema = ? and table_name = ? and index_name = ? order by seq_in_index",
            row -> row.getString(1),
            name.schema(),
            name.name(),
            index)
        .stream()
        .flatMap(
            column -> key.stream().filter(slot -> slot.column().name().equalsIgnoreCase(column)))
        .toList();
  }

  boolean isKey(MySqlSlot slot) {
    return key.contains(slot);
  }

  boolean hasDeletedFlag() {
    return hasDeletedFlag;
  }

  Bound bind(Key values) {
    List<Object> parameters = new ArrayList<>(key.size());
    List<String> identity = new ArrayList<>(key.size());
    for (int i = 0; i < key.size(); i++) {
      parameters.add(key.get(i).parameter(values.values().get(i)));
      identity.add(key.get(i).identity(parameters.get(i)));
    }
    return new Bound(parameters, identity);
  }

  /** Returns a condition that takes one key's parameters. */
  String isOne() {
    return key.stream().map(slot -> slot.quoted() + " = ?").collect(joining(" and ", "(", ")"));
  }

  /** Returns a condition that takes the parameters of this many keys. */
  String isAnyOf(int count) {
    return key.size() == 1
        ? key.get(0).quoted() + " in " + Packets.list(count)
        : String.join(" or ", Collections.nCopies(count, isOne()));
  }

  /** Locks the rows that there are, and returns them by identity. */
  Map<List<String>, Stored> lock(Sql sql, List<Bound> keys) {
    String select =
        "select _hw_version, "
            + (hasDeletedFlag ? "_hw_deleted" : "false")
            + ", "
            + key.stream().map(MySqlSlot::selected).collect(joining(", "))
            + " from "
            + indexed
            + " where ";
    Map<List<String>, Stored> rows = new HashMap<>();
    for (List<Bound> run : Packets.split(keys, Bound::parameters)) {
      sql.query(
              select + isAnyOf(run.size()) + " for update",
              this::read,
              run.stream().flatMap(bound -> bound.parameters().stream()).toArray())
          .forEach(row -> rows.put(row.getKey(), row.getValue()));
    }
    return rows;
  }

  private Map.Entry<List<String>, Stored> read(ResultSet row) throws SQLException {
    byte[] version = row.getBytes(1);
    Stored stored =
        new Stored(
            version == null ? Position.START : Position.fromBytes(version), row.getBoolean(2));
    List<String> identity = new ArrayList<>(key.size());
    for (int i = 0; i < key.size(); i++) {
      identity.add(key.get(i).storedIdentity(row.getString(3 + i)));
    }
    return Map.entry(identity, stored);
  }
}
