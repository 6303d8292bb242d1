package dev.highwater.jdbc;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.ConnectionSource;
import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.JdbcSession;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.TargetDiagnosis;
import dev.highwater.jdbc.internal.mysql.MySqlDialect;
import dev.highwater.jdbc.internal.postgres.PostgresDialect;
import dev.highwater.spi.JdbcUrl;
import dev.highwater.spi.Sink;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.Verdict;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;

/**
 * Mirrors tables into PostgreSQL, MySQL or MariaDB. Rows, tombstones, parked changes and offsets
 * commit in one transaction. Missing tables are created, existing ones gain the column {@code
 * _hw_version}, and both follow the source's added columns and changed types. Immutable: each
 * setter returns a new sink.
 */
public final class JdbcSink implements Sink {
  private final ConnectionSource connections;
  private final MirrorOptions options;

  private JdbcSink(ConnectionSource connections, MirrorOptions options) {
    this.connections = connections;
    this.options = options;
  }

  /** Borrows connections from a pool of yours, and leaves it open. */
  public static JdbcSink of(DataSource dataSource) {
    return new JdbcSink(new ConnectionSource.Borrowed(dataSource), MirrorOptions.DEFAULT);
  }

  /** Keeps a pool of its own for as long as the pipeline runs. */
  public static JdbcSink at(String url) {
    JdbcUrl target = new JdbcUrl(url);
    if (!List.of("postgresql", "mysql", "mariadb").contains(target.scheme())) {
      throw new IllegalArgumentException(
          target
              + " is not a supported target. Use a jdbc:postgresql://, jdbc:mysql:// or jdbc:mariadb:// URL.");
    }
    return new JdbcSink(new ConnectionSource.Pooled(target, null, null), MirrorOptions.DEFAULT);
  }

  public JdbcSink user(String user) {
    ConnectionSource.Pooled pool = ownPool();
    return new JdbcSink(new ConnectionSource.Pooled(pool.url(), user, pool.password()), options);
  }

  public JdbcSink password(String password) {
    ConnectionSource.Pooled pool = ownPool();
    return new JdbcSink(new ConnectionSource.Pooled(pool.url(), pool.user(), password), options);
  }

  /** Keeps deleted rows, with the column {@code _hw_deleted} set to true. */
  public JdbcSink softDeletes() {
    return new JdbcSink(connections, options.with(MirrorOptions.Flag.SOFT_DELETES));
  }

  /**
   * Never creates or alters a mirrored table. Where that is needed the pipeline stops, reports the
   * DDL, and resumes once a person has run it. Highwater's own bookkeeping is still created.
   */
  public JdbcSink strictSchema() {
    return new JdbcSink(connections, options.with(MirrorOptions.Flag.STRICT_SCHEMA));
  }

  /**
   * Writes NULL for a date that MySQL holds and PostgreSQL cannot, such as {@code 0000-00-00} or
   * {@code 2020-02-00}. Without this, and in a key, such a row is parked.
   */
  public JdbcSink zeroDatesAsNull() {
    return new JdbcSink(connections, options.with(MirrorOptions.Flag.ZERO_DATES_AS_NULL));
  }

  /**
   * Writes {@code replacement}, which may be empty, for each NUL character in text or JSON, since
   * PostgreSQL holds none. Without this, and in a key, such a row is parked.
   */
  public JdbcSink nulReplacement(String replacement) {
    return new JdbcSink(connections, options.withNulReplacement(replacement));
  }

  /**
   * Writes the table {@code source} to {@code target}, which on MySQL is {@code database.table}. By
   * default a table keeps its name, and on MySQL goes into the connection's database.
   */
  public JdbcSink table(String source, String target) {
    return new JdbcSink(
        connections, options.withTarget(TableName.parse(source), TableName.parse(target)));
  }

  @Override
  public SinkSession open(String consumer) {
    return JdbcSession.open(connections, name -> dialect(name, consumer), options, consumer);
  }

  @Override
  public List<Verdict> diagnose(String consumer, List<TableSchema> tables) {
    return TargetDiagnosis.run(
        connections, name -> dialect(name, consumer), options, consumer, tables);
  }

  private Dialect dialect(String product, String consumer) {
    return switch (product.toLowerCase(Locale.ROOT)) {
      case "postgresql" -> new PostgresDialect(consumer, options);
      case "mysql", "mariadb" -> new MySqlDialect(consumer, options);
      default ->
          throw SinkException.blocking(
              "The target is "
                  + product
                  + ", which is not supported. Use a DataSource for PostgreSQL, MySQL or MariaDB.");
    };
  }

  private ConnectionSource.Pooled ownPool() {
    if (connections instanceof ConnectionSource.Pooled pool) {
      return pool;
    }
    throw new IllegalStateException(
        "A DataSource has its own user and password. Set them there, or use JdbcSink.at(url).");
  }

  @Override
  public String toString() {
    return connections.toString();
  }
}
