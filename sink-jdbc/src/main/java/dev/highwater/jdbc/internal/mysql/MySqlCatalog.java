package dev.highwater.jdbc.internal.mysql;

import dev.highwater.ColumnType;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.NativeType;
import dev.highwater.jdbc.internal.OwnColumns;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TableRegistry;
import dev.highwater.jdbc.internal.TableShape;
import dev.highwater.jdbc.internal.TargetCatalog;
import dev.highwater.jdbc.internal.TargetTable;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.NativeKinds;
import dev.highwater.spi.SinkException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** MySQL's tables, as a mirror needs to know them. */
final class MySqlCatalog implements TargetCatalog {
  private static final int LONGEST_NAME = 64;

  private final Server server;
  private final MirrorOptions options;
  private final MySqlTypes types;

  MySqlCatalog(Server server, MirrorOptions options) {
    this.server = server;
    this.options = options;
    this.types = new MySqlTypes(server);
  }

  @Override
  public TableName targetOf(TableName source) {
    TableName target =
        server.folded(
            options
                .targets()
                .getOrDefault(source, new TableName(server.database(), source.name())));
    if (target.name().startsWith(MySqlBookkeeping.PREFIX)) {
      throw SinkException.blocking(
          target
              + " would be among Highwater's bookkeeping. Write "
              + source
              + " to another name.");
    }
    if (target.schema().length() > LONGEST_NAME || target.name().length() > LONGEST_NAME) {
      throw SinkException.blocking(
          "MySQL's names have "
              + LONGEST_NAME
              + " characters at most, and "
              + target
              + " has more. Write "
              + source
              + " to a shorter name.");
    }
    return target;
  }

  @Override
  public void lock(Sql sql) {
    MySqlBookkeeping.lockDefinitions(sql, server);
  }

  @Override
  public Optional<TableShape> read(Sql sql, TableName target) {
    Optional<String> engine =
        sql.first(
            "select coalesce(engine, '') from information_schema.tables where table_schema = ? and table_name = ?",
            row -> row.getString(1),
            target.schema(),
            target.name());
    if (engine.isEmpty()) {
      return Optional.empty();
    }
    if (engine.get().isEmpty()) {
      throw SinkException.blocking(
          target
              + " exists in the target, but is not a table. Drop it, or write the source table to another name.");
    }
    if (!engine.get().equalsIgnoreCase("InnoDB")) {
      throw SinkException.blocking(
          "The target table "
              + target
              + " uses "
              + engine.get()
              + ", so its rows would not commit together with the offsets.\nTo mirror into it, run: ALTER TABLE "
              + Server.quote(target)
              + " ENGINE=InnoDB;");
    }
    List<String> definitions =
        sql.first("show create table " + Server.quote(target), row -> row.getString(2))
            .orElseThrow()
            .lines()
            .toList();
    Map<String, TableShape.Attribute> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    MySqlColumn.allOf(sql, target)
        .forEach(
            (name, column) ->
                columns.put(
                    name,
                    new TableShape.Attribute(
                        name,
                        column.type(),
                        column.needsValue(),
                        column.isGenerated(),
                        clauses(column, definitions))));
    return Optional.of(new TableShape(columns, uniqueKeys(sql, target)));
  }

  private static String clauses(MySqlColumn column, List<String> definitions) {
    String start = "  " + Server.quote(column.name()) + " " + column.declared();
    return definitions.stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()).replaceFirst(",$", ""))
        .findFirst()
        .orElse(column.nullable() ? " NULL" : " NOT NULL");
  }

  /** An index over part of a column, or over an expression, does not identify a row. */
  private static List<TableShape.UniqueKey> uniqueKeys(Sql sql, TableName table) {
    Map<String, Set<String>> indexes = new TreeMap<>();
    sql.query(
            "select index_name, if(sub_part is null, coalesce(column_name, ''), '') from information_schema.statistics where table_schema = ? and table_name = ? and non_unique = 0",
            row -> Map.entry(row.getString(1), row.getString(2)),
            table.schema(),
            table.name())
        .forEach(
            part ->
                indexes
                    .computeIfAbsent(
                        part.getKey(), unused -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER))
                    .add(part.getValue()));
    return indexes.entrySet().stream()
        .map(
            index ->
                new TableShape.UniqueKey(
                    index.getKey(), index.getValue(), index.getKey().equals("PRIMARY"), false))
        .toList();
  }

  @Override
  public KnownTable describe(Sql sql, TableName target) {
    return new KnownTable(
        "mysql",
        MySqlColumn.allOf(sql, target).values().stream().map(MySqlCatalog::field).toList(),
        sql.query(
            "select column_name from information_schema.statistics where table_schema = ? and table_name = ? and index_name = 'PRIMARY' order by seq_in_index",
            row -> row.getString(1),
            target.schema(),
            target.name()));
  }

  private static TableSchema.Field field(MySqlColumn column) {
    NativeType type = NativeType.parse(column.type());
    return new TableSchema.Field(
        column.name(),
        ColumnType.of(NativeKinds.ofMySql(type.word(), type.unsigned()), column.type()));
  }

  @Override
  public Set<TableName> mirrors(Sql sql, Collection<TableName> targets) {
    return targets.stream()
        .filter(
            table ->
                sql.first(
                        "select 1 from information_schema.columns where table_schema = ? and table_name = ? and column_name = '_hw_version'",
                        row -> true,
                        table.schema(),
                        table.name())
                    .isPresent())
        .collect(Collectors.toSet());
  }

  @Override
  public String typeFor(Sql sql, TableSchema schema, TableSchema.Field field) {
    for (TableSchema.Field other : schema.fields()) {
      if (other.name().equalsIgnoreCase(field.name()) && !other.equals(field)) {
        throw SinkException.blocking(
            "The columns "
                + field.name()
                + " and "
                + other.name()
                + " of "
                + schema.name()
                + " are one to MySQL, which ignores case. Rename or exclude one of them.");
      }
    }
    return types.of(schema, field);
  }

  @Override
  public boolean survives(Sql sql, TableName target, String column, String type) {
    return TextConversion.isExact(sql, target, column, type);
  }

  @Override
  public TargetTable open(
      Sql sql, TableSchema schema, TableName target, TableRegistry.Entry entry) {
    Map<String, MySqlColumn> columns = MySqlColumn.allOf(sql, target);
    String index =
        uniqueKeys(sql, target).stream()
            .filter(unique -> unique.isOn(schema.key()))
            .findFirst()
            .orElseThrow(TableRegistry::stale)
            .name();
    List<MySqlSlot> slots = new ArrayList<>();
    for (TableSchema.Field field : schema.fields()) {
      MySqlColumn column = columns.get(field.name());
      if (column != null && !OwnColumns.has(column.name())) {
        slots.add(new MySqlSlot(schema, field, target, column));
      }
    }
    List<MySqlSlot> key =
        schema.key().stream()
            .flatMap(name -> slots.stream().filter(slot -> slot.field() == schema.indexOf(name)))
            .toList();
    return new MySqlTable(
        new KeyedRows(target, index, key, columns.containsKey(OwnColumns.DELETED)),
        slots,
        new MySqlMarks(server, entry),
        Parents.of(sql, target),
        options.softDeletes());
  }
}
