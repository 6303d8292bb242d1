package dev.highwater.jdbc.internal.mysql;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Ddl;
import dev.highwater.jdbc.internal.NativeType;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TableShape;
import java.util.List;
import java.util.Optional;

/** MySQL's DDL. */
final class MySqlDdl implements Ddl {
  /** Four of these fit one index. */
  private static final int KEY_STAND_IN = 191;

  private final Server server;

  MySqlDdl(Server server) {
    this.server = server;
  }

  @Override
  public String dialect() {
    return "mysql";
  }

  @Override
  public String quote(String column) {
    return Server.quote(column);
  }

  @Override
  public String quote(TableName table) {
    return Server.quote(table);
  }

  @Override
  public Optional<String> widest(String a, String b) {
    return MySqlWidening.widest(a, b);
  }

  @Override
  public String text(List<String> types, boolean inKey) {
    boolean bytes =
        types.stream()
            .map(NativeType::parse)
            .anyMatch(
                type -> MySqlTypes.isBinary(type) || MySqlTypes.isGeometry(type) || type.is("bit"));
    if (inKey) {
      return bytes
          ? "varbinary(" + 4 * KEY_STAND_IN + ")"
          : new MySqlTypes(server).keyText(KEY_STAND_IN);
    }
    return bytes ? "longblob" : "longtext";
  }

  @Override
  public boolean fitsKey(String type) {
    NativeType parsed = NativeType.parse(type);
    return !MySqlTypes.isString(parsed)
        || (parsed.size() >= 0 && !(server.pads() && MySqlTypes.isText(parsed)));
  }

  @Override
  public String versionType() {
    return "binary(24)";
  }

  @Override
  public List<String> createSchema(Sql sql, TableName table) {
    return sql.first(
                "select 1 from information_schema.schemata where schema_name = ?",
                row -> true,
                table.schema())
            .isPresent()
        ? List.of()
        : List.of("CREATE DATABASE IF NOT EXISTS " + quote(table.schema()));
  }

  @Override
  public String createTable(TableName table, List<String> columns, List<String> key) {
    return "CREATE TABLE "
        + quote(table)
        + " ("
        + String.join(", ", columns)
        + ", PRIMARY KEY ("
        + quote(key)
        + "))"
        + server.tableOptions();
  }

  @Override
  public String column(String name, String type, boolean inKey) {
    NativeType parsed = NativeType.parse(type);
    String start =
        quote(name) + " " + type + (MySqlTypes.isText(parsed) ? " " + server.charset() : "");
    if (!parsed.is("timestamp")) {
      return inKey ? start + " NOT NULL" : start;
    }
    // Left to itself, an older server has a TIMESTAMP take the time of every write.
    return start + (inKey ? " NOT NULL DEFAULT '2000-01-01 00:00:00'" : " NULL");
  }

  /** MODIFY resets whatever it does not repeat. */
  @Override
  public String retype(TableName table, TableShape.Attribute column, String type) {
    if (widest(column.type(), type).isEmpty()) {
      return modify(table) + column(column.name(), type, column.clauses().contains(" NOT NULL"));
    }
    // CURRENT_TIMESTAMP must have the column's precision.
    String clauses =
        column
            .clauses()
            .replaceAll(
                "(?i)( (?:DEFAULT|ON UPDATE) CURRENT_TIMESTAMP)(?:\\(\\d?\\))?",
                "$1(" + NativeType.parse(type).sizeOr(0) + ")");
    return modify(table) + quote(column.name()) + " " + type + clauses;
  }

  @Override
  public String allowNull(TableName table, TableShape.Attribute column) {
    return modify(table)
        + quote(column.name())
        + " "
        + column.type()
        + column.clauses().replaceFirst(" NOT NULL", " NULL");
  }

  private String modify(TableName table) {
    return "ALTER TABLE " + quote(table) + " MODIFY ";
  }

  @Override
  public String createUniqueIndex(TableName table, List<String> columns) {
    return "ALTER TABLE " + quote(table) + " ADD UNIQUE (" + quote(columns) + ")";
  }

  @Override
  public String dropPrimaryKey(TableShape.UniqueKey key) {
    return "DROP PRIMARY KEY";
  }
}
