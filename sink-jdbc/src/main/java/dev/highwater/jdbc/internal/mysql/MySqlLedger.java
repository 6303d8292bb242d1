package dev.highwater.jdbc.internal.mysql;

import static java.util.Objects.requireNonNull;

import dev.highwater.Position;
import dev.highwater.jdbc.internal.JdbcLedger;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.ParkedChange;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The ledger's set-wise statements in MySQL. */
final class MySqlLedger extends JdbcLedger {
  private final Sql sql;
  private final MySqlStore store;

  MySqlLedger(Sql sql, MySqlStore store) {
    super(sql, store);
    this.sql = sql;
    this.store = store;
  }

  @Override
  protected String orReplace(String key, String column) {
    return " on duplicate key update " + column + " = values(" + column + ")";
  }

  @Override
  protected void takeNotesLock() {
    store.lockNotes(sql);
  }

  @Override
  public Map<Dedupe.RowId, Position> handled(String queue, Collection<Dedupe.RowId> rows) {
    Map<String, Dedupe.RowId> byId =
        rows.stream().distinct().collect(Collectors.toMap(Dedupe.RowId::digest, row -> row));
    Map<Dedupe.RowId, Position> positions = new HashMap<>();
    for (List<String> ids : Packets.split(List.copyOf(byId.keySet()), List::of)) {
      sql.query(
              "select row_id, position from "
                  + store.bookkeeping("handled_rows")
                  + " where consumer = ? and queue = ? and row_id in "
                  + Packets.list(ids.size()),
              row -> Map.entry(row.getString(1), Position.fromBytes(row.getBytes(2))),
              Packets.concat(List.of(store.consumerId(), queue), ids))
          .forEach(
              found -> positions.put(requireNonNull(byId.get(found.getKey())), found.getValue()));
    }
    return positions;
  }

  @Override
  public void markHandled(String queue, Map<Dedupe.RowId, Position> rows) {
    Packets.insert(
        sql,
        "insert into " + store.bookkeeping("handled_rows"),
        rows.entrySet().stream()
            .map(
                row ->
                    Arrays.<@Nullable Object>asList(
                        store.consumerId(), queue, row.getKey().digest(), row.getValue().toBytes()))
            .toList(),
        " on duplicate key update position = greatest(position, values(position))");
  }

  @Override
  public void park(List<ParkedChange> changes) {
    Packets.insert(
        sql,
        "insert into "
            + store.bookkeeping("parked")
            + " (consumer, id, queue, queue_offset, source_table, position, handler, row_id, cause, body)",
        changes.stream().map(this::row).toList(),
        orReplace("consumer, id", "cause"));
  }

  private List<@Nullable Object> row(ParkedChange change) {
    ParkedChange.Line line = change.line();
    return Arrays.<@Nullable Object>asList(
        store.consumerId(),
        change.id(),
        change.queue(),
        change.message().offset(),
        Objects.toString(change.table(), null),
        change.position().toBytes(),
        line == null ? null : line.handler(),
        line == null ? null : line.row(),
        change.cause(),
        change.message().body());
  }

  @Override
  public void unpark(Collection<String> ids) {
    for (List<String> run : Packets.split(List.copyOf(ids), List::of)) {
      sql.update(
          "delete from "
              + store.bookkeeping("parked")
              + " where consumer = ? and id in "
              + Packets.list(run.size()),
          Packets.concat(List.of(store.consumerId()), run));
    }
  }
}
