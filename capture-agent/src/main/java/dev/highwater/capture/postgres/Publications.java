package dev.highwater.capture.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The publications that select what the log sends, as of one look: the main one, and one for
 * append-only tables. The agent makes both at once, because a slot cannot read changes from before
 * any publication that it uses.
 *
 * <p>A server with no publications sends every table, and none is found or made there.
 */
final class Publications {
  private static final String INSERTS_SUFFIX = "_inserts";
  private static final int LONGEST_NAME = 63;

  private record Found(Publication publication, Publication.State state) {}

  private final Sql sql;
  private final Publication main;
  private final Publication inserts;
  private final Optional<Found> foundMain;
  private final Optional<Found> foundInserts;
  private final Map<String, Set<TableName>> published = new HashMap<>();

  Publications(Sql sql, String name, String slot) {
    this.sql = sql;
    this.main = new Publication(sql, name, slot, false);
    this.inserts = new Publication(sql, insertsName(name), slot, true);
    this.foundMain = main.state().map(state -> new Found(main, state));
    this.foundInserts = inserts.state().map(state -> new Found(inserts, state));
  }

  private static String insertsName(String name) {
    String stem = name;
    while ((stem + INSERTS_SUFFIX).getBytes(UTF_8).length > LONGEST_NAME) {
      stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
    }
    return stem + INSERTS_SUFFIX;
  }

  Publications lookAgain() {
    return new Publications(sql, main.name(), main.slot());
  }

  private List<Found> found() {
    return Stream.concat(foundMain.stream(), foundInserts.stream()).toList();
  }

  List<Publication.State> states() {
    return found().stream().map(Found::state).toList();
  }

  List<String> names() {
    return found().stream().map(found -> found.publication().name()).toList();
  }

  /** Other publications send other changes, which would shift the ordinals of a replay. */
  String identity() {
    return states().stream().map(state -> Long.toString(state.oid())).collect(joining(" and "));
  }

  /** Returns why the main publication, if it is missing, cannot be made for these tables. */
  List<Finding> creationFindings(List<Table> tables) {
    if (foundMain.isPresent()
        || !sql.has(Feature.PUBLICATIONS)
        || tables.isEmpty()
        || (sql.one(
                "SELECT has_database_privilege(current_database(), 'CREATE')",
                row -> row.getBoolean(1))
            && tables.stream().allMatch(this::owns))) {
      return List.of();
    }
    Map<Boolean, List<Table>> byKind =
        tables.stream().collect(Collectors.partitioningBy(table -> table.rules().appendOnly()));
    List<Table> appendOnly = requireNonNull(byKind.get(true));
    return List.of(
        new Finding(
            "The publication "
                + main.name()
                + " does not exist, and creating it takes CREATE on the database and ownership of the tables.",
            "Have their owner or a superuser run:\n"
                + main.creation(requireNonNull(byKind.get(false)))
                + (appendOnly.isEmpty() || foundInserts.isPresent()
                    ? ""
                    : "\n" + inserts.creation(appendOnly))));
  }

  /** Returns what hides changes of the table, unless the agent can mend it. */
  List<Finding> findings(Table table) {
    Found home = homeOf(table).orElse(null);
    if (home == null) {
      return List.of();
    }
    Publication publication = home.publication();
    Publication.State state = home.state();
    List<Finding> findings = new ArrayList<>();
    if (!state.adds() || !(state.edits() || table.rules().appendOnly())) {
      findings.add(
          hides(
              home,
              "publishes only some kinds of change",
              publication.alter("SET (" + publication.operations() + ")")));
    }
    if (sql.has(Feature.PUBLISHED_GENERATED_COLUMNS)
        && state.edits()
        && !state.generated()
        && table.generated().stream().anyMatch(column -> table.logs(List.of(column)))) {
      findings.add(
          new Finding(
              "The publication %s leaves out generated columns, and the replica identity of %s has one, so the server would refuse its updates and deletes."
                  .formatted(publication.name(), table.name()),
              publication.alter("SET (" + Publication.GENERATED + ")")));
    }
    if (!state.viaRoot() && table.partitioned() && sql.has(Feature.PARTITIONS_UNDER_ROOT)) {
      findings.add(
          hides(
              home,
              "publishes partitions under their own names, not their table's",
              publication.alter("SET (publish_via_partition_root = true)")));
    }
    Publication.Member member = state.members().get(table.name());
    String add = publication.alter("ADD TABLE " + table.rowsInSql());
    if (member != null && (member.filtered() || member.narrowed())) {
      findings.add(
          hides(
              home,
              "has a " + (member.filtered() ? "row filter" : "column list") + " on " + table.name(),
              publication.alter("DROP TABLE " + table.rowsInSql()) + "\n" + add));
    }
    if (isPublished(table) || (state.ours() && owns(table))) {
      return findings;
    }
    if (member != null && member.excepted()) {
      findings.add(
          hides(
              home,
              "makes an exception of " + table.name(),
              "Take it off the publication's EXCEPT list, or name another publication."));
    } else if (member == null && !state.allTables()) {
      boolean blocksEdits = state.edits() && table.rules().appendOnly();
      findings.add(
          hides(
              home, "lacks " + table.name(), blocksEdits ? inserts.creation(List.of(table)) : add));
    } else if (state.viaRoot() && table.logged()) {
      findings.add(
          hides(
              home,
              "publishes the partition " + table.name() + " under its table's name",
              "List that table instead, or name another publication."));
    }
    return findings;
  }

  private Optional<Found> homeOf(Table table) {
    boolean inForeignMain =
        foundMain.filter(found -> !found.state().ours() && publishes(found, table)).isPresent();
    return table.rules().appendOnly() && !inForeignMain
        ? foundInserts.or(() -> foundMain)
        : foundMain;
  }

  boolean isPublished(Table table) {
    return !sql.has(Feature.PUBLICATIONS)
        || homeOf(table).filter(home -> publishes(home, table)).isPresent();
  }

  private boolean publishes(Found found, Table table) {
    return found.state().plainlySends(table)
        || published
            .computeIfAbsent(found.publication().name(), name -> found.publication().published())
            .contains(table.name());
  }

  /** Creates the agent's own publications, with no table, unless a person has made the main one. */
  Publications created() {
    String missing =
        (foundMain.isEmpty() ? main.ownCreation() : "")
            + (foundInserts.isEmpty() && foundMain.map(found -> found.state().ours()).orElse(true)
                ? inserts.ownCreation()
                : "");
    if (missing.isEmpty() || !sql.has(Feature.PUBLICATIONS)) {
      return this;
    }
    sql.execute("BEGIN; " + missing + " COMMIT");
    return lookAgain();
  }

  /** Makes the agent's own publications name just these tables. */
  Publications alignedWith(List<Table> tables) {
    for (Found found : found()) {
      if (found.state().ours()) {
        found
            .publication()
            .align(
                found.state(),
                tables.stream().filter(table -> homeOf(table).equals(Optional.of(found))).toList());
      }
    }
    return lookAgain();
  }

  /** Whether the agent's own publications name no table but these. */
  boolean nameOnly(Set<TableName> tables) {
    return states().stream()
        .allMatch(state -> !state.ours() || tables.containsAll(state.members().keySet()));
  }

  TableFacts factsOf(Table table, Map<String, String> read, EditWarnings warnings) {
    if (!sql.has(Feature.PUBLICATIONS)) {
      return TableFacts.of(sql, table, read, "", false, warnings);
    }
    Publication.State state = homeOf(table).orElseThrow().state();
    Publication.Member member = state.members().get(table.name());
    return TableFacts.of(
        sql,
        table,
        read,
        state.version() + "/" + (member == null ? 0 : member.oid()),
        member != null,
        warnings);
  }

  List<String> drop() {
    return Stream.of(main, inserts).flatMap(publication -> publication.drop().stream()).toList();
  }

  private boolean owns(Table table) {
    return sql.first(
            "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = ?::oid",
            row -> row.getBoolean(1),
            table.oid())
        .orElse(false);
  }

  private static Finding hides(Found found, String cause, String fix) {
    return new Finding(
        "The publication "
            + found.publication().name()
            + " "
            + cause
            + ", so changes would be missed.",
        fix);
  }
}
