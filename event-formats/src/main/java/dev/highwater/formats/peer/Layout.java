package dev.highwater.formats.peer;

import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Delivery;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One shape of a table's rows: its schema, and how each column is read. Immutable. */
final class Layout {
  private static final int MOST_COLUMNS = 4096;

  private final TableSchema schema;
  private final Map<String, Codec> columns;
  private final List<Codec> codecs;

  Layout(
      String dialect,
      TableName table,
      Map<String, Codec> columns,
      List<String> key,
      boolean inferred) {
    for (String column : key) {
      if (!columns.containsKey(column)) {
        throw new Refusal(
            "its row of "
                + table
                + " lacks the key column "
                + column
                + ".\nCorrect the table's key in the configuration, or have the producer send that column (MySQL: binlog_row_image=FULL).");
      }
    }
    List<TableSchema.Field> fields = new ArrayList<>();
    columns.forEach(
        (name, codec) -> fields.add(new TableSchema.Field(JsonTree.name(name), codec.type())));
    TableSchema declared = new TableSchema(dialect, table, fields, key).asOtherProducers();
    this.schema = inferred ? declared.asInferred() : declared;
    this.columns = columns;
    this.codecs = List.copyOf(columns.values());
  }

  static void checkWidth(int columns) {
    if (columns > MOST_COLUMNS) {
      throw new Refusal("its row has more than " + MOST_COLUMNS + " columns.");
    }
  }

  TableSchema schema() {
    return schema;
  }

  Map<String, Codec> columns() {
    return columns;
  }

  /** Reads a row. A cell that is missing is NULL, and one that is {@code unsent} is unchanged. */
  Row row(
      Map<String, @Nullable Object> cells,
      Predicate<@Nullable Object> unsent,
      Allowance allowance) {
    allowance.spendOnRow(codecs.size());
    @Nullable Object[] values = new Object[codecs.size()];
    for (Map.Entry<String, @Nullable Object> cell : cells.entrySet()) {
      int index = schema.indexOf(cell.getKey());
      if (index < 0) {
        throw new Refusal(
            "the column "
                + schema.name()
                + "."
                + JsonTree.name(cell.getKey())
                + " has no type in it.");
      }
      values[index] =
          unsent.test(cell.getValue()) ? Row.UNCHANGED : value(index, cell.getValue(), allowance);
    }
    return new Row(schema, values);
  }

  /** Reads the key alone, or nothing if a part of it is missing. */
  Optional<Key> key(Map<String, @Nullable Object> cells, Allowance allowance) {
    List<Object> parts = new ArrayList<>();
    for (String column : schema.key()) {
      Object part = value(schema.indexOf(column), cells.get(column), allowance);
      if (part == null) {
        return Optional.empty();
      }
      parts.add(part);
    }
    return Optional.of(new Key(schema.key(), parts));
  }

  /** Returns the key of a row that was read. */
  Key keyOf(Row row) {
    for (String column : schema.key()) {
      int index = schema.indexOf(column);
      if (row.value(index) == null || row.isUnchanged(index)) {
        throw new Refusal(
            "its row of "
                + schema.name()
                + " has no value for the key column "
                + column
                + ".\nGive the table a key whose columns are never NULL.");
      }
    }
    return row.key();
  }

  /** Takes the best time that the message has for the commit's. */
  Origin origin(Key key, Clues clues, Delivery.Label label) {
    long time = clues.sourceTime() == Clues.UNKNOWN ? clues.producedAt() : clues.sourceTime();
    return new Origin(
        schema,
        key,
        Position.START,
        Instant.ofEpochMilli(time == Clues.UNKNOWN ? label.storedAt() : time));
  }

  private @Nullable Object value(int index, @Nullable Object cell, Allowance allowance) {
    Codec codec = codecs.get(index);
    try {
      return codec.read(
          cell instanceof StructText.Printed printed ? printed.as(codec.type().kind()) : cell,
          allowance);
    } catch (Refusal e) {
      throw refusal(index, e.reason());
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw refusal(index, "its value is not a valid " + codec.type().nativeName() + ".");
    }
  }

  private Refusal refusal(int index, String reason) {
    return new Refusal(
        "in the column " + schema.name() + "." + schema.fields().get(index).name() + ", " + reason);
  }
}
