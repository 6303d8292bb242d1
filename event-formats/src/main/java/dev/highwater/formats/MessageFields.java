package dev.highwater.formats;

import static dev.highwater.formats.Json.required;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What was found in a message, and the rules by which that is an event. */
final class MessageFields {
  record Cell(String column, @Nullable Object value) {}

  @Nullable Long version;
  @Nullable Link link;
  @Nullable Position position;
  @Nullable TableSchema schema;
  @Nullable String operation;
  @Nullable String signal;
  @Nullable Instant time;
  @Nullable String audience;
  @Nullable Long backfill;
  @Nullable List<Cell> before;
  @Nullable List<Cell> after;
  @Nullable List<TableName> tables;
  Position sourceEnd = Position.START;
  List<Event.Copy> backfilling = List.of();
  List<TableName> uncopied = List.of();
  List<String> requests = List.of();
  Set<String> unchanged = Set.of();
  Set<String> readLater = Set.of();

  Envelope envelope() {
    if (version == null) {
      throw new IllegalArgumentException(
          "it has no highwater.v, so Highwater's agent did not write it. Give other producers their own topic.");
    }
    if (version != Json.FORMAT_VERSION) {
      throw new IllegalArgumentException(
          "it has format version "
              + version
              + ", and this release reads "
              + Json.FORMAT_VERSION
              + ". Upgrade this consumer.");
    }
    return new Envelope(
        signal == null ? new Event.Changed(change()) : signal(signal),
        required(link, "highwater.seq"),
        audience);
  }

  private Event signal(String name) {
    return switch (name) {
      case "heartbeat" ->
          new Event.Heartbeat(
              position(),
              sourceEnd,
              required(time, "highwater.ts_ms"),
              tables(),
              backfilling,
              uncopied,
              requests);
      case "schema" -> new Event.Reshaped(schema());
      case "epoch" -> new Event.EpochStart(position().epoch());
      case "backfill-begin" ->
          new Event.BackfillBegin(required(backfill, "highwater.backfill"), schema());
      case "backfill-end" -> {
        if (tables().size() != 1) {
          throw new IllegalArgumentException(
              "the end of a backfill names one table, not " + tables().size());
        }
        yield new Event.BackfillEnd(
            required(backfill, "highwater.backfill"), tables().get(0), position());
      }
      default ->
          throw new IllegalArgumentException(
              "the signal '" + name + "' is unknown. Upgrade this consumer.");
    };
  }

  private Change<Row> change() {
    return switch (required(operation, "op")) {
      case "c" -> {
        Row row = after();
        yield new Change.Insert<>(origin(row.key()), row);
      }
      case "r" -> {
        Row row = after();
        yield new Change.Backfilled<>(origin(row.key()), row);
      }
      case "u" -> {
        Row row = after();
        Optional<Row> old = Optional.ofNullable(before).map(cells -> row(cells, Set.of()));
        yield new Change.Update<>(origin(row.key()), row, old.filter(Row::isWhole));
      }
      case "d" -> {
        Row old = row(required(before, "before"), Set.of());
        yield new Change.Delete<>(origin(old.key()), Optional.of(old).filter(Row::isWhole));
      }
      case "t" -> new Change.Truncate<>(origin(Key.NONE));
      default ->
          throw new IllegalArgumentException("op is '" + operation + "', not c, u, d, r or t");
    };
  }

  private Row after() {
    Row row = row(required(after, "after"), readLater);
    List<TableSchema.Field> fields = row.schema().fields();
    for (int i = 0; i < fields.size(); i++) {
      if (row.isUnchanged(i) && !unchanged.contains(fields.get(i).name())) {
        throw new IllegalArgumentException("after lacks the column " + fields.get(i).name());
      }
    }
    return row;
  }

  private Row row(List<Cell> cells, Set<String> later) {
    TableSchema table = schema();
    @Nullable Object[] values = new Object[table.fields().size()];
    Arrays.fill(values, Row.UNCHANGED);
    int index = -1;
    for (Cell cell : cells) {
      // The encoder writes the columns in order, which spares a look-up.
      if (++index == values.length || !table.fields().get(index).name().equals(cell.column())) {
        index = table.indexOf(cell.column());
      }
      if (index < 0) {
        throw new IllegalArgumentException("the column " + cell.column() + " has no type");
      }
      values[index] = cell.value();
    }
    return new Row(table, values, later);
  }

  private Origin origin(Key key) {
    return new Origin(schema(), key, position(), required(time, "ts_ms"));
  }

  private TableSchema schema() {
    return required(schema, "highwater.table");
  }

  private Position position() {
    return required(position, "highwater.pos");
  }

  private List<TableName> tables() {
    return required(tables, "highwater.tables");
  }
}
