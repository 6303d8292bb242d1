package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.servers.LocalDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Writes to the table that the benchmarks mirror. Each write checks how many rows it changed. */
final class Orders implements AutoCloseable {
  static final String COLUMNS = Shape.NARROW.each(Shape.Column::name);
  static final String DEFINITION = Shape.NARROW.definition("orders");

  private static final String INSERT = Shape.NARROW.insert("orders");

  /** Multiplying by a prime above the modulus reaches each id once, in a scattered order. */
  static final long PRIME = 2_654_435_761L;

  private final Connection connection;

  Orders(LocalDatabase source) throws SQLException {
    connection = source.connect();
    connection.setAutoCommit(false);
  }

  /** Adds rows in key order, and leaves the table vacuumed and on disk. */
  static void fill(LocalDatabase source, long first, int rows) throws SQLException {
    try (Orders orders = new Orders(source)) {
      orders.insert(first, rows);
      orders.commit();
    }
    source.execute("VACUUM ANALYZE orders", "CHECKPOINT");
  }

  /** Inserts the rows with ids from {@code first}. */
  void insert(long first, int rows) throws SQLException {
    write(connection, INSERT, rows, first, first + rows - 1);
  }

  void commit() throws SQLException {
    connection.commit();
  }

  static void write(Connection connection, String sql, int rows, long... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setLong(i + 1, values[i]);
      }
      int changed = statement.executeUpdate();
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
