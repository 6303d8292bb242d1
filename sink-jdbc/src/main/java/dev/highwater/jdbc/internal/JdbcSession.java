package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;

/** A consumer's connections, and the tables that it has prepared. */
public final class JdbcSession implements SinkSession {
  private final ConnectionSource connections;
  private final DataSource dataSource;
  private final Dialect dialect;
  private final Dialect.Store store;
  private final Mirror mirror;

  private JdbcSession(
      ConnectionSource connections, DataSource dataSource, Dialect dialect, MirrorOptions options) {
    this.connections = connections;
    this.dataSource = dataSource;
    this.dialect = dialect;
    try (Sql sql = Sql.begin(dataSource, dialect)) {
      store = dialect.register(sql);
      sql.commit();
    }
    mirror = new Mirror(dialect, store, options);
  }

  /** {@code dialects} takes a product's name or a URL's scheme. */
  public static SinkSession open(
      ConnectionSource connections, Function<String, Dialect> dialects, MirrorOptions options) {
    // Until a connection tells better. The failures to connect have the same codes everywhere.
    Dialect presumed =
        dialects.apply(
            connections instanceof ConnectionSource.Pooled pool
                ? pool.url().scheme()
                : "postgresql");
    DataSource dataSource;
    try {
      dataSource = connections.open();
    } catch (SQLException e) {
      throw presumed.explain(e);
    }
    try {
      return new JdbcSession(
          connections, dataSource, dialects.apply(product(dataSource, presumed)), options);
    } catch (RuntimeException e) {
      connections.close(dataSource);
      throw e;
    }
  }

  private static String product(DataSource dataSource, Dialect presumed) {
    try (Connection connection = dataSource.getConnection()) {
      return connection.getMetaData().getDatabaseProductName();
    } catch (SQLException e) {
      throw presumed.explain(e);
    }
  }

  @Override
  public String targetId() {
    return store.targetId();
  }

  @Override
  public String prepare(TableSchema schema) {
    return mirror.prepare(this::connect, schema);
  }

  @Override
  public Set<TableName> droppedTables() {
    try (Sql sql = connect()) {
      return mirror.droppedTables(sql);
    }
  }

  @Override
  public Optional<KnownTable> describe(TableName source) {
    try (Sql sql = connect()) {
      return new ExistingTables(store.catalog()).describe(sql, source);
    }
  }

  @Override
  public Optional<MirroredTable> mirrored(TableSchema source) {
    return JdbcMirroredTable.open(this::connect, dialect, store, source);
  }

  @Override
  public boolean holdsRows(TableName source) {
    try (Sql sql = connect()) {
      dialect.beforeRows(sql);
      TableName target = store.catalog().targetOf(source);
      return store.catalog().read(sql, target).isPresent()
          && sql.first("select 1 from " + store.ddl().quote(target) + " limit 1", row -> true)
              .isPresent();
    }
  }

  @Override
  public SinkTransaction begin() {
    return new JdbcTransaction(this::connect, dialect, store, mirror);
  }

  private Sql connect() {
    return Sql.begin(dataSource, dialect);
  }

  @Override
  public void close() {
    connections.close(dataSource);
  }
}
