package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.servers.LocalDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A workload's statements on the source. Each checks how many rows it changed. */
final class Writes implements AutoCloseable {
  private final Connection connection;
  private final List<String> tables;
  private final List<String> inserts;
  private final String wholeRow;
  private final @Nullable Consumer<String> trace;
  private final BitSet changedRows = new BitSet();
  private long transaction;

  /** Gives {@code trace} a line for each change, which {@link Event} reads. */
  Writes(LocalDatabase source, Workload workload, @Nullable Consumer<String> trace)
      throws SQLException {
    this.trace = trace;
    tables = workload.tables();
    inserts = tables.stream().map(workload.shape()::insert).toList();
    wholeRow = workload.shape().each(Writes::text);
    connection = source.connect();
    try (Statement statement = connection.createStatement()) {
      // The backlog is on disk before any clock starts, so writing it need not wait for the disk.
      statement.execute("SET synchronous_commit = off; SET enable_seqscan = off");
    }
    connection.setAutoCommit(false);
  }

  private static String text(Shape.Column column) {
    return column.type() == Shape.Type.TIMESTAMPTZ
        ? "to_char(%s AT TIME ZONE 'UTC', 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')"
            .formatted(column.name())
        : column.name() + "::text";
  }

  void insert(int table, long first, int rows) throws SQLException {
    write('c', table, inserts.get(table), rows, first, first + rows - 1);
    LongStream.range(first, first + rows).forEach(id -> note(table, id));
  }

  void update(LongStream ids) throws SQLException {
    change('u', "UPDATE orders SET status = 'paid', paid = NOT paid, total = total + 4.95", ids);
  }

  void delete(LongStream ids) throws SQLException {
    change('d', "DELETE FROM orders", ids);
  }

  void commit() throws SQLException {
    connection.commit();
    transaction++;
  }

  /** Returns how many different rows have changed since the first commit. */
  int changedRows() {
    return changedRows.cardinality();
  }

  private void change(char op, String start, LongStream ids) throws SQLException {
    long[] chosen = ids.toArray();
    if (chosen.length == 1) {
      write(op, 0, start + " WHERE id = ?", 1, chosen[0]);
    } else {
      write(op, 0, start + " WHERE id = ANY (?)", chosen.length, (Object) chosen);
    }
    LongStream.of(chosen).forEach(id -> note(0, id));
  }

  private void note(int table, long id) {
    if (transaction > 0) {
      changedRows.set(Math.toIntExact((id - Load.FIRST_ID) * tables.size() + table));
    }
  }

  private void write(char op, int table, String sql, int rows, Object... values)
      throws SQLException {
    String returning = " RETURNING concat_ws(chr(9), " + (op == 'd' ? "id" : wholeRow) + ")";
    try (PreparedStatement statement =
        connection.prepareStatement(trace == null ? sql : sql + returning)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      int changed = 0;
      if (trace == null) {
        changed = statement.executeUpdate();
      } else {
        try (ResultSet result = statement.executeQuery()) {
          for (; result.next(); changed++) {
            trace.accept(
                op + "\t" + tables.get(table) + "\t" + transaction + "\t" + result.getString(1));
          }
        }
      }
      if (changed != rows) {
        throw new IllegalStateException(
            "%s rows changed instead of %s by: %s".formatted(changed, rows, sql));
      }
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
