package dev.highwater.capture.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.spi.Projection;
import dev.highwater.capture.spi.TableReader.Chunk;
import dev.highwater.capture.spi.TableReader.Rest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/**
 * One table's rows under one snapshot. With an index on the key, each chunk is a query of its own.
 * Without, one query stays open from chunk to chunk, so that the table is read only once.
 *
 * <p>A cursor is the table's storage and key order, and then PostgreSQL's text of the last key.
 */
final class TableScan {
  private static final int FIRST_ROWS = 256;
  private static final int MOST_ROWS = 8192;
  private static final long MOST_BYTES = 8 << 20;

  private final Sql sql;
  private final Table table;
  private final TableSchema schema;
  private final int width;
  private final @Nullable KeyIndex key;
  private final long snapshot;
  private final long estimate;
  private final String filter;
  private @Nullable CopyOut open;
  private int limit = FIRST_ROWS;
  private long count;
  private @Nullable String[] lastTexts = new String[0];
  private Key lastKey = Key.NONE;

  TableScan(Sql sql, Table table, long snapshot, long estimate) {
    this(sql, table, snapshot, estimate, "true");
  }

  /** Reads only the rows that meet {@code filter}, a condition on the alias {@code t}. */
  TableScan(Sql sql, Table table, long snapshot, long estimate, String filter) {
    this.filter = filter;
    this.sql = sql;
    this.table = table;
    this.schema = table.projection().schema();
    this.width = table.published().size();
    this.key = table.key().orElse(null);
    this.snapshot = snapshot;
    this.estimate = estimate;
  }

  Table table() {
    return table;
  }

  /** Whether a query is open, which leaves the connection to no other. */
  boolean isOpen() {
    return open != null;
  }

  boolean canGoOn(List<String> cursor) {
    return cursor.isEmpty() || (key != null && cursor.get(0).equals(layout()));
  }

  private String layout() {
    return table.oid() + "/" + table.fileNode() + "/" + (key == null ? "" : key.order());
  }

  Chunk next(List<String> after, int most) {
    boolean indexed = key != null && key.indexed();
    int wanted = Math.min(most, limit);
    CopyOut copy =
        open != null ? open : sql.startCopy(query(after) + (indexed ? " LIMIT " + wanted : ""));
    open = null;
    List<Row> rows = new ArrayList<>();
    long bytes = 0;
    boolean ended = false;
    while (!ended && rows.size() < wanted && bytes < MOST_BYTES) {
      byte[] line = sql.nextLine(copy);
      ended = line == null;
      if (line != null) {
        bytes += CopyText.weight(line, width);
        rows.add(row(line, indexed));
      }
    }
    // Rows past the budget are read again with the next chunk, so aim at half of it.
    while (indexed && copy.isActive()) {
      sql.nextLine(copy);
    }
    limit =
        (int)
            Math.max(
                1,
                Math.min(
                    MOST_BYTES / 2 * rows.size() / Math.max(1, bytes),
                    Math.min(4L * limit, MOST_ROWS)));
    if (ended) {
      return new Chunk(rows, List.of(), Rest.NONE, estimate);
    }
    open = indexed ? null : copy;
    List<String> cursor = new ArrayList<>(List.of(layout()));
    table
        .keyColumns()
        .forEach(column -> cursor.add(requireNonNull(lastTexts[schema.indexOf(column)])));
    return new Chunk(rows, cursor, indexed ? Rest.MORE : Rest.MORE_OF_THIS_SNAPSHOT, estimate);
  }

  /** Reads all rows in one query. */
  void all(Consumer<Row> receiver) {
    sql.copy(query(List.of()), line -> receiver.accept(row(line, true)));
  }

  private String query(List<String> after) {
    String all =
        "SELECT %s FROM %s t"
            .formatted(
                table.published().stream()
                    .map(column -> "t." + Sql.identifier(column))
                    .collect(joining(", ")),
                table.rowsInSql());
    return key == null
        ? all
        : all
            + " WHERE "
            + filter
            + " AND "
            + (after.isEmpty() ? "true" : key.after(after.subList(1, after.size())))
            + " ORDER BY "
            + key.order();
  }

  private Row row(byte[] line, boolean indexed) {
    lastTexts = CopyText.parse(line, width);
    @Nullable Object[] values = new Object[schema.fields().size()];
    for (int i = 0; i < width; i++) {
      values[i] = TextForms.value(schema.fields().get(i).type(), lastTexts[i]);
    }
    if (key == null) {
      values[width] = Projection.rowId(snapshot, ++count);
    }
    Row row = new Row(schema, values);
    if (key != null && !indexed) {
      requireOwnKey(row);
    }
    return row;
  }

  /** Nothing in the source need enforce a key that the user chose. */
  private void requireOwnKey(Row row) {
    boolean isNull =
        schema.key().stream().anyMatch(column -> row.value(schema.indexOf(column)) == null);
    if (isNull || row.key().equals(lastKey)) {
      throw new CaptureRefusedException(
          (isNull
                  ? "A row of " + table.name() + " has NULL in its key " + schema.key()
                  : "Two rows of " + table.name() + " have the key " + lastKey)
              + ", so rows would be lost.",
          "Correct the rows, or name other columns in tables.\"" + table.name() + "\".key.");
    }
    lastKey = row.key();
  }
}
