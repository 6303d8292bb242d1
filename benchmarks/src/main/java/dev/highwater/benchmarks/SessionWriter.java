package dev.highwater.benchmarks;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Replay;
import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.jdbc.JdbcSink;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Highwater's JDBC sink, used as the runtime uses it: each batch commits with its checkpoint. */
final class SessionWriter implements Replay.Writer<Change<Row>> {
  private static final String STAGE = "mirror";

  private final Map<String, TableSchema> schemas = new HashMap<>();
  private final SinkSession session;

  private SessionWriter(Replay replay, List<String> tables) {
    session = JdbcSink.at(replay.url()).user("postgres").open(Rig.NAME);
    tables.forEach(table -> schemas.put(table, schema(table, replay.shape())));
    schemas.values().forEach(session::prepare);
  }

  public static void main(String[] args) {
    Replay.serve(args[0], SessionWriter::new);
  }

  static TableSchema schema(String table, Shape shape) {
    return new TableSchema(
        "postgresql",
        new TableName("public", table),
        shape.columns().stream()
            .map(
                column ->
                    new TableSchema.Field(
                        column.name(), ColumnType.of(kind(column.type()), column.type().sql())))
            .toList(),
        List.of("id"));
  }

  private static ColumnType.Kind kind(Shape.Type type) {
    return switch (type) {
      case BIGINT -> ColumnType.Kind.INT64;
      case INTEGER -> ColumnType.Kind.INT32;
      case TEXT, VARCHAR -> ColumnType.Kind.TEXT;
      case NUMERIC -> ColumnType.Kind.DECIMAL;
      case BOOLEAN -> ColumnType.Kind.BOOLEAN;
      case TIMESTAMPTZ -> ColumnType.Kind.TIMESTAMP_TZ;
      case UUID -> ColumnType.Kind.UUID;
    };
  }

  @Override
  public Change<Row> record(Event event, int number) {
    TableSchema schema = Objects.requireNonNull(schemas.get(event.table()));
    Key key = new Key(List.of("id"), List.of(event.id()));
    Origin origin =
        new Origin(schema, key, new Position(1, event.transaction() + 1, number), Instant.EPOCH);
    if (event.isDelete()) {
      return new Change.Delete<>(origin, Optional.empty());
    }
    Row row = new Row(schema, event.values().toArray());
    return event.op() == 'c'
        ? new Change.Insert<>(origin, row)
        : new Change.Update<>(origin, row, Optional.empty());
  }

  @Override
  public void write(int lane, List<Change<Row>> batch) {
    Set<TableSchema> tables = Collections.newSetFromMap(new IdentityHashMap<>());
    batch.forEach(change -> tables.add(change.origin().schema()));
    tables.forEach(session::prepare);
    try (SinkTransaction transaction = session.begin()) {
      String queue = "queue-" + lane;
      long offset = transaction.ledger().claim(STAGE, queue).nextOffset();
      Outcome outcome = transaction.write(batch);
      if (!outcome.refusals().isEmpty()) {
        throw new IllegalStateException(outcome.refusals().get(0).cause());
      }
      String state = batch.get(batch.size() - 1).position().toString();
      transaction.ledger().save(new Checkpoint(STAGE, queue, offset + batch.size(), state));
      transaction.commit();
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
