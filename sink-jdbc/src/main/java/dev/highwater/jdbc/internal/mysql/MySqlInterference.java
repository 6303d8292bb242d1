package dev.highwater.jdbc.internal.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.jdbc.internal.Interference;
import dev.highwater.jdbc.internal.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** MySQL's foreign keys, triggers and named locks. */
final class MySqlInterference implements Interference {
  /** MySQL has no states for triggers, and its client strips comments, so the name has to tell. */
  private static final String MEANT = "_hw_keep";

  private record Link(String name, TableName child, TableName parent) {}

  private final Server server;
  private final String pipeline;

  MySqlInterference(Server server, String pipeline) {
    this.server = server;
    this.pipeline = pipeline;
  }

  @Override
  public List<Cascade> cascades(Sql sql, Set<TableName> tables) {
    return tables.stream()
        .map(TableName::schema)
        .distinct()
        .flatMap(schema -> links(sql, schema).stream())
        .map(
            link ->
                new Cascade(
                    link.name(), List.of(link.child()), List.of(link.parent()), remedy(sql, link)))
        .toList();
  }

  private List<Link> links(Sql sql, String schema) {
    return sql.query(
        """
        select constraint_name, table_name, unique_constraint_schema, referenced_table_name
        from information_schema.referential_constraints where constraint_schema = ?
          and (delete_rule not in ('RESTRICT', 'NO ACTION') or update_rule not in ('RESTRICT', 'NO ACTION'))
        order by table_name, constraint_name""",
        row ->
            new Link(
                row.getString(1),
                server.folded(new TableName(schema, row.getString(2))),
                server.folded(new TableName(row.getString(3), row.getString(4)))),
        schema);
  }

  /** One statement cannot drop a foreign key and add another of that name. */
  private static List<String> remedy(Sql sql, Link link) {
    List<Map.Entry<String, String>> columns =
        sql.query(
            """
            select column_name, referenced_column_name from information_schema.key_column_usage
            where table_schema = ? and table_name = ? and constraint_name = ? and referenced_table_name is not null
            order by ordinal_position""",
            row -> Map.entry(Server.quote(row.getString(1)), Server.quote(row.getString(2))),
            link.child().schema(),
            link.child().name(),
            link.name());
    String alter = "ALTER TABLE " + Server.quote(link.child());
    return List.of(
        alter + " DROP FOREIGN KEY " + Server.quote(link.name()),
        alter
            + " ADD CONSTRAINT "
            + Server.quote(link.name())
            + columns.stream().map(Map.Entry::getKey).collect(joining(", ", " FOREIGN KEY (", ")"))
            + " REFERENCES "
            + Server.quote(link.parent())
            + columns.stream().map(Map.Entry::getValue).collect(joining(", ", " (", ")")));
  }

  @Override
  public List<Trigger> triggers(Sql sql, Set<TableName> tables) {
    return tables.stream()
        .map(TableName::schema)
        .distinct()
        .flatMap(schema -> triggers(sql, schema).stream())
        .filter(trigger -> !trigger.name().endsWith(MEANT))
        .toList();
  }

  /** A trigger before a delete can neither change the row nor skip it. */
  private List<Trigger> triggers(Sql sql, String schema) {
    return sql.query(
        """
        select trigger_name, event_object_table, action_timing = 'BEFORE' and event_manipulation <> 'DELETE', coalesce(action_statement, '')
        from information_schema.triggers where event_object_schema = ? order by trigger_name""",
        row ->
            new Trigger(
                row.getString(1),
                List.of(server.folded(new TableName(schema, row.getString(2)))),
                row.getBoolean(3),
                row.getString(4),
                "DROP TRIGGER " + Server.quote(new TableName(schema, row.getString(1))),
                "create it again under a name that ends in " + MEANT + "."),
        schema);
  }

  /** The server hides a routine's code from most users but its definer. */
  @Override
  public String routines() {
    return """
        select lower(routine_name), routine_definition from information_schema.routines
        where routine_definition is not null and routine_schema <> 'sys'""";
  }

  /** A running agent holds a lock that is named after its URL's database, if any, and pipeline. */
  @Override
  public Optional<String> ownCapture(Sql sql, TableSchema source, TableName target) {
    if (source.dialect().equals("postgresql") || !server.folded(source.name()).equals(target)) {
      return Optional.empty();
    }
    List<String> databases = new ArrayList<>(List.of(""));
    databases.addAll(
        sql.query("select schema_name from information_schema.schemata", row -> row.getString(1)));
    return sql.first(
            "select coalesce("
                + String.join(", ", Collections.nCopies(databases.size(), "is_used_lock(?)"))
                + ", 0)",
            row -> row.getLong(1),
            databases.stream().map(this::agentLock).toArray())
        .filter(connection -> connection != 0)
        .map(connection -> "its agent is connection " + connection + " of this server");
  }

  private String agentLock(String database) {
    return "highwater " + UUID.nameUUIDFromBytes((database + "/" + pipeline).getBytes(UTF_8));
  }
}
