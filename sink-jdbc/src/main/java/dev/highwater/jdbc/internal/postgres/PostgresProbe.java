package dev.highwater.jdbc.internal.postgres;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetProbe;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.List;

/** Asks PostgreSQL's privilege functions, which know of roles and of ownership. */
record PostgresProbe(String consumer, MirrorOptions options) implements TargetProbe {
  private static final int OLDEST = 120_000;

  private static final String LACKING =
      """
      select string_agg(distinct privilege, ', ' order by privilege)
      from pg_class c join pg_namespace n on n.oid = c.relnamespace,
        unnest(array['SELECT', 'INSERT', 'UPDATE', 'DELETE']) privilege
      where n.nspname = ?::name and %s and not has_table_privilege(c.oid, privilege)
      having count(*) > 0""";

  private static final String OF_TABLE =
      "select from pg_class c join pg_namespace n on n.oid = c.relnamespace where n.nspname = ?::name and c.relname = ?::name and ";

  @Override
  public List<Finding> server(Sql sql) {
    if (Integer.parseInt(value(sql, "current_setting('server_version_num')")) < OLDEST) {
      return List.of(
          new Finding(
              "The target runs PostgreSQL " + value(sql, "current_setting('server_version')") + ".",
              "Upgrade it to 12 or later."));
    }
    if (holds(sql, "select where pg_is_in_recovery()")) {
      return List.of(new Finding("The target is a standby.", "Name the primary in the URL."));
    }
    if (holds(sql, "select where current_setting('default_transaction_read_only')::bool")) {
      return List.of(
          new Finding(
              "The target's sessions are read-only.",
              "ALTER ROLE %s IN DATABASE %s SET default_transaction_read_only = off;"
                  .formatted(role(sql), database(sql))));
    }
    return List.of();
  }

  @Override
  public boolean hasBookkeeping(Sql sql) {
    return Bookkeeping.exists(sql);
  }

  @Override
  public List<Finding> bookkeeping(Sql sql) {
    String schema = Bookkeeping.SCHEMA;
    if (!hasBookkeeping(sql)) {
      return toCreateIn(sql, schema);
    }
    List<Finding> findings = new ArrayList<>(onSchema(sql, schema, "USAGE"));
    sql.first(LACKING.formatted("c.relkind = 'r'"), row -> row.getString(1), schema)
        .map(lacking -> grant(sql, lacking, "ALL TABLES IN SCHEMA " + Names.quote(schema)))
        .ifPresent(findings::add);
    if (findings.isEmpty()) {
      Bookkeeping.requireFormat(sql);
    }
    return findings;
  }

  @Override
  public Dialect.Store store(Sql sql, int consumerId) {
    return new PostgresStore(new Bookkeeping.Registration(consumerId, consumer, ""), options);
  }

  @Override
  public List<Finding> toCreate(Sql sql, TableName table) {
    return toCreateIn(sql, table.schema());
  }

  private static List<Finding> toCreateIn(Sql sql, String schema) {
    if (Catalog.hasSchema(sql, schema)) {
      List<Finding> findings = new ArrayList<>(onSchema(sql, schema, "USAGE"));
      findings.addAll(onSchema(sql, schema, "CREATE"));
      return findings;
    }
    return holds(sql, "select where has_database_privilege(current_database(), 'CREATE')")
        ? List.of()
        : List.of(grant(sql, "CREATE", "DATABASE " + database(sql)));
  }

  @Override
  public List<Finding> toWrite(Sql sql, TableName table) {
    List<Finding> findings = new ArrayList<>(onSchema(sql, table.schema(), "USAGE"));
    sql.first(
            LACKING.formatted("c.relname = ?::name"),
            row -> row.getString(1),
            table.schema(),
            table.name())
        .map(lacking -> grant(sql, lacking, Names.quote(table)))
        .ifPresent(findings::add);
    if (holds(sql, OF_TABLE + "row_security_active(c.oid)", table.schema(), table.name())) {
      findings.add(
          new Finding(
              "Row security on the target table " + table + " applies to the sink's user.",
              "ALTER ROLE " + role(sql) + " BYPASSRLS;"));
    }
    return findings;
  }

  @Override
  public List<Finding> toAlter(Sql sql, TableName table) {
    if (holds(sql, OF_TABLE + "pg_has_role(c.relowner, 'USAGE')", table.schema(), table.name())) {
      return List.of();
    }
    return List.of(
        new Finding(
            "The user %s does not own %s, so it cannot add or change its columns."
                .formatted(role(sql), table),
            "Set target.schema to strict and run the DDL yourself. Or:\nALTER TABLE %s OWNER TO %s;"
                .formatted(Names.quote(table), role(sql))));
  }

  private static List<Finding> onSchema(Sql sql, String schema, String privilege) {
    return holds(sql, "select where has_schema_privilege(?::text, ?::text)", schema, privilege)
        ? List.of()
        : List.of(grant(sql, privilege, "SCHEMA " + Names.quote(schema)));
  }

  private static Finding grant(Sql sql, String privileges, String object) {
    String role = role(sql);
    return new Finding(
        "The user %s lacks %s on %s.".formatted(role, privileges, object),
        "GRANT %s ON %s TO %s;".formatted(privileges, object, role));
  }

  private static String role(Sql sql) {
    return Names.quote(value(sql, "current_user"));
  }

  private static String database(Sql sql) {
    return Names.quote(value(sql, "current_database()"));
  }

  private static String value(Sql sql, String expression) {
    return sql.first("select " + expression, row -> row.getString(1)).orElseThrow();
  }

  private static boolean holds(Sql sql, String query, Object... parameters) {
    return sql.first(query, row -> true, parameters).isPresent();
  }
}
