package dev.highwater.jdbc.internal.postgres;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TableShape;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What the target's catalog says of a table. */
final class Catalog {
  /** A relation of any kind. */
  record Relation(long oid, boolean isTable) {}

  /**
   * A column.
   *
   * @param declared the type as declared
   * @param castTo that type without domain or length, since an explicit cast to either cuts values
   *     short
   * @param base the name of the innermost type, behind domains and arrays
   * @param modifier the innermost type's modifier, or -1
   * @param needsValue whether an insert that leaves it out fails
   * @param equalMeansSame whether values that compare equal also look the same
   */
  record TargetColumn(
      String name,
      String declared,
      String castTo,
      String base,
      int modifier,
      boolean generated,
      boolean alwaysIdentity,
      boolean needsValue,
      boolean equalMeansSame) {}

  /** A foreign key to another table. */
  record ForeignKey(
      String name, List<String> columns, TableName parent, List<String> parentColumns) {}

  /** Words, numbers and quoted names: nothing that could end a statement or start a comment. */
  private static final Pattern TYPE_NAME =
      Pattern.compile("(?:\"[^\"]*+\"|[\\w .,()\\[\\]]|-\\d)++");

  private Catalog() {}

  static Optional<Relation> find(Sql sql, TableName table) {
    return sql.first(
        """
        select c.oid, c.relkind in ('r', 'p') from pg_class c join pg_namespace n on n.oid = c.relnamespace
        where n.nspname = ?::name and c.relname = ?::name""",
        row -> new Relation(row.getLong(1), row.getBoolean(2)),
        table.schema(),
        table.name());
  }

  static Map<String, TargetColumn> columns(Sql sql, long table) {
    Map<String, TargetColumn> columns = new LinkedHashMap<>();
    sql.query(
            """
            with recursive layer(attnum, type, modifier, cast_to, in_array, depth) as (
              select attnum, atttypid, atttypmod, atttypid, false, 0 from pg_attribute
              where attrelid = ?::bigint::oid and attnum > 0 and not attisdropped
              union all
              select attnum, case t.typtype when 'd' then t.typbasetype else t.typelem end,
                case t.typtype when 'd' then t.typtypmod else modifier end,
                case when t.typtype = 'd' and not in_array then t.typbasetype else cast_to end,
                in_array or t.typtype <> 'd', depth + 1
              from layer join pg_type t on t.oid = layer.type
              where t.typtype = 'd' or (t.typelem <> 0 and t.typlen = -1))
            select distinct on (a.attnum) a.attname, format_type(a.atttypid, a.atttypmod), format_type(l.cast_to, -1),
              t.typname, l.modifier, a.attgenerated <> '', a.attidentity = 'a',
              a.attnotnull and not a.atthasdef and a.attidentity = '' and own.typdefault is null,
              t.typname in ('int2', 'int4', 'int8', 'uuid', 'bool', 'bytea', 'date', 'timestamp', 'timestamptz', 'text', 'varchar')
                and coalesce(c.collisdeterministic, true)
            from layer l
            join pg_attribute a on a.attrelid = ?::bigint::oid and a.attnum = l.attnum
            join pg_type t on t.oid = l.type
            join pg_type own on own.oid = a.atttypid
            left join pg_collation c on c.oid = a.attcollation
            order by a.attnum, l.depth desc""",
            row ->
                new TargetColumn(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getString(4),
                    row.getInt(5),
                    row.getBoolean(6),
                    row.getBoolean(7),
                    row.getBoolean(8),
                    row.getBoolean(9)),
            table,
            table)
        .forEach(column -> columns.put(column.name(), column));
    return columns;
  }

  /** Looking first spares the privilege that even CREATE SCHEMA IF NOT EXISTS needs. */
  static boolean hasSchema(Sql sql, String schema) {
    return sql.first("select from pg_namespace where nspname = ?::name", row -> true, schema)
        .isPresent();
  }

  /** Returns the unique indexes that cover all rows and consist of plain columns. */
  static List<TableShape.UniqueKey> uniqueKeys(Sql sql, long table) {
    return sql.query(
        """
        select c.relname, array(select attname::text from pg_attribute
            where attrelid = i.indrelid and attnum = any((i.indkey::int2[])[0:i.indnkeyatts - 1])),
          i.indisprimary, not i.indimmediate
        from pg_index i join pg_class c on c.oid = i.indexrelid
        where i.indrelid = ?::bigint::oid and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null""",
        row ->
            new TableShape.UniqueKey(
                row.getString(1), Set.copyOf(texts(row, 2)), row.getBoolean(3), row.getBoolean(4)),
        table);
  }

  static List<ForeignKey> foreignKeys(Sql sql, long table) {
    return sql.query(
        """
        select k.conname, n.nspname, p.relname,
          array(select attname::text from unnest(k.conkey) with ordinality u(attnum, place)
            join pg_attribute a on a.attrelid = k.conrelid and a.attnum = u.attnum order by place),
          array(select attname::text from unnest(k.confkey) with ordinality u(attnum, place)
            join pg_attribute a on a.attrelid = k.confrelid and a.attnum = u.attnum order by place)
        from pg_constraint k join pg_class p on p.oid = k.confrelid join pg_namespace n on n.oid = p.relnamespace
        where k.conrelid = ?::bigint::oid and k.contype = 'f' and k.confrelid <> k.conrelid and k.conparentid = 0
          and has_schema_privilege(n.oid, 'usage') and has_table_privilege(p.oid, 'select') and not p.relrowsecurity""",
        row ->
            new ForeignKey(
                row.getString(1),
                texts(row, 4),
                new TableName(row.getString(2), row.getString(3)),
                texts(row, 5)),
        table);
  }

  static boolean refersToItself(Sql sql, long table) {
    return sql.first(
            "select from pg_constraint where contype = 'f' and conrelid = ?::bigint::oid and confrelid = conrelid",
            row -> true,
            table)
        .isPresent();
  }

  static List<String> texts(ResultSet row, int column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }

  /**
   * Returns a type's name as the target's columns show it, which is without a schema of the search
   * path. Only a type that the target has is returned, and may go into DDL.
   */
  static Optional<String> typeName(Sql sql, String name) {
    if (!TYPE_NAME.matcher(name).matches()) {
      return Optional.empty();
    }
    // A mirrored table's row type has the source's name, but one column more.
    String usable =
        """
        select t.typnamespace::regnamespace || '.', pg_type_is_visible(coalesce(element.oid, t.oid)) from pg_type t
        left join pg_type element on element.oid = t.typelem
        left join pg_class c on c.oid = coalesce(element.typrelid, t.typrelid)
        where t.oid = to_regtype(?) and t.typtype <> 'p' and coalesce(c.relkind, 'c') = 'c'""";
    return sql.unlessRefused(
            () ->
                sql.first(
                    usable,
                    row ->
                        row.getBoolean(2) && name.startsWith(row.getString(1))
                            ? name.substring(row.getString(1).length())
                            : name,
                    name))
        .flatMap(found -> found);
  }
}
