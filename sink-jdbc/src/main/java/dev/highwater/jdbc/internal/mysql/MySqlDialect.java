package dev.highwater.jdbc.internal.mysql;

import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetProbe;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL 5.7 or later, or MariaDB, as a target. */
public final class MySqlDialect implements Dialect {
  /** MySQL has no settings that end with the transaction, so the session's are kept aside. */
  private static final String SAVE =
      "set @hw_mode = @@sql_mode, @hw_zone = @@time_zone, @hw_idle = @@wait_timeout, @hw_ddl = @@lock_wait_timeout";

  private static final String RESTORE =
      "set sql_mode = @hw_mode, time_zone = @hw_zone, lock_wait_timeout = @hw_ddl, wait_timeout = ";

  /**
   * Nothing is cut or clamped, while zero dates and a zero id stay what they are. The driver
   * escapes values for the mode that the session had. A frozen process must give up its locks, and
   * DDL must not queue readers for long.
   */
  private static final String OURS =
      """
      set sql_mode = concat('STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',
          if(find_in_set('NO_BACKSLASH_ESCAPES', @hw_mode), ',NO_BACKSLASH_ESCAPES', '')),
        time_zone = '+00:00', wait_timeout = 60, lock_wait_timeout = 5""";

  /** Besides the obvious, those that commit by themselves. */
  private static final Pattern ENDING =
      Pattern.compile(
          "(?i)\\s*+(?:commit|rollback(?!\\s+(?:work\\s+)?to)|begin(?!\\s+not\\s+atomic)|start\\s+transaction|xa"
              + "|(?:create|drop)(?!\\s+(?:or\\s+replace\\s+)?temporary)|alter|rename|truncate|grant|revoke"
              + "|lock\\s+tables?|analyze\\s+table|optimize|repair|flush|set\\s+[^=]*autocommit)\\b");

  private final String consumer;
  private final MirrorOptions options;

  public MySqlDialect(String consumer, MirrorOptions options) {
    this.consumer = consumer;
    this.options = options;
  }

  @Override
  public SinkException explain(SQLException failure) {
    return MySqlFailures.explain(failure);
  }

  @Override
  public boolean mayBlameRows(SQLException failure) {
    return MySqlFailures.mayBlameRows(failure);
  }

  @Override
  public Optional<String> adviceOn(SQLException failure) {
    return MySqlFailures.adviceOn(failure);
  }

  /** A session keeps the privileges on its database that it began with. */
  @Override
  public boolean spoilsSession(SQLException failure) {
    return MySqlFailures.lacksPrivilege(failure);
  }

  @Override
  public void begin(Sql sql) {
    sql.execute(SAVE);
    sql.onClose(RESTORE + "@hw_idle");
    sql.execute(OURS);
    start(sql);
  }

  /** READ COMMITTED sees what committed while a lock was awaited, and locks no gaps. */
  private static void start(Sql sql) {
    sql.execute("set transaction isolation level read committed");
    sql.execute("start transaction");
  }

  @Override
  public void beforeRows(Sql sql) {
    // Handlers may have run in this transaction, under the session's own settings.
    sql.execute(OURS);
  }

  @Override
  public void beforeHandlers(Sql sql) {
    sql.execute(RESTORE + "600");
  }

  @Override
  public Pattern endingStatements() {
    return ENDING;
  }

  @Override
  public void checkSize(Sql sql, String statement, @Nullable Object[] parameters) {
    Packets.check(sql, statement, parameters);
  }

  @Override
  public void define(Sql sql, List<String> statements) {
    for (String statement : statements) {
      sql.execute("commit");
      sql.execute(statement);
    }
    sql.execute("commit");
    start(sql);
  }

  @Override
  public Store register(Sql sql) {
    return MySqlBookkeeping.register(sql, Server.of(sql), consumer, options);
  }

  @Override
  public TargetProbe probe() {
    return new MySqlProbe(consumer, options);
  }
}
