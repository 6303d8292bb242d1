package dev.highwater.jdbc.internal;

import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import java.util.List;
import java.util.Optional;

/** One database's types and DDL. Only {@link #createSchema} does any I/O. */
public interface Ddl {
  /** Returns the database's name as a source's schema would give it. */
  String dialect();

  String quote(String column);

  String quote(TableName table);

  /**
   * Returns the narrowest type that holds all values of both, which is {@code a} itself if that
   * does; or nothing if their values are of different sorts.
   */
  Optional<String> widest(String a, String b);

  default boolean holds(String type, String other) {
    return widest(type, other).filter(type::equals).isPresent();
  }

  /** Returns the type that holds the values of all these types as text. */
  String text(List<String> types, boolean inKey);

  /** Whether a column of this type can be part of a key, and keeps all different values apart. */
  boolean fitsKey(String type);

  String versionType();

  /** Returns what must run before a table of this name can be created. */
  List<String> createSchema(Sql sql, TableName table);

  /** Takes the definitions of columns. */
  String createTable(TableName table, List<String> columns, List<String> key);

  /** Returns a column's definition. */
  String column(String name, String type, boolean inKey);

  String retype(TableName table, TableShape.Attribute column, String type);

  String allowNull(TableName table, TableShape.Attribute column);

  String createUniqueIndex(TableName table, List<String> columns);

  /** Returns the clause of ALTER TABLE. */
  String dropPrimaryKey(TableShape.UniqueKey key);

  default String quote(List<String> columns) {
    return columns.stream().map(this::quote).collect(joining(", "));
  }
}
