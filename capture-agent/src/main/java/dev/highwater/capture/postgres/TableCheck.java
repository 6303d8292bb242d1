package dev.highwater.capture.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.spi.Check;
import dev.highwater.spi.Check.Finding;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * That all of a table's changes are logged with a key, and that the agent may read all its rows.
 */
record TableCheck(Sql sql, Catalog catalog, Table table) implements Check {
  private static final String ACCESS =
      """
      SELECT current_user AS role, has_schema_privilege(relnamespace, 'USAGE') AS may_use,
        NOT EXISTS (SELECT FROM unnest(?::text[]) AS name WHERE NOT has_column_privilege(oid, (SELECT attnum FROM pg_attribute WHERE attrelid = oid AND attname = name), 'SELECT')) AS may_select, row_security_active(oid) AS filtered
      FROM pg_class WHERE oid = ?::oid
      """;

  @Override
  public List<Finding> run() {
    return Stream.concat(faults().stream(), denials().stream()).toList();
  }

  /** Returns what is wrong with the table itself, or with its rules. */
  List<Finding> faults() {
    List<Finding> misfits = table.misfits();
    return misfits.isEmpty() ? loggingProblems() : misfits;
  }

  /** Returns what keeps the agent from reading its rows. */
  List<Finding> denials() {
    List<Finding> findings = new ArrayList<>();
    sql.list(ACCESS, this::accessProblems, table.published().toArray(String[]::new), table.oid())
        .forEach(findings::addAll);
    return findings;
  }

  /**
   * Returns what is wrong with how its changes are logged. Publishing such a table can make the
   * application's writes fail.
   */
  List<Finding> loggingProblems() {
    if (table.partitioned() && !sql.has(Feature.PARTITIONS_UNDER_ROOT)) {
      return List.of(
          new Finding(
              table.name()
                  + " is partitioned, and before PostgreSQL 13 the log carries its changes only under its partitions' names.",
              "List its partitions in its place, and move any of its settings to them. Or upgrade the source."));
    }
    List<Finding> findings = new ArrayList<>();
    boolean keyed = !table.rules().appendOnly();
    Optional<Finding> keyProblem = keyed ? keyProblem() : Optional.empty();
    keyProblem.ifPresent(findings::add);
    List<Table> stores = table.partitioned() ? catalog.leaves(table) : List.of(table);
    for (Table store : stores) {
      if (!store.logged()) {
        findings.add(
            new Finding(
                store.name() + " is unlogged, so its changes never reach the log.",
                alter(store, "SET LOGGED")));
      }
      if (keyed && keyProblem.isEmpty() && !store.logs(table.keyColumns())) {
        findings.add(
            new Finding(
                "%s, a partition of %s, has a replica identity that does not cover the primary key."
                    .formatted(store.name(), table.name()),
                alter(store, "REPLICA IDENTITY DEFAULT")));
      }
      if (keyed) {
        virtualColumnProblem(store).ifPresent(findings::add);
      }
    }
    return findings;
  }

  /** No publication can send a virtual column, and the server insists on the whole identity. */
  private Optional<Finding> virtualColumnProblem(Table store) {
    if (store.identity() != Table.FULL_IDENTITY || store.generated().isEmpty()) {
      return Optional.empty();
    }
    return sql.first(
        "SELECT attname FROM pg_attribute WHERE attrelid = ?::oid AND attgenerated = 'v' AND NOT attisdropped",
        row ->
            new Finding(
                "%s has the replica identity FULL and the virtual column %s, so once it is published the server would refuse its updates and deletes."
                    .formatted(store.name(), row.getString(1)),
                "Drop the column, or rely on a primary key:\n"
                    + alter(store, "REPLICA IDENTITY DEFAULT")),
        store.oid());
  }

  private Optional<Finding> keyProblem() {
    KeyIndex primary = table.primaryKey().orElse(null);
    KeyIndex key =
        table
            .key()
            .filter(index -> !table.partitioned() || table.logsByDefault(index.columns()))
            .orElse(null);
    if (key != null) {
      return key.columns().stream()
          .filter(table.generated()::contains)
          .findFirst()
          .map(
              column ->
                  new Finding(
                      "The key of %s holds the generated column %s, which the log does not carry."
                          .formatted(table.name(), column),
                      "Choose another key, or make it a plain column:\n"
                          + alter(
                              table,
                              "ALTER COLUMN " + Sql.identifier(column) + " DROP EXPRESSION")));
    }
    if (!table.rules().key().isEmpty()) {
      return Optional.of(
          new Finding(
              "The replica identity of "
                  + table.name()
                  + (table.partitioned() ? ", or of its next partition," : "")
                  + " does not cover its key "
                  + table.rules().key()
                  + ", so updates and deletes cannot be matched.",
              table.partitioned()
                  ? "Give it a primary key with those columns."
                  : alter(table, "REPLICA IDENTITY FULL")));
    }
    if (primary == null) {
      String setting = "tables.\"" + table.name() + "\".";
      return Optional.of(
          new Finding(
              table.name() + " has no primary key, so its rows cannot be matched.",
              "Add one, or if rows are only ever inserted, set "
                  + setting
                  + "append-only."
                  + (table.partitioned()
                      ? ""
                      : "\nOr name unique columns in "
                          + setting
                          + "key"
                          + (table.identity() == Table.FULL_IDENTITY
                              ? "."
                              : ", and run: " + alter(table, "REPLICA IDENTITY FULL")))));
    }
    if (!primary.immediate()) {
      String columns = primary.columns().stream().map(Sql::identifier).collect(joining(", "));
      return Optional.of(
          new Finding(
              "The primary key of "
                  + table.name()
                  + " is deferrable, so it is no replica identity, and updates and deletes cannot be matched.",
              table.partitioned()
                  ? alter(
                      table,
                      "DROP CONSTRAINT "
                          + Sql.identifier(primary.name())
                          + ", ADD PRIMARY KEY ("
                          + columns
                          + ")")
                  : alter(table, "REPLICA IDENTITY FULL")));
    }
    return Optional.of(
        new Finding(
            "The replica identity of "
                + table.name()
                + " does not cover its primary key, so updates and deletes cannot be matched.",
            alter(table, "REPLICA IDENTITY DEFAULT")));
  }

  private List<Finding> accessProblems(ResultSet row) throws SQLException {
    String user = row.getString("role");
    String role = Sql.identifier(user);
    List<Finding> findings = new ArrayList<>();
    if (!row.getBoolean("may_use")) {
      findings.add(
          new Finding(
              "The user " + user + " may not use the schema of " + table.name() + ".",
              "GRANT USAGE ON SCHEMA "
                  + Sql.identifier(table.name().schema())
                  + " TO "
                  + role
                  + ";"));
    }
    if (!row.getBoolean("may_select")) {
      findings.add(
          new Finding(
              "The user " + user + " may not read " + table.name() + ".",
              "GRANT SELECT ON " + Sql.identifier(table.name()) + " TO " + role + ";"));
    }
    if (row.getBoolean("filtered")) {
      findings.add(
          new Finding(
              "Row security on "
                  + table.name()
                  + " applies to the user "
                  + user
                  + ", so a copy could miss rows.",
              "ALTER ROLE " + role + " BYPASSRLS;"));
    }
    return findings;
  }

  private static String alter(Table table, String action) {
    return "ALTER TABLE " + Sql.identifier(table.name()) + " " + action + ";";
  }
}
