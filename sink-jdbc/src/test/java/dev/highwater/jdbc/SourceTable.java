package dev.highwater.jdbc;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Makes changes of a table, each at a higher position than the last. */
final class SourceTable {
  private static final AtomicLong COMMITS = new AtomicLong();

  final TableSchema schema;

  /** Takes columns as {@code name:native type}. The first is the key. */
  SourceTable(String name, String... columns) {
    List<TableSchema.Field> fields =
        Stream.of(columns)
            .map(column -> column.split(":", 2))
            .map(parts -> new TableSchema.Field(parts[0], type(parts[1])))
            .toList();
    schema =
        new TableSchema("postgresql", TableName.parse(name), fields, List.of(fields.get(0).name()));
  }

  private SourceTable(TableSchema schema) {
    this.schema = schema;
  }

  /** As the constructor, for a MySQL source. */
  static SourceTable mysql(String name, String... columns) {
    List<TableSchema.Field> fields =
        Stream.of(columns)
            .map(column -> column.split(":", 2))
            .map(
                parts ->
                    new TableSchema.Field(parts[0], ColumnType.of(mysqlKind(parts[1]), parts[1])))
            .toList();
    return new SourceTable(
        new TableSchema("mysql", TableName.parse(name), fields, List.of(fields.get(0).name())));
  }

  private static Kind mysqlKind(String name) {
    return switch (name.replaceAll("\\(.*\\)", "")) {
      case "tinyint", "tinyint unsigned", "smallint", "year" -> Kind.INT16;
      case "smallint unsigned", "mediumint", "int" -> Kind.INT32;
      case "int unsigned", "bigint" -> Kind.INT64;
      case "bigint unsigned", "decimal" -> Kind.DECIMAL;
      case "float" -> Kind.FLOAT32;
      case "double" -> Kind.FLOAT64;
      case "char", "varchar", "text", "enum", "set" -> Kind.TEXT;
      case "binary", "varbinary", "blob", "point" -> Kind.BYTES;
      case "json" -> Kind.JSON;
      case "date" -> Kind.DATE;
      case "datetime" -> Kind.TIMESTAMP;
      case "timestamp" -> Kind.TIMESTAMP_TZ;
      default -> Kind.OTHER;
    };
  }

  SourceTable inferred() {
    return new SourceTable(schema.asInferred());
  }

  SourceTable keyedBy(String... key) {
    return new SourceTable(
        new TableSchema(schema.dialect(), schema.name(), schema.fields(), List.of(key)));
  }

  private static ColumnType type(String name) {
    Kind kind =
        switch (name.replaceAll("\\(.*\\)|\\[\\]", "")) {
          case "integer" -> Kind.INT32;
          case "bigint" -> Kind.INT64;
          case "numeric" -> Kind.DECIMAL;
          case "double precision" -> Kind.FLOAT64;
          case "text" -> Kind.TEXT;
          case "bytea" -> Kind.BYTES;
          case "timestamp" -> Kind.TIMESTAMP;
          case "timestamptz" -> Kind.TIMESTAMP_TZ;
          case "boolean" -> Kind.BOOLEAN;
          case "real" -> Kind.FLOAT32;
          case "character", "character varying" -> Kind.TEXT;
          case "jsonb" -> Kind.JSON;
          case "date" -> Kind.DATE;
          case "time" -> Kind.TIME;
          case "uuid" -> Kind.UUID;
          default -> Kind.OTHER;
        };
    return new ColumnType(kind, name.endsWith("[]"), name);
  }

  static Position now() {
    return new Position(1, COMMITS.incrementAndGet(), 0);
  }

  Change<Row> upsert(Object... values) {
    Row row = new Row(schema, values);
    return new Change.Update<>(origin(row.key()), row, Optional.empty());
  }

  Change<Row> insert(Object... values) {
    Row row = new Row(schema, values);
    return new Change.Insert<>(origin(row.key()), row);
  }

  Change<Row> backfilled(Position snapshot, Object... values) {
    Row row = new Row(schema, values);
    return new Change.Backfilled<>(new Origin(schema, row.key(), snapshot, Instant.EPOCH), row);
  }

  Change<Row> delete(String key) {
    return new Change.Delete<>(origin(new Key(schema.key(), List.of(key))), Optional.empty());
  }

  Change<Row> truncate() {
    return new Change.Truncate<>(origin(Key.NONE));
  }

  private Origin origin(Key key) {
    return new Origin(schema, key, new Position(1, COMMITS.incrementAndGet(), 1), Instant.EPOCH);
  }
}
