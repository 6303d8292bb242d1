package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.protobuf.ByteString;
import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Operation;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the rows of a table's log: changes of one shape, and the marks that {@link Fold} heeds.
 */
final class LogRows {
  /** The version that is below every position. */
  private static final byte[] NONE = {0};

  /** Keys that no row has, since a key's own backslashes are doubled. */
  static final String CUT = "\\cut";

  static final String FLOOR = "\\floor";

  /** What the merged rows have beside their data. */
  static final List<Field> STATE =
      List.of(
          StoredType.TEXT.field("_hw_key"),
          StoredType.BYTES.field("_hw_version"),
          StoredType.TEXT.field("_hw_op"),
          StoredType.BYTES.field("_hw_deleted"),
          StoredType.BYTES.field("_hw_spared"));

  /** What the log has beside its data and its time of arrival. */
  static final WireFormat MARKS =
      new WireFormat(
          Stream.concat(
                  STATE.stream(),
                  Stream.of(Field.of("_hw_committed", StandardSQLTypeName.TIMESTAMP)))
              .toList());

  /** Where a source column's value goes, and its version, if it has one, else -1. */
  private record Slot(
      String name, int source, boolean key, StoredType type, int value, int version) {}

  private final TableSchema schema;
  private final List<Slot> slots = new ArrayList<>();
  private final WireFormat format;

  LogRows(TableSchema schema, Layout layout, Options options) {
    this.schema = schema;
    List<Field> fields = new ArrayList<>(MARKS.fields());
    for (TableSchema.Field field : Layout.mirrored(schema)) {
      Layout.Column column = layout.of(field);
      StoredType type = options.typeOf(schema.name(), field);
      int value = fields.size();
      fields.add(type.field(requireNonNull(column.variants.get(type))));
      if (column.version != null) {
        fields.add(StoredType.BYTES.field(column.version));
      }
      slots.add(
          new Slot(
              field.name(),
              schema.indexOf(field.name()),
              schema.key().contains(field.name()),
              type,
              value,
              column.version == null ? -1 : value + 1));
    }
    this.format = new WireFormat(List.copyOf(fields));
  }

  /** It starts with {@link #MARKS}, so marks can travel with the changes. */
  WireFormat format() {
    return format;
  }

  /** Returns the highest position that is not above a stored version. */
  static Position position(byte[] version) {
    return Position.fromBytes(Arrays.copyOf(version, Position.START.toBytes().length));
  }

  /** Hides every row that is older. */
  static ByteString sweep(Position snapshot) {
    return MARKS.encode(CUT, snapshot.toBytes(), "SWEEP");
  }

  /** Lets the key's row outlive the sweep. */
  static ByteString spare(Key key, Position snapshot) {
    return MARKS.encode(key.text(), NONE, "SPARE", null, snapshot.toBytes());
  }

  /** Vouches that every change below it has been appended. */
  static ByteString floor(Position floor) {
    return MARKS.encode(FLOOR, floor.toBytes(), "FLOOR");
  }

  /** Fails with the whole cause for which the change is to be parked. */
  ByteString encode(Change<Row> change) throws Values.UnfitException {
    return encode(change, false);
  }

  /**
   * With {@code justAbove} the version gets one more byte. It then lies between the change's
   * position and the next, so it gets past a tombstone there, and no later change loses to it.
   */
  ByteString encode(Change<Row> change, boolean justAbove) throws Values.UnfitException {
    byte[] position = change.position().toBytes();
    @Nullable Object[] values = new Object[format.fields().size()];
    Operation operation = change.operation();
    values[0] = operation == Operation.TRUNCATE ? CUT : change.key().text();
    values[1] = justAbove ? Arrays.copyOf(position, position.length + 1) : position;
    values[2] =
        operation == Operation.BACKFILL && schema.isAppendOnly() ? "STAGED" : operation.name();
    values[5] = Values.micros(change.origin().committedAt());
    if (change instanceof Change.Upsert<Row> upsert) {
      for (Slot slot : slots) {
        fill(values, slot, upsert.row());
      }
    } else if (operation == Operation.DELETE) {
      values[3] = position;
      fillKey(values, Row.ofKey(schema, change.key()));
    }
    ByteString row = format.encode(values);
    if (row.size() > Appender.LARGEST_REQUEST) {
      throw new Values.UnfitException(
          "A row of "
              + schema.name()
              + " takes "
              + row.size()
              + " bytes, and BigQuery accepts "
              + Appender.LARGEST_REQUEST
              + ". Shorten it in the source, or list its large column under "
              + setting("exclude")
              + ".");
    }
    return row;
  }

  private void fillKey(@Nullable Object[] values, Row row) {
    for (Slot slot : slots) {
      try {
        if (slot.key()) {
          fill(values, slot, row);
        }
      } catch (Values.UnfitException e) {
        // The delete must land to release the row's parked changes, and the key's text is enough.
        values[slot.value()] = null;
      }
    }
  }

  private void fill(@Nullable Object[] values, Slot slot, Row row) throws Values.UnfitException {
    Object value = row.value(slot.source());
    if (row.isUnchanged(slot.source())) {
      if (slot.version() < 0) {
        throw new Values.UnfitException(
            "The change has no value for "
                + schema.name()
                + "."
                + slot.name()
                + ". It waits for a whole newer row, or a backfill.");
      }
      values[slot.version()] = NONE;
    } else if (value != null) {
      try {
        values[slot.value()] = Values.convert(slot.type(), value);
      } catch (Values.UnfitException e) {
        throw new Values.UnfitException(
            schema.name()
                + "."
                + slot.name()
                + " has a value that BigQuery's "
                + slot.type()
                + " cannot hold: "
                + e.getMessage()
                + ". Correct it in the source, or list the column under "
                + setting("as-text")
                + ".");
      }
    }
  }

  private String setting(String name) {
    return "tables.\"" + schema.name() + "\"." + name;
  }
}
