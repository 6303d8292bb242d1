package dev.highwater.jdbc.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.highwater.Position;
import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.JdbcLedger;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checkpoints, notes and parked changes in the schema {@code highwater}. */
final class PostgresLedger extends JdbcLedger {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresLedger.class);
  private static final int NOTES_LOCK = -1;
  private static final String LOCK_TIMEOUT = "55P03";

  /** The key of a claim's shared lock. It is negative, and so is no bucket's. */
  private static final String TRACE = "hashtext(stage || queue) | (1 << 31)";

  /** A role may end its own sessions. */
  private static final String END_CLAIMANTS =
      """
      select a.pid, pg_terminate_backend(a.pid)
      from (values (?, ?)) claim (stage, queue), pg_locks l join pg_stat_activity a using (pid)
      where l.locktype = 'advisory' and l.objsubid = 2 and l.classid = ?::int::oid and l.objid = (%s)::oid
        and a.datname = current_database() and a.usename = current_user and a.pid <> pg_backend_pid()"""
          .formatted(TRACE);

  private final Sql sql;
  private final Bookkeeping.Registration consumer;

  PostgresLedger(Sql sql, Dialect.Store store, Bookkeeping.Registration consumer) {
    super(sql, store);
    this.sql = sql;
    this.consumer = consumer;
  }

  @Override
  protected String orReplace(String key, String column) {
    return " on conflict (" + key + ") do update set " + column + " = excluded." + column;
  }

  /** Row locks are not listed anywhere, so a claim also takes a lock that is. */
  @Override
  protected String claimTrace() {
    return ", pg_try_advisory_xact_lock_shared(" + consumer.lockSpace() + ", " + TRACE + ")";
  }

  /**
   * The server would wait ten minutes for a handler, and for good for a client that stopped in the
   * middle of a statement.
   */
  @Override
  public void takeOver(String stage, String queue) {
    try {
      sql.attempt(
          () -> {
            sql.execute("set local lock_timeout = '5s'");
            return claim(stage, queue);
          });
    } catch (SinkException e) {
      if (!(e.getCause() instanceof SQLException cause
          && LOCK_TIMEOUT.equals(cause.getSQLState()))) {
        throw e;
      }
      for (int pid :
          sql.query(END_CLAIMANTS, row -> row.getInt(1), stage, queue, consumer.lockSpace())) {
        LOG.warn(
            "Ended the target's session {}, which held queue {} after it was given to this process. Its work is undone, and done again here.",
            pid,
            queue);
      }
    }
  }

  @Override
  protected void takeNotesLock() {
    sql.query("select pg_advisory_xact_lock(?, ?)", row -> true, consumer.lockSpace(), NOTES_LOCK);
  }

  @Override
  public Map<Dedupe.RowId, Position> handled(String queue, Collection<Dedupe.RowId> rows) {
    Map<String, Dedupe.RowId> byId =
        rows.stream().distinct().collect(Collectors.toMap(Dedupe.RowId::digest, row -> row));
    return sql
        .query(
            "select row_id, position from highwater.handled_rows where consumer = ? and queue = ? and row_id = any(?::text[]::uuid[])",
            row ->
                Map.entry(
                    requireNonNull(byId.get(row.getString(1))),
                    Position.fromBytes(row.getBytes(2))),
            consumer.id(),
            queue,
            byId.keySet().toArray(String[]::new))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public void markHandled(String queue, Map<Dedupe.RowId, Position> rows) {
    sql.update(
        """
        insert into highwater.handled_rows as h select ?::int, ?, * from unnest(?::text[]::uuid[], ?::bytea[])
        on conflict (consumer, queue, row_id) do update set position = greatest(h.position, excluded.position)""",
        consumer.id(),
        queue,
        rows.keySet().stream().map(Dedupe.RowId::digest).toArray(String[]::new),
        rows.values().stream().map(Position::toBytes).toArray(byte[][]::new));
  }

  @Override
  public void park(List<ParkedChange> changes) {
    sql.update(
        """
        insert into highwater.parked as p
          (consumer, id, queue, queue_offset, source_table, position, handler, row_id, cause, body)
        select distinct on (id) ?::int, *
        from unnest(?::text[], ?::text[], ?::bigint[], ?::text[], ?::bytea[], ?::text[], ?::text[], ?::text[], ?::bytea[]) u(id)
        on conflict (consumer, id) do update set cause = excluded.cause where p.cause <> excluded.cause""",
        consumer.id(),
        changes.stream().map(ParkedChange::id).toArray(String[]::new),
        changes.stream().map(ParkedChange::queue).toArray(String[]::new),
        changes.stream().mapToLong(change -> change.message().offset()).toArray(),
        changes.stream()
            .map(change -> Objects.toString(change.table(), null))
            .toArray(String[]::new),
        changes.stream().map(change -> change.position().toBytes()).toArray(byte[][]::new),
        changes.stream()
            .map(change -> change.line() == null ? null : change.line().handler())
            .toArray(String[]::new),
        changes.stream()
            .map(change -> change.line() == null ? null : change.line().row())
            .toArray(String[]::new),
        changes.stream().map(change -> change.cause().replace("\0", "\\0")).toArray(String[]::new),
        changes.stream().map(change -> change.message().body()).toArray(byte[][]::new));
  }

  @Override
  public void unpark(Collection<String> ids) {
    sql.update(
        "delete from highwater.parked where consumer = ? and id = any(?::text[])",
        consumer.id(),
        ids.toArray(String[]::new));
  }
}
