package dev.highwater.jdbc.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The part of a ledger whose SQL is the same in every database. */
public abstract class JdbcLedger implements Ledger {
  private static final String SELECT_CHECKPOINT = "select stage, queue, next_offset, state";

  private static final int PAGE_ROWS = 512;
  private static final int PAGE_BYTES = 8 << 20;

  private final Sql sql;
  private final Dialect.Store store;
  private final int consumer;

  protected JdbcLedger(Sql sql, Dialect.Store store) {
    this.sql = sql;
    this.store = store;
    this.consumer = store.consumerId();
  }

  /** Returns the clause that makes an insert set one column of a row that has the same key. */
  protected abstract String orReplace(String key, String column);

  /** Takes the lock on the consumer's notes, until the transaction ends. */
  protected abstract void takeNotesLock();

  /** Returns what a claim also selects, so that others can find its transaction. */
  protected String claimTrace() {
    return "";
  }

  /** Starts a query of the consumer's rows, whose first parameter is the consumer. */
  private String from(String table) {
    return " from " + store.bookkeeping(table) + " where consumer = ?";
  }

  @Override
  public final Checkpoint claim(String stage, String queue) {
    String claim =
        SELECT_CHECKPOINT
            + claimTrace()
            + from("checkpoints")
            + " and stage = ? and queue = ? and exists ("
            + store.registration()
            + ") for update";
    Object[] parameters = {consumer, stage, queue, consumer, store.targetId()};
    return sql.first(claim, JdbcLedger::checkpoint, parameters)
        .or(
            () -> {
              store.requireRegistered(sql);
              sql.update(
                  "insert into "
                      + store.bookkeeping("checkpoints")
                      + " values (?, ?, ?, 0, '')"
                      + orReplace("consumer, stage, queue", "stage"),
                  consumer,
                  stage,
                  queue);
              return sql.first(claim, JdbcLedger::checkpoint, parameters);
            })
        .orElseThrow();
  }

  @Override
  public final void lockNotes() {
    store.requireRegistered(sql);
    takeNotesLock();
  }

  private static Checkpoint checkpoint(ResultSet row) throws SQLException {
    return new Checkpoint(row.getString(1), row.getString(2), row.getLong(3), row.getString(4));
  }

  @Override
  public final void save(Checkpoint checkpoint) {
    sql.update(
        "update "
            + store.bookkeeping("checkpoints")
            + " set next_offset = ?, state = ? where consumer = ? and stage = ? and queue = ?",
        checkpoint.nextOffset(),
        checkpoint.state(),
        consumer,
        checkpoint.stage(),
        checkpoint.queue());
  }

  @Override
  public final List<Checkpoint> checkpoints() {
    return sql.query(SELECT_CHECKPOINT + from("checkpoints"), JdbcLedger::checkpoint, consumer);
  }

  @Override
  public final Map<String, String> notes(String prefix) {
    return sql
        .query(
            "select name, value" + from("notes") + " and name like ? escape '!'",
            row -> Map.entry(row.getString(1), row.getString(2)),
            consumer,
            prefix.replaceAll("[!%_]", "!$0") + "%")
        .stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public final void note(String name, @Nullable String value) {
    if (value == null) {
      sql.update("delete" + from("notes") + " and name = ?", consumer, name);
    } else {
      sql.update(
          "insert into "
              + store.bookkeeping("notes")
              + " values (?, ?, ?)"
              + orReplace("consumer, name", "value"),
          consumer,
          name,
          value);
    }
  }

  @Override
  public final void forgetHandled(String queue) {
    sql.update("delete" + from("handled_rows") + " and queue = ?", consumer, queue);
  }

  @Override
  public final List<ParkedChange> parked(@Nullable ParkedChange after) {
    String page =
        from("parked")
            + " and position >= ? and (position > ? or id > ?) order by position, id limit ?";
    byte[] position = after == null ? new byte[0] : after.position().toBytes();
    String id = after == null ? "" : after.id();
    List<Long> sizes =
        sql.query(
            "select octet_length(body)" + page,
            row -> row.getLong(1),
            consumer,
            position,
            position,
            id,
            PAGE_ROWS);
    int rows = 0;
    for (long bytes = 0; rows < sizes.size() && bytes < PAGE_BYTES; rows++) {
      bytes += sizes.get(rows);
    }
    return rows == 0
        ? List.of()
        : sql.query(
            "select id, queue, queue_offset, body, source_table, position, handler, row_id, cause"
                + page,
            JdbcLedger::change,
            consumer,
            position,
            position,
            id,
            rows);
  }

  private static ParkedChange change(ResultSet row) throws SQLException {
    String table = row.getString(5);
    String handler = row.getString(7);
    return new ParkedChange(
        row.getString(1),
        row.getString(2),
        new Delivery(row.getLong(3), row.getBytes(4)),
        table == null ? null : TableName.parse(table),
        Position.fromBytes(row.getBytes(6)),
        handler == null ? null : new ParkedChange.Line(handler, row.getString(8)),
        row.getString(9));
  }

  @Override
  public final Map<ParkedChange.Line, List<String>> lines() {
    return sql
        .query(
            "select handler, row_id, id"
                + from("parked")
                + " and handler is not null order by position, id",
            row ->
                Map.entry(
                    new ParkedChange.Line(row.getString(1), row.getString(2)), row.getString(3)),
            consumer)
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  @Override
  public final long parkedCount() {
    return sql.first("select count(*)" + from("parked"), row -> row.getLong(1), consumer)
        .orElseThrow();
  }

  @Override
  public final Optional<Position> lowestParked(TableName table, boolean byHandlers) {
    return sql.first(
        "select position"
            + from("parked")
            + " and (source_table = ? or source_table is null) and (handler is not null) = ? order by position limit 1",
        row -> Position.fromBytes(row.getBytes(1)),
        consumer,
        table.toString(),
        byHandlers);
  }
}
