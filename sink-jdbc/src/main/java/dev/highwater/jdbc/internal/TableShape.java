package dev.highwater.jdbc.internal;

import dev.highwater.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A target table's columns and unique keys. Its maps and sets compare names as the target does. */
public record TableShape(Map<String, Attribute> columns, List<UniqueKey> keys) {
  /**
   * A column.
   *
   * @param needsValue whether an insert that leaves it out fails
   * @param computed whether the target generates its values
   * @param clauses the rest of its definition, where DDL has to repeat that
   */
  public record Attribute(
      String name, String type, boolean needsValue, boolean computed, String clauses) {
    Attribute withType(String other) {
      return new Attribute(name, other, needsValue, computed, clauses);
    }
  }

  /** A unique index over whole columns and all rows. */
  public record UniqueKey(String name, Set<String> columns, boolean primary, boolean deferrable) {
    public boolean isOn(List<String> key) {
      return columns.size() == key.size() && columns.containsAll(key);
    }
  }

  boolean has(String column) {
    return columns.containsKey(column);
  }

  /** Returns the source's columns that the table lacks, apart from the key's. */
  List<String> leftOutOf(TableSchema schema) {
    return OwnColumns.others(schema).stream()
        .map(TableSchema.Field::name)
        .filter(name -> !has(name) && !schema.key().contains(name))
        .toList();
  }

  /**
   * Returns the columns that the table generates and the source does not. PostgreSQL sends no
   * generated column, and MySQL sends them like any other.
   */
  List<String> overriding(TableSchema schema) {
    if (!schema.dialect().equals("postgresql") || schema.isInferred()) {
      return List.of();
    }
    return schema.fields().stream()
        .map(TableSchema.Field::name)
        .filter(
            name -> Optional.ofNullable(columns.get(name)).filter(Attribute::computed).isPresent())
        .toList();
  }

  boolean isUnique(List<String> key) {
    return keys.stream().anyMatch(unique -> unique.isOn(key));
  }

  Optional<UniqueKey> primaryKey() {
    return keys.stream().filter(UniqueKey::primary).findFirst();
  }
}
