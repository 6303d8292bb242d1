package dev.highwater.jdbc.internal.postgres;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Ddl;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TableShape;
import java.util.List;
import java.util.Optional;

/** PostgreSQL's DDL. */
final class PostgresDdl implements Ddl {
  @Override
  public String dialect() {
    return "postgresql";
  }

  @Override
  public String quote(String column) {
    return Names.quote(column);
  }

  @Override
  public String quote(TableName table) {
    return Names.quote(table);
  }

  @Override
  public Optional<String> widest(String a, String b) {
    return Widening.widest(a, b);
  }

  @Override
  public String text(List<String> types, boolean inKey) {
    return "text";
  }

  @Override
  public boolean fitsKey(String type) {
    return true;
  }

  @Override
  public String column(String name, String type, boolean inKey) {
    return quote(name) + " " + type;
  }

  @Override
  public String versionType() {
    return "bytea";
  }

  @Override
  public List<String> createSchema(Sql sql, TableName table) {
    return Catalog.hasSchema(sql, table.schema())
        ? List.of()
        : List.of("CREATE SCHEMA IF NOT EXISTS " + quote(table.schema()));
  }

  @Override
  public String createTable(TableName table, List<String> columns, List<String> key) {
    return "CREATE TABLE "
        + quote(table)
        + " ("
        + String.join(", ", columns)
        + ", PRIMARY KEY ("
        + quote(key)
        + "))";
  }

  @Override
  public String retype(TableName table, TableShape.Attribute column, String type) {
    String using =
        widest(column.type(), type).isPresent()
            ? ""
            : " USING " + quote(column.name()) + "::" + type;
    return alter(table, column) + "TYPE " + type + using;
  }

  @Override
  public String allowNull(TableName table, TableShape.Attribute column) {
    return alter(table, column) + "DROP NOT NULL";
  }

  private String alter(TableName table, TableShape.Attribute column) {
    return "ALTER TABLE " + quote(table) + " ALTER COLUMN " + quote(column.name()) + " ";
  }

  @Override
  public String createUniqueIndex(TableName table, List<String> columns) {
    return "CREATE UNIQUE INDEX ON " + quote(table) + " (" + quote(columns) + ")";
  }

  @Override
  public String dropPrimaryKey(TableShape.UniqueKey key) {
    return "DROP CONSTRAINT " + quote(key.name());
  }
}
