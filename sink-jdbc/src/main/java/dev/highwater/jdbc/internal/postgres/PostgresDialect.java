package dev.highwater.jdbc.internal.postgres;

import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetProbe;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** PostgreSQL 12 or later as a target. */
public final class PostgresDialect implements Dialect {
  /**
   * READ COMMITTED lets a statement see what committed while a lock was awaited. A frozen process
   * must give up its locks, and also its waits for them, or each of those would get the lock in
   * turn and sit out a minute of its own.
   */
  private static final String BEGIN =
      """
      set transaction isolation level read committed;
      select set_config('idle_in_transaction_session_timeout', '60s', true),
        set_config('highwater.lock_timeout', current_setting('lock_timeout'), true);
      set local lock_timeout = '30s'""";

  /** Handlers may be slow, and wait for locks as long as their session says. */
  private static final String FOR_HANDLERS =
      """
      select set_config('idle_in_transaction_session_timeout', '10min', true),
        set_config('lock_timeout', current_setting('highwater.lock_timeout'), true)""";

  /**
   * Immediate constraints fail where the row to blame can be found. Row security must fail, not
   * hide rows. A kept plan could scan a table that was once empty, and at the default cost of a
   * page, so would a join of a few hundred keys. The rest makes values read the same on every
   * server and from every JVM.
   */
  static final String FOR_ROWS =
      """
      set constraints all immediate;
      select set_config('row_security', 'off', true),
        set_config('plan_cache_mode', 'force_custom_plan', true),
        set_config('jit', 'off', true),
        set_config('random_page_cost', '1', true),
        set_config('timezone', 'UTC', true),
        set_config('intervalstyle', 'postgres', true),
        set_config('lc_monetary', 'C', true),
        set_config('array_nulls', 'on', true),
        set_config('xmloption', 'content', true)""";

  private static final Pattern ENDING =
      Pattern.compile(
          "(?i)\\s*+(?:commit|end|abort|prepare\\s+transaction|rollback(?!\\s+(?:work\\s+|transaction\\s+)?to))\\b");

  private final String consumer;
  private final MirrorOptions options;

  public PostgresDialect(String consumer, MirrorOptions options) {
    this.consumer = consumer;
    this.options = options;
  }

  @Override
  public SinkException explain(SQLException failure) {
    return PostgresFailures.explain(failure);
  }

  @Override
  public boolean mayBlameRows(SQLException failure) {
    return PostgresFailures.mayBlameRows(failure);
  }

  @Override
  public Optional<String> adviceOn(SQLException failure) {
    return PostgresFailures.adviceOn(failure);
  }

  @Override
  public void begin(Sql sql) {
    sql.execute(BEGIN);
  }

  @Override
  public void beforeRows(Sql sql) {
    sql.execute(FOR_ROWS);
  }

  @Override
  public void beforeHandlers(Sql sql) {
    sql.execute(FOR_HANDLERS);
  }

  @Override
  public Pattern endingStatements() {
    return ENDING;
  }

  @Override
  public void define(Sql sql, List<String> statements) {
    // A change of type converts values, which must not depend on the session's zone either.
    beforeRows(sql);
    sql.attempt(
        () -> {
          statements.forEach(sql::execute);
          return true;
        });
  }

  @Override
  public Store register(Sql sql) {
    return new PostgresStore(Bookkeeping.register(sql, consumer), options);
  }

  @Override
  public TargetProbe probe() {
    return new PostgresProbe(consumer, options);
  }
}
