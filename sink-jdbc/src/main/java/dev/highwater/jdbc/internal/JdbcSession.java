package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A consumer's connections, and the tables that it has prepared. */
public final class JdbcSession implements SinkSession {
  private final Target target;
  private final String consumer;
  private final Dialect dialect;
  private final Dialect.Store store;
  private final Mirror mirror;

  private JdbcSession(Target target, MirrorOptions options, String consumer) {
    this.consumer = consumer;
    this.target = target;
    this.dialect = target.dialect();
    try (Sql sql = target.begin()) {
      store = dialect.register(sql);
      sql.commit();
    }
    mirror = new Mirror(dialect, store, options);
  }

  /** {@code dialects} takes a product's name or a URL's scheme. */
  public static SinkSession open(
      ConnectionSource connections,
      Function<String, Dialect> dialects,
      MirrorOptions options,
      String consumer) {
    Target target = Target.reach(connections, dialects);
    try {
      return new JdbcSession(target, options, consumer);
    } catch (RuntimeException e) {
      target.close();
      throw e;
    }
  }

  @Override
  public String targetId() {
    return store.targetId();
  }

  @Override
  public boolean isSuperseded() {
    try (Sql sql = target.begin()) {
      return sql.first(
              "select 1 from "
                  + store.bookkeeping("consumers")
                  + " where (id = ? or name = ?) and target_id <> ?",
              row -> true,
              store.consumerId(),
              consumer,
              store.targetId())
          .isPresent();
    }
  }

  @Override
  public String prepare(TableSchema schema) {
    return mirror.prepare(target::begin, schema);
  }

  @Override
  public Set<TableName> droppedTables() {
    try (Sql sql = target.begin()) {
      return mirror.droppedTables(sql);
    }
  }

  @Override
  public Optional<KnownTable> describe(TableName source) {
    try (Sql sql = target.begin()) {
      return new ExistingTables(store.catalog()).describe(sql, source);
    }
  }

  @Override
  public Optional<MirroredTable> mirrored(TableSchema source) {
    return JdbcMirroredTable.open(target::begin, dialect, store, source);
  }

  @Override
  public boolean holdsRows(TableName source) {
    try (Sql sql = target.begin()) {
      dialect.beforeRows(sql);
      TableName table = store.catalog().targetOf(source);
      return store.catalog().read(sql, table).isPresent()
          && sql.first("select 1 from " + store.ddl().quote(table) + " limit 1", row -> true)
              .isPresent();
    }
  }

  @Override
  public SinkTransaction begin() {
    return new JdbcTransaction(target::begin, dialect, store, mirror);
  }

  @Override
  public void close() {
    target.close();
  }
}
