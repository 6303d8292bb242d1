package dev.highwater.jdbc.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.ColumnType;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TableRegistry;
import dev.highwater.jdbc.internal.TableShape;
import dev.highwater.jdbc.internal.TargetCatalog;
import dev.highwater.jdbc.internal.TargetTable;
import dev.highwater.jdbc.internal.postgres.Catalog.TargetColumn;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.NativeKinds;
import dev.highwater.spi.SinkException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** PostgreSQL's tables, as a mirror needs to know them. */
final class PostgresCatalog implements TargetCatalog {
  private static final int LONGEST_NAME = 63;

  private final MirrorOptions options;
  private final Map<String, String> knownTypes = new ConcurrentHashMap<>();

  PostgresCatalog(MirrorOptions options) {
    this.options = options;
  }

  @Override
  public TableName targetOf(TableName source) {
    TableName target = options.targetOf(source);
    if (target.schema().equals(Bookkeeping.SCHEMA)) {
      throw SinkException.blocking(
          target
              + " would be among Highwater's bookkeeping. Write "
              + source
              + " to another schema.");
    }
    if (Stream.of(target.schema(), target.name())
        .anyMatch(name -> name.getBytes(UTF_8).length > LONGEST_NAME)) {
      throw SinkException.blocking(
          "PostgreSQL would cut the name "
              + target
              + " to "
              + LONGEST_NAME
              + " bytes. Write "
              + source
              + " to a shorter name.");
    }
    return target;
  }

  @Override
  public void lock(Sql sql) {
    Bookkeeping.lockDefinitions(sql);
  }

  @Override
  public Optional<TableShape> read(Sql sql, TableName target) {
    Optional<Catalog.Relation> found = Catalog.find(sql, target);
    if (found.isEmpty()) {
      // The types may have gone with the table.
      knownTypes.clear();
      return Optional.empty();
    }
    if (!found.get().isTable()) {
      throw SinkException.blocking(
          target
              + " exists in the target, but is not a table. Drop it, or write the source table to another name.");
    }
    Map<String, TableShape.Attribute> columns = new LinkedHashMap<>();
    Catalog.columns(sql, found.get().oid())
        .forEach(
            (name, column) ->
                columns.put(
                    name,
                    new TableShape.Attribute(
                        name, column.declared(), column.needsValue(), column.generated(), "")));
    return Optional.of(new TableShape(columns, Catalog.uniqueKeys(sql, found.get().oid())));
  }

  @Override
  public KnownTable describe(Sql sql, TableName target) {
    long oid = Catalog.find(sql, target).orElseThrow(TableRegistry::stale).oid();
    return new KnownTable(
        "postgresql",
        Catalog.columns(sql, oid).values().stream()
            .map(column -> new TableSchema.Field(column.name(), typeOf(sql, column)))
            .toList(),
        sql.query(
            """
            select a.attname from pg_index i, unnest(i.indkey::int2[]) with ordinality k(attnum, place), pg_attribute a
            where i.indrelid = ?::bigint::oid and i.indisprimary and k.place <= i.indnkeyatts
              and a.attrelid = i.indrelid and a.attnum = k.attnum
            order by k.place""",
            row -> row.getString(1),
            oid));
  }

  /** A domain's name would hide its precision and scale, so it goes by its base's. */
  private static ColumnType typeOf(Sql sql, TargetColumn column) {
    String name =
        column.modifier() < 0 || column.declared().contains("(")
            ? column.declared()
            : sql.first(
                    "select format_type(?::regtype, ?)",
                    row -> row.getString(1),
                    column.castTo(),
                    column.modifier())
                .orElseThrow();
    return new ColumnType(
        NativeKinds.ofPostgres(column.base()), column.castTo().endsWith("]"), name);
  }

  @Override
  public Set<TableName> mirrors(Sql sql, Collection<TableName> targets) {
    return Set.copyOf(
        sql.query(
            """
        select u.* from unnest(?::text[], ?::text[]) u(schema, name)
        where exists (select from pg_namespace n join pg_class c on c.relnamespace = n.oid join pg_attribute a on a.attrelid = c.oid
          where n.nspname = u.schema::name and c.relname = u.name::name and a.attname = '_hw_version')""",
            row -> new TableName(row.getString(1), row.getString(2)),
            targets.stream().map(TableName::schema).toArray(String[]::new),
            targets.stream().map(TableName::name).toArray(String[]::new)));
  }

  @Override
  public String typeFor(Sql sql, TableSchema schema, TableSchema.Field field) {
    if (!schema.dialect().equals("postgresql")) {
      return ForeignTypes.of(field.type());
    }
    String type = field.type().nativeName();
    Optional<String> own =
        Optional.ofNullable(knownTypes.get(type)).or(() -> Catalog.typeName(sql, type));
    own.ifPresent(name -> knownTypes.put(type, name));
    return own.orElse("text");
  }

  @Override
  public boolean survives(Sql sql, TableName target, String column, String type) {
    String text = Names.quote(column);
    String converted = text + "::" + type;
    // A cast to text and a type's own output differ for some, such as boolean and inet.
    String altered =
        "select from "
            + Names.quote(target)
            + " where "
            + text
            + " not in ("
            + converted
            + "::text, format('%s', "
            + converted
            + ")) limit 1";
    return sql.unlessRefused(
            () -> {
              sql.execute(PostgresDialect.FOR_ROWS);
              return sql.first(altered, row -> true).isEmpty();
            })
        .orElse(false);
  }

  @Override
  public TargetTable open(
      Sql sql, TableSchema schema, TableName target, TableRegistry.Entry entry) {
    long oid = Catalog.find(sql, target).orElseThrow(TableRegistry::stale).oid();
    Map<String, TargetColumn> columns = Catalog.columns(sql, oid);
    return new PostgresTable(
        entry,
        new TableLayout(schema, target, columns, options),
        Catalog.foreignKeys(sql, oid),
        Catalog.refersToItself(sql, oid),
        options.softDeletes());
  }
}
