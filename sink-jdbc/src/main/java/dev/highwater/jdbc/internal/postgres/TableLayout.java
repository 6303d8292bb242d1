package dev.highwater.jdbc.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.highwater.ColumnType;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.OwnColumns;
import dev.highwater.jdbc.internal.PostgresText;
import dev.highwater.jdbc.internal.UnfitRowException;
import dev.highwater.jdbc.internal.postgres.Catalog.TargetColumn;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which source field goes into which target column. */
final class TableLayout {
  /** A source field that the target has. */
  record Slot(int field, ColumnType type, TargetColumn column, Narrowing narrowing) {
    String quoted() {
      return Names.quote(column.name());
    }

    /** As text, bytes would take twice their size, several times over. */
    boolean isBinary() {
      return type.kind() == ColumnType.Kind.BYTES
          && !type.array()
          && column.base().equals("bytea")
          && !column.castTo().endsWith("]");
    }
  }

  private final TableName target;
  private final @Nullable Slot[] slots;
  private final List<Slot> key;
  private final boolean hasDeletedFlag;
  private final boolean inferred;
  private final @Nullable ForeignValues foreignValues;

  TableLayout(
      TableSchema schema,
      TableName target,
      Map<String, TargetColumn> columns,
      MirrorOptions options) {
    // Types that were taken from this table say nothing of where the values come from.
    this.foreignValues =
        schema.dialect().equals("postgresql") && !schema.isInferred()
            ? null
            : new ForeignValues(options, schema.isInferred());
    this.target = target;
    this.inferred = schema.isInferred();
    this.slots = new Slot[schema.fields().size()];
    for (TableSchema.Field field : schema.fields()) {
      TargetColumn column = columns.get(field.name());
      if (column != null && !OwnColumns.has(column.name())) {
        int index = schema.indexOf(field.name());
        slots[index] =
            new Slot(
                index,
                field.type(),
                column,
                Narrowing.between(field.type(), schema.isInferred(), column));
      }
    }
    key = schema.key().stream().map(name -> slot(schema.indexOf(name))).toList();
    hasDeletedFlag = columns.containsKey(OwnColumns.DELETED);
  }

  TableName target() {
    return target;
  }

  List<Slot> key() {
    return key;
  }

  /** Returns the columns that an insert sets: all but those that the target computes. */
  List<Slot> written() {
    return all().filter(slot -> !slot.column().generated()).toList();
  }

  Stream<Slot> all() {
    return Stream.of(slots).flatMap(Stream::ofNullable);
  }

  Slot slot(int field) {
    return requireNonNull(slots[field]);
  }

  /**
   * Whether an update sets it. Setting a key takes a stronger lock, so that is done only where 1.0
   * can become 1.00.
   */
  boolean isUpdated(Slot slot) {
    return !slot.column().alwaysIdentity()
        && !(key.contains(slot) && slot.column().equalMeansSame());
  }

  boolean hasDeletedFlag() {
    return hasDeletedFlag;
  }

  /** A producer can name a type that its own value does not fit, or none at all. */
  private boolean showsWiderType(Slot slot) {
    String declared = slot.column().declared();
    return !inferred
        && !Widening.widest(declared, slot.type().nativeName()).equals(Optional.of(declared));
  }

  /**
   * Returns the text, or for a binary slot the bytes, that the column reads as exactly this value.
   */
  @Nullable Object bound(Slot slot, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    try {
      if (slot.narrowing().alters(value)) {
        throw new UnfitRowException(
            target
                + "."
                + slot.column().name()
                + " is "
                + slot.column().declared()
                + ", which would round or cut this value. Widen it to "
                + (showsWiderType(slot)
                    ? slot.type().nativeName() + ", as"
                    : "the type that it has")
                + " in the source.");
      }
      if (slot.isBinary()) {
        return Base64.getDecoder().decode(value.toString());
      }
      if (foreignValues != null && value instanceof String text) {
        return foreignValues.text(target, slot, key.contains(slot), text);
      }
      return PostgresText.of(slot.type().kind(), value);
    } catch (IllegalArgumentException e) {
      throw new UnfitRowException(
          "The value for "
              + target
              + "."
              + slot.column().name()
              + " is not a valid "
              + slot.type().nativeName()
              + ": "
              + e.getMessage());
    }
  }
}
