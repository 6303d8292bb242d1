package dev.highwater.capture.mysql;

import static java.util.stream.Collectors.joining;

import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.spi.Projection;
import dev.highwater.capture.spi.TableReader.Chunk;
import dev.highwater.capture.spi.TableReader.Rest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads one table in chunks of a bounded size. */
final class TableScan {
  private static final int CHUNK_BYTES = 8 << 20;
  private static final int FIRST_ROWS = 500;
  private static final int MOST_ROWS = 10_000;

  private final Sql sql;
  private final Definition definition;
  private final TableSchema schema;
  private final long estimate;
  private final String filter;

  /** The published columns, and behind them any others that the order needs. */
  private final List<Column> selected = new ArrayList<>();

  private final List<Function<byte[], String>> readers;
  private final List<Column> order;
  private int limit = FIRST_ROWS;
  private @Nullable ResultSet open;
  private long count;

  /** Reads only the rows that meet the condition {@code filter}. */
  TableScan(Sql sql, Charsets charsets, Definition definition, long estimate, String filter) {
    this.filter = filter;
    Projection projection = definition.projection();
    List<Column> columns = definition.columns();
    this.sql = sql;
    this.definition = definition;
    this.schema = projection.schema();
    this.estimate = estimate;
    projection.kept().forEach(index -> selected.add(columns.get(index)));
    this.readers = selected.stream().map(each -> SelectedValues.reader(each, charsets)).toList();
    // The table's own key has an index, and is unique by the collation that it sorts by.
    List<String> key = definition.ownKey().isEmpty() ? definition.key() : definition.ownKey();
    this.order =
        key.stream().map(name -> columns.get(Column.names(columns).indexOf(name))).toList();
    order.stream().filter(column -> !selected.contains(column)).forEach(selected::add);
  }

  static long estimate(Sql sql, TableName table) {
    return sql.one(
        "SELECT MAX(table_rows) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
        row -> row.getLong(1),
        table.schema(),
        table.name());
  }

  Definition definition() {
    return definition;
  }

  /**
   * Reads the rows behind a cursor, which holds the order's columns and then their values as SQL.
   * Returns nothing if the cursor is of another order.
   *
   * @param locking whether to wait for commits that are under way, by shared row locks that last
   *     for this one statement
   */
  Optional<Chunk> after(List<String> cursor, int most, boolean locking) {
    if (!cursor.isEmpty() && !cursor.get(0).equals(order.toString())) {
      return Optional.empty();
    }
    int wanted = Math.min(most, limit);
    String query =
        select()
            + (cursor.isEmpty() ? "" : " AND " + above(cursor, 0))
            + order.stream()
                .map(column -> Sql.identifier(column.name()))
                .collect(joining(", ", " ORDER BY ", " LIMIT " + wanted))
            + (locking ? " LOCK IN SHARE MODE" : "");
    return Optional.of(
        sql.call(
            () -> {
              try (ResultSet result = sql.stream(query)) {
                return chunk(result, wanted, cursor);
              }
            }));
  }

  private Chunk chunk(ResultSet result, int wanted, List<String> cursor) throws SQLException {
    List<Row> rows = new ArrayList<>();
    long bytes = 0;
    byte[][] last = new byte[0][];
    while (bytes < CHUNK_BYTES && result.next()) {
      last = cells(result);
      Row row = row(last, "");
      rows.add(row);
      bytes += Handover.bytesOf(row);
    }
    if (rows.isEmpty()) {
      return new Chunk(rows, cursor, Rest.NONE, estimate);
    }
    // The server sends all that was asked for, so ask for about as much as is kept.
    limit = (int) Math.max(1, Math.min(MOST_ROWS, CHUNK_BYTES * 3L / 4 * rows.size() / bytes));
    List<String> next = new ArrayList<>(List.of(order.toString()));
    for (Column column : order) {
      next.add(SelectedValues.literal(column.type(), last[selected.indexOf(column)]));
    }
    boolean ended = rows.size() < wanted && bytes < CHUNK_BYTES;
    return new Chunk(rows, next, ended ? Rest.NONE : Rest.MORE, estimate);
  }

  /** Spelled out, because the server uses no index to compare rows. */
  private String above(List<String> cursor, int part) {
    String column = Sql.identifier(order.get(part).name());
    String value = cursor.get(part + 1);
    return part == order.size() - 1
        ? column + " > " + value
        : "(%s > %s OR (%s = %s AND %s))"
            .formatted(column, value, column, value, above(cursor, part + 1));
  }

  /** Reads on in one query over the whole of an append-only table. */
  Chunk next(long snapshot, int most) {
    ResultSet result = open == null ? sql.stream(select()) : open;
    open = result;
    return sql.call(
        () -> {
          List<Row> rows = new ArrayList<>();
          for (long bytes = 0; bytes < CHUNK_BYTES && rows.size() < Math.min(most, MOST_ROWS); ) {
            if (!result.next()) {
              result.close();
              return new Chunk(rows, List.of(Long.toString(count)), Rest.NONE, estimate);
            }
            Row row = row(cells(result), Projection.rowId(snapshot, ++count));
            rows.add(row);
            bytes += Handover.bytesOf(row);
          }
          return new Chunk(
              rows, List.of(Long.toString(count)), Rest.MORE_OF_THIS_SNAPSHOT, estimate);
        });
  }

  /** Reads all rows in one query. */
  List<Row> all(boolean locking) {
    return sql.call(
        () -> {
          List<Row> rows = new ArrayList<>();
          try (ResultSet result = sql.stream(select() + (locking ? " LOCK IN SHARE MODE" : ""))) {
            while (result.next()) {
              rows.add(row(cells(result), ""));
            }
          }
          return rows;
        });
  }

  private String select() {
    return selected.stream()
        .map(SelectedValues::expression)
        .collect(
            joining(
                ", ",
                "SELECT ",
                " FROM " + Sql.identifier(definition.name()) + " WHERE " + filter));
  }

  private byte[][] cells(ResultSet result) throws SQLException {
    byte[][] cells = new byte[selected.size()][];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = result.getBytes(i + 1);
    }
    return cells;
  }

  private Row row(byte[][] cells, String id) {
    @Nullable Object[] values = new Object[schema.fields().size()];
    for (int i = 0; i < readers.size(); i++) {
      values[i] = cells[i] == null ? null : readers.get(i).apply(cells[i]);
    }
    if (schema.isAppendOnly()) {
      values[readers.size()] = id;
    }
    return new Row(schema, values);
  }
}
