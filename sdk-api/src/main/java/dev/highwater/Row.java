package dev.highwater;

import dev.highwater.internal.Conversions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row's values, exactly as the source holds them.
 *
 * <p>A value is null, {@link #UNCHANGED}, a {@code String} in the text form of its {@link
 * ColumnType.Kind}, or for an array a {@code List} of strings, nulls or further lists. A PostgreSQL
 * array whose indexes do not start at 1 is a string holding PostgreSQL's own literal.
 */
public final class Row {
  /** Stands for a value that the source did not send because the change did not touch it. */
  public static final Object UNCHANGED = Absent.UNCHANGED;

  private enum Absent {
    UNCHANGED
  }

  private final TableSchema schema;
  private final @Nullable Object[] values;
  private final Set<String> readLater;

  /** Takes over {@code values}, one for each field; the caller must not change them afterwards. */
  public Row(TableSchema schema, @Nullable Object[] values) {
    this(schema, values, Set.of());
  }

  /** As {@link #Row(TableSchema, Object[])}, with the columns of {@link #readLater}. */
  public Row(TableSchema schema, @Nullable Object[] values, Set<String> readLater) {
    if (values.length != schema.fields().size()) {
      throw new IllegalArgumentException(values.length + " values do not fit " + schema);
    }
    this.schema = schema;
    this.values = values;
    this.readLater = Set.copyOf(readLater);
  }

  /** Returns a row of which only the key is known. */
  public static Row ofKey(TableSchema schema, Key key) {
    Object[] values = new Object[schema.fields().size()];
    Arrays.fill(values, UNCHANGED);
    for (int i = 0; i < key.columns().size(); i++) {
      values[schema.indexOf(key.columns().get(i))] = key.values().get(i);
    }
    return new Row(schema, values);
  }

  public TableSchema schema() {
    return schema;
  }

  /** Returns the value of the schema's field at {@code index}. */
  public @Nullable Object value(int index) {
    return values[index];
  }

  /**
   * Returns a column's value as a string, number, boolean, enum, {@code UUID}, {@code byte[]} or
   * {@code java.time} type; null for SQL's NULL. It fails if there is no such column, if the column
   * {@linkplain #isUnchanged(String) was not sent}, or if the type cannot hold the value.
   */
  public <T> @Nullable T get(String column, Class<T> type) {
    Object value = sent(column);
    return value == null ? null : Conversions.read(column, value, kindOf(column), type);
  }

  /** As {@link #get}, for an array of one dimension. */
  public <T> @Nullable List<@Nullable T> getList(String column, Class<T> elementType) {
    Object value = sent(column);
    if (value == null) {
      return null;
    }
    if (!(value instanceof List<?> elements)) {
      throw new IllegalArgumentException(
          "The column "
              + column
              + " holds no array whose indexes start at 1. Read it as a String.");
    }
    return elements.stream()
        .map(
            element ->
                element == null
                    ? null
                    : Conversions.read(column, element, kindOf(column), elementType))
        .toList();
  }

  private @Nullable Object sent(String column) {
    if (isUnchanged(column)) {
      throw new IllegalStateException(
          "The column "
              + column
              + " of "
              + schema.name()
              + " is unchanged and was not sent. Ask isUnchanged first.");
    }
    return values[indexOf(column)];
  }

  private ColumnType.Kind kindOf(String column) {
    return schema.fields().get(indexOf(column)).type().kind();
  }

  private int indexOf(String column) {
    int index = schema.indexOf(column);
    if (index < 0) {
      throw new IllegalArgumentException("There is no column " + column + " in " + schema + ".");
    }
    return index;
  }

  /** Whether the source left the column out of this change, because it keeps its value. */
  public boolean isUnchanged(String column) {
    return isUnchanged(indexOf(column));
  }

  public boolean isUnchanged(int index) {
    return values[index] == Absent.UNCHANGED;
  }

  /** Whether every column has its value. */
  public boolean isWhole() {
    for (int i = 0; i < values.length; i++) {
      if (isUnchanged(i)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the columns that were read from the source after the change, and may be newer than it.
   */
  public Set<String> readLater() {
    return readLater;
  }

  /** Returns the row's key, and fails if a key column has no value. */
  public Key key() {
    List<Object> parts = new ArrayList<>(schema.key().size());
    for (String column : schema.key()) {
      Object part = values[schema.indexOf(column)];
      if (part == null || part instanceof Absent) {
        throw new IllegalArgumentException(
            "A row of " + schema.name() + " has no value for its key column " + column);
      }
      parts.add(part);
    }
    return new Key(schema.key(), parts);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row that
        && schema.equals(that.schema)
        && Arrays.equals(values, that.values)
        && readLater.equals(that.readLater);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return schema.name() + Arrays.toString(values);
  }
}
