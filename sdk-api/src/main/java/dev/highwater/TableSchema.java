package dev.highwater;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A source table's columns and key, as they were when a change was made. Immutable. */
public final class TableSchema {
  /** One column. */
  public record Field(String name, ColumnType type) {}

  /**
   * The last column and the key of an append-only table. The agent adds it, since the table has no
   * key of its own. A streamed row keeps its id through any replay; each copy gives new ones.
   */
  public static final String ROW_ID = "_hw_row";

  private final String dialect;
  private final TableName name;
  private final List<Field> fields;
  private final List<String> key;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final boolean inferred;
  private final boolean fromOtherProducer;
  private final int hash;

  /**
   * Describes a table.
   *
   * @param dialect whose native type names the fields carry, such as {@code postgresql}
   * @param key the columns that identify a row
   */
  public TableSchema(String dialect, TableName name, List<Field> fields, List<String> key) {
    this(dialect, name, fields, key, false, false);
  }

  private TableSchema(
      String dialect,
      TableName name,
      List<Field> fields,
      List<String> key,
      boolean inferred,
      boolean fromOtherProducer) {
    this.dialect = dialect;
    this.inferred = inferred;
    this.fromOtherProducer = fromOtherProducer;
    this.name = name;
    this.fields = List.copyOf(fields);
    this.key = List.copyOf(key);
    for (Field field : fields) {
      if (indexes.put(field.name(), indexes.size()) != null) {
        throw new IllegalArgumentException(name + " has two columns named " + field.name());
      }
    }
    if (key.isEmpty()
        || !indexes.keySet().containsAll(key)
        || Set.copyOf(key).size() < key.size()) {
      throw new IllegalArgumentException(
          "The key of " + name + " must be one or more of its columns, but is " + key);
    }
    this.hash = Objects.hash(dialect, name, fields, key);
  }

  public String dialect() {
    return dialect;
  }

  public TableName name() {
    return name;
  }

  public List<Field> fields() {
    return fields;
  }

  public List<String> key() {
    return key;
  }

  /** Whether the table's rows are only ever inserted, and known by {@link #ROW_ID}. */
  public boolean isAppendOnly() {
    return key.get(0).equals(ROW_ID);
  }

  /** Returns the same schema, marked as {@linkplain #isInferred inferred}. */
  public TableSchema asInferred() {
    return new TableSchema(dialect, name, fields, key, true, fromOtherProducer);
  }

  /**
   * Whether the types only hold the values, and need not be those that the source declares: another
   * producer's "string" may be a {@code varchar(20)} or an {@code inet}.
   */
  public boolean isInferred() {
    return inferred;
  }

  /** Returns the same schema, marked as {@linkplain #isFromOtherProducer another producer's}. */
  public TableSchema asOtherProducers() {
    return new TableSchema(dialect, name, fields, key, inferred, true);
  }

  /** Whether it is not the agent's, so that no backfill restores what a sink gives up. */
  public boolean isFromOtherProducer() {
    return fromOtherProducer;
  }

  /** Returns the column's place among the fields, or -1. */
  public int indexOf(String column) {
    return indexes.getOrDefault(column, -1);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof TableSchema that
            && hash == that.hash
            && inferred == that.inferred
            && fromOtherProducer == that.fromOtherProducer
            && dialect.equals(that.dialect)
            && name.equals(that.name)
            && fields.equals(that.fields)
            && key.equals(that.key));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return name + fields.stream().map(Field::name).collect(joining(", ", "(", ")"));
  }
}
