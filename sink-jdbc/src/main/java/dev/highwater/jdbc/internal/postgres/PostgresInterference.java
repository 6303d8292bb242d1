package dev.highwater.jdbc.internal.postgres;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.Interference;
import dev.highwater.jdbc.internal.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** PostgreSQL's foreign keys, triggers and slots. A table and its partitions count as one. */
final class PostgresInterference implements Interference {
  /** In the role {@code replica}, foreign keys do nothing. */
  private static final String CASCADES =
      """
      select k.conname, %s, %s, format('ALTER TABLE %%I.%%I DROP CONSTRAINT %%I, ADD CONSTRAINT %%I FOREIGN KEY (%%s) REFERENCES %%I.%%I (%%s)',
          cn.nspname, c.relname, k.conname, k.conname, %s, pn.nspname, p.relname, %s)
        || concat(case when k.confmatchtype = 'f' then ' MATCH FULL' end, case when k.condeferrable then ' DEFERRABLE' end,
          case when k.condeferred then ' INITIALLY DEFERRED' end, case when not k.convalidated then ' NOT VALID' end)
      from pg_constraint k
      join pg_class c on c.oid = k.conrelid join pg_namespace cn on cn.oid = c.relnamespace
      join pg_class p on p.oid = k.confrelid join pg_namespace pn on pn.oid = p.relnamespace
      where k.contype = 'f' and k.conparentid = 0 and (k.confdeltype in ('c', 'n', 'd') or k.confupdtype in ('c', 'n', 'd'))
        and current_setting('session_replication_role') <> 'replica'
      order by cn.nspname, c.relname, k.conname"""
          .formatted(
              familyNames("k.conrelid"),
              familyNames("k.confrelid"),
              columnNames("k.conrelid", "k.conkey"),
              columnNames("k.confrelid", "k.confkey"));

  /** The two lowest bits of {@code tgtype} are FOR EACH ROW and BEFORE. */
  private static final String TRIGGERS =
      """
      select t.tgname, %s, t.tgtype & 3 = 3, coalesce(pg_get_functiondef(p.oid), ''), format('ALTER TABLE %%I.%%I', n.nspname, c.relname), quote_ident(t.tgname)
      from pg_trigger t join pg_class c on c.oid = t.tgrelid join pg_namespace n on n.oid = c.relnamespace
      join pg_proc p on p.oid = t.tgfoid
      where (t.tgconstraint = 0 or p.pronamespace <> 'pg_catalog'::regnamespace)
        and t.tgenabled::text = case current_setting('session_replication_role') when 'replica' then 'R' else 'O' end
      order by c.oid, t.tgname"""
          .formatted(familyNames("t.tgrelid"));

  /** The agent names its slot after the pipeline unless told otherwise, and its sessions always. */
  private static final String SLOT =
      """
      select s.slot_name from pg_replication_slots s
      where s.database = current_database() and (s.slot_name = ?::name
        or exists (select from pg_stat_activity a where a.pid = s.active_pid and a.application_name = left(?, 63)))""";

  private final String pipeline;

  PostgresInterference(String pipeline) {
    this.pipeline = pipeline;
  }

  private static String family(String oid) {
    return "(select "
        + oid
        + " union select relid::oid from pg_partition_ancestors("
        + oid
        + "::regclass) union select relid::oid from pg_partition_tree("
        + oid
        + "::regclass))";
  }

  private static String familyNames(String oid) {
    return "array(select array[fn.nspname::text, f.relname::text] from pg_class f join pg_namespace fn on fn.oid = f.relnamespace where f.oid in "
        + family(oid)
        + ")";
  }

  private static String columnNames(String oid, String numbers) {
    return "(select string_agg(quote_ident(a.attname), ', ' order by u.place) from unnest("
        + numbers
        + ") with ordinality u(attnum, place) join pg_attribute a on a.attnum = u.attnum and a.attrelid = "
        + oid
        + ")";
  }

  @Override
  public List<Cascade> cascades(Sql sql, Set<TableName> tables) {
    return sql.query(
        CASCADES,
        row ->
            new Cascade(row.getString(1), names(row, 2), names(row, 3), List.of(row.getString(4))));
  }

  private static List<TableName> names(ResultSet row, int column) throws SQLException {
    return Stream.of((String[][]) row.getArray(column).getArray())
        .map(parts -> new TableName(parts[0], parts[1]))
        .toList();
  }

  @Override
  public List<Trigger> triggers(Sql sql, Set<TableName> tables) {
    return sql.query(
        TRIGGERS,
        row ->
            new Trigger(
                row.getString(1),
                names(row, 2),
                row.getBoolean(3),
                row.getString(4),
                row.getString(5) + " DISABLE TRIGGER " + row.getString(6),
                row.getString(5) + " ENABLE ALWAYS TRIGGER " + row.getString(6) + ";"));
  }

  @Override
  public String routines() {
    return """
        select lower(proname), coalesce(pg_get_functiondef(p.oid), '') from pg_proc p join pg_language l on l.oid = prolang
        where provolatile = 'v' and prokind in ('f', 'p') and lanname not in ('c', 'internal')
          and pronamespace <> 'pg_catalog'::regnamespace""";
  }

  @Override
  public Optional<String> ownCapture(Sql sql, TableSchema source, TableName target) {
    if (!source.dialect().equals("postgresql")) {
      return Optional.empty();
    }
    String name = pipeline.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
    return sql.first(SLOT, row -> row.getString(1), name, "highwater " + pipeline)
        .filter(unused -> isPublished(sql, target, source.name().equals(target), name))
        .map(slot -> "this database has its replication slot " + slot);
  }

  /**
   * A table under another name may be in a publication of all tables, or in another pipeline's,
   * without being captured by this one.
   */
  private static boolean isPublished(Sql sql, TableName target, boolean byAny, String publication) {
    return sql.first(
            """
            select from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where n.nspname = ?::name and c.relname = ?::name and case when ?
              then exists (select from pg_publication_tables t where array[t.schemaname::text, t.tablename::text] in
                (select array[fn.nspname::text, f.relname::text] from pg_class f join pg_namespace fn on fn.oid = f.relnamespace where f.oid in %1$s))
              else exists (select from pg_publication_rel r join pg_publication p on p.oid = r.prpubid
                where p.pubname = ?::name and r.prrelid in %1$s) end"""
                .formatted(family("c.oid")),
            row -> true,
            target.schema(),
            target.name(),
            byAny,
            publication)
        .isPresent();
  }
}
