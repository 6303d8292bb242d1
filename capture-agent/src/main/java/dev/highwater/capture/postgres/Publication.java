package dev.highwater.capture.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.capture.spi.Outage;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One publication. The agent alters only one that it made for its slot.
 *
 * @param insertsOnly whether it is the one for append-only tables. PostgreSQL refuses updates and
 *     deletes on a table with no replica identity once a publication would send them
 */
record Publication(Sql sql, String name, String slot, boolean insertsOnly) {
  private static final Logger LOG = LoggerFactory.getLogger(Publication.class);

  /**
   * Without it, a server that has this option refuses edits where the identity has such a column.
   */
  static final String GENERATED = "publish_generated_columns = stored";

  private static final String DESCRIBE =
      """
      SELECT oid::int8, xmin::text, {pubviaroot} AS via_root, puballtables,
        {pubgencols} = 's' AS generated, pubinsert AND {pubtruncate} AS adds,
        pubupdate AND pubdelete AS edits, pg_has_role(pubowner, 'USAGE') AS owned,
        obj_description(oid, 'pg_publication') IS NOT DISTINCT FROM ? AS marked,
        (SELECT string_agg(objid::text, ',' ORDER BY objid) FROM pg_depend
          WHERE refclassid = 'pg_publication'::regclass AND refobjid = p.oid
            AND classid <> 'pg_publication_rel'::regclass) AS schemas
      FROM pg_publication p WHERE pubname = ?
      """;

  /** Through JSON, because older servers lack the last three columns. */
  private static final String MEMBERS =
      """
      SELECT r.oid::int8, nspname, relname, relispartition, to_jsonb(r) ->> 'prqual' IS NOT NULL AS filtered,
        to_jsonb(r) ->> 'prattrs' IS NOT NULL AS narrowed, (to_jsonb(r) ->> 'prexcept')::bool AS excepted
      FROM pg_publication_rel r JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
      WHERE prpubid = ?::oid
      """;

  private static final String LOCKS =
      """
      SELECT DISTINCT format('%s by %s', relation::regclass, coalesce('the process ' || pid, 'a prepared transaction'))
      FROM pg_locks JOIN pg_class c ON c.oid = relation
      WHERE mode = 'AccessExclusiveLock' AND relkind IN ('r', 'p') AND relpersistence = 'p'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      ORDER BY 1 LIMIT 5
      """;

  /**
   * What the catalog says of it.
   *
   * @param version changes whenever its options or its schemas are set
   * @param generated whether it sends stored generated columns
   * @param marked whether the agent made it
   */
  record State(
      long oid,
      String version,
      boolean viaRoot,
      boolean generated,
      boolean allTables,
      boolean adds,
      boolean edits,
      boolean owned,
      boolean marked,
      Map<TableName, Member> members) {
    boolean ours() {
      return owned && marked;
    }

    /** Whether its list alone shows that it sends the table's changes under the table's name. */
    boolean plainlySends(Table table) {
      Member member = members.get(table.name());
      return member != null
          && !member.excepted()
          && !member.partition()
          && (viaRoot || !table.partitioned());
    }
  }

  /** A table that it names, to send it or as an exception from all tables. */
  record Member(
      long oid,
      TableName table,
      boolean partition,
      boolean filtered,
      boolean narrowed,
      boolean excepted) {}

  Optional<State> state() {
    if (!sql.has(Feature.PUBLICATIONS)) {
      return Optional.empty();
    }
    return sql.first(
        sql.version().adapt(DESCRIBE),
        row ->
            new State(
                row.getLong("oid"),
                row.getString("xmin") + "/" + row.getString("schemas"),
                row.getBoolean("via_root"),
                row.getBoolean("generated"),
                row.getBoolean("puballtables"),
                row.getBoolean("adds"),
                row.getBoolean("edits"),
                row.getBoolean("owned"),
                row.getBoolean("marked"),
                members(row.getLong("oid"))),
        mark(),
        name);
  }

  private Map<TableName, Member> members(long oid) {
    return sql
        .list(
            MEMBERS,
            row ->
                new Member(
                    row.getLong(1),
                    new TableName(row.getString(2), row.getString(3)),
                    row.getBoolean("relispartition"),
                    row.getBoolean("filtered"),
                    row.getBoolean("narrowed"),
                    row.getBoolean("excepted")),
            oid)
        .stream()
        .collect(Collectors.toMap(Member::table, member -> member));
  }

  /**
   * Returns the tables whose changes it sends under their own names. Newer servers lock each of
   * them for that.
   */
  Set<TableName> published() {
    try {
      return Set.copyOf(
          sql.list(
              "SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = ?",
              row -> new TableName(row.getString(1), row.getString(2)),
              name));
    } catch (SqlFailure failure) {
      List<String> locks =
          failure.is(SqlFailure.LOCK_TIMEOUT)
              ? sql.list(LOCKS, row -> row.getString(1))
              : List.of();
      throw locks.isEmpty()
          ? failure
          : new Outage(
              "The publication %s cannot be read while one of its tables is locked: %s."
                  .formatted(name, String.join(", ", locks)),
              failure);
    }
  }

  /** Returns the statements that create it as the agent's own, with no table. */
  String ownCreation() {
    return creation(List.of())
        + " COMMENT ON PUBLICATION "
        + Sql.identifier(name)
        + " IS "
        + Sql.literal(mark())
        + ";";
  }

  String creation(List<Table> tables) {
    StringJoiner options = new StringJoiner(", ", " WITH (", ")").setEmptyValue("");
    if (insertsOnly) {
      options.add(operations());
    } else if (sql.has(Feature.PUBLISHED_GENERATED_COLUMNS)) {
      options.add(GENERATED);
    }
    if (sql.has(Feature.PARTITIONS_UNDER_ROOT)) {
      options.add("publish_via_partition_root = true");
    }
    return "CREATE PUBLICATION %s%s%s;"
        .formatted(
            Sql.identifier(name),
            tables.isEmpty()
                ? ""
                : tables.stream().map(Table::rowsInSql).collect(joining(", ", " FOR TABLE ", "")),
            options);
  }

  String operations() {
    return "publish = 'insert"
        + (insertsOnly ? "" : ", update, delete")
        + (sql.has(Feature.LOGGED_TRUNCATE) ? ", truncate'" : "'");
  }

  /** Brings the agent's own publication in line with the tables, as far as locks on them allow. */
  void align(State state, List<Table> tables) {
    Set<TableName> surplus = new HashSet<>(state.members().keySet());
    for (Table table : tables) {
      if (!surplus.remove(table.name()) && tryTo("ADD TABLE " + table.rowsInSql())) {
        LOG.info("Added {} to the publication {}.", table.name(), name);
      }
    }
    // Left in, a table with no key would refuse the application's updates.
    for (TableName table : surplus) {
      if (tryTo("DROP TABLE ONLY " + Sql.identifier(table))) {
        LOG.info("Removed {} from the publication {}.", table, name);
      }
    }
  }

  private boolean tryTo(String action) {
    try {
      sql.execute(alter(action));
      return true;
    } catch (SqlFailure failure) {
      if (failure.is(SqlFailure.LOCK_TIMEOUT) || failure.isOutdatedStatement()) {
        return false;
      }
      throw failure;
    }
  }

  /** Removes it if the agent made it, and says so. */
  Optional<String> drop() {
    return state()
        .map(
            state -> {
              if (!state.marked()) {
                return "Left the publication " + name + ", which Highwater did not make.";
              }
              sql.execute("DROP PUBLICATION " + Sql.identifier(name));
              return "Dropped the publication " + name + ".";
            });
  }

  String alter(String action) {
    return "ALTER PUBLICATION " + Sql.identifier(name) + " " + action + ";";
  }

  private String mark() {
    return "Created by Highwater for the slot " + slot;
  }
}
