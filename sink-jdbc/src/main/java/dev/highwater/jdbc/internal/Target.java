package dev.highwater.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Function;
import javax.sql.DataSource;

/** A database that has answered, with the dialect of its product. */
record Target(ConnectionSource source, DataSource connections, Dialect dialect)
    implements AutoCloseable {
  /** {@code dialects} takes a product's name or a URL's scheme. */
  static Target reach(ConnectionSource source, Function<String, Dialect> dialects) {
    try {
      DataSource connections = source.open();
      try (Connection connection = connections.getConnection()) {
        String product = connection.getMetaData().getDatabaseProductName();
        return new Target(source, connections, dialects.apply(product));
      } catch (SQLException | RuntimeException e) {
        source.close(connections);
        throw e;
      }
    } catch (SQLException e) {
      // A DataSource names no product. The failures to connect have the same codes everywhere.
      String presumed =
          source instanceof ConnectionSource.Pooled pool ? pool.url().scheme() : "postgresql";
      throw dialects.apply(presumed).explain(e);
    }
  }

  Sql begin() {
    return Sql.begin(connections, dialect);
  }

  @Override
  public void close() {
    source.close(connections);
  }
}
