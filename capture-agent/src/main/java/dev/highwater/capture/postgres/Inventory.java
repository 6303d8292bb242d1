package dev.highwater.capture.postgres;

import dev.highwater.TableName;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Tables;
import dev.highwater.spi.Check;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The selected tables, and which of them can be captured. A look describes only those that have
 * changed.
 */
final class Inventory {
  private record Entry(
      Table table, Map<String, String> facts, List<Finding> faults, List<Finding> denials) {
    List<Finding> findings() {
      return Stream.concat(faults.stream(), denials.stream()).toList();
    }
  }

  private final Sql sql;
  private final Catalog catalog;
  private final Selection selection;
  private final EditWarnings warnings = new EditWarnings();
  private Publications publications;
  private List<Catalog.Listed> listed = List.of();
  private Map<Long, Entry> entries = Map.of();
  private Map<TableName, Table> byName = Map.of();
  private Tables tables = new Tables(List.of(), Map.of());
  private boolean looked;
  private boolean aligned;

  Inventory(Sql sql, Catalog catalog, Selection selection, Publications publications) {
    this.sql = sql;
    this.catalog = catalog;
    this.selection = selection;
    this.publications = publications;
  }

  /** Takes the first look, which a session that only asks about the slot is spared. */
  private Map<Long, Entry> entries() {
    if (!looked) {
      look();
    }
    return entries;
  }

  Publications publications() {
    return publications;
  }

  List<Table> selected() {
    return entries().values().stream().map(Entry::table).toList();
  }

  /** Returns a selected table as it was at the last look. */
  Optional<Table> known(long oid) {
    return Optional.ofNullable(entries.get(oid)).map(Entry::table);
  }

  Optional<Table> known(TableName name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Returns checks for all that keeps a table from being captured. */
  List<Check.Named> checks() {
    return List.of(
        new Check.Named(
            "tables",
            () -> {
              entries();
              return selection.unmatched(listed);
            }),
        forEach("keys and replica identity", Entry::faults),
        forEach("grants on tables", Entry::denials),
        forEach("published tables", entry -> publications.findings(entry.table())));
  }

  private Check.Named forEach(String name, Function<Entry, List<Finding>> check) {
    return new Check.Named(
        name,
        () -> entries().values().stream().map(check).flatMap(List::stream).distinct().toList());
  }

  private List<Finding> findings(Entry entry) {
    return Stream.concat(entry.findings().stream(), publications.findings(entry.table()).stream())
        .toList();
  }

  /** Creates what is missing, and publishes the tables that can be captured. */
  Tables prepare() {
    entries();
    publications = publications.created();
    return align();
  }

  Optional<Tables> changed() {
    Map<Long, Entry> before = entries;
    Publications earlier = publications;
    look();
    publications = earlier.lookAgain();
    if (!publications.identity().equals(earlier.identity())) {
      throw new Outage("A publication was dropped or created.");
    }
    // A grant or a lock can end without a trace in the tables' facts.
    if (aligned
        && tables.held().isEmpty()
        && entries.equals(before)
        && publications.states().equals(earlier.states())) {
      return Optional.empty();
    }
    Tables old = tables;
    Tables now = align();
    boolean same =
        entries.equals(before)
            && publications.states().equals(earlier.states())
            && now.held().equals(old.held());
    return same ? Optional.empty() : Optional.of(now);
  }

  private void look() {
    listed = catalog.list();
    List<Catalog.Listed> chosen = selection.choose(listed, sql.has(Feature.PARTITIONS_UNDER_ROOT));
    Map<Long, Map<String, String>> facts =
        TableFacts.read(
            sql,
            chosen.stream().map(Catalog.Listed::oid).toList(),
            chosen.stream()
                .filter(table -> catalog.rulesOf(table.name()).appendOnly())
                .map(Catalog.Listed::oid)
                .toList());
    Map<Long, Entry> now = new LinkedHashMap<>();
    for (Catalog.Listed table : chosen) {
      Entry known = entries.get(table.oid());
      Map<String, String> own = facts.get(table.oid());
      if (known != null
          && known.facts().equals(own)
          && known.findings().isEmpty()
          && known.table().name().equals(table.name())) {
        now.put(table.oid(), known);
      } else if (own != null) {
        catalog
            .describe(table.oid(), catalog.rulesOf(table.name()))
            .filter(found -> found.name().equals(table.name()))
            .ifPresent(
                found -> {
                  TableCheck check = new TableCheck(sql, catalog, found);
                  now.put(table.oid(), new Entry(found, own, check.faults(), check.denials()));
                });
      }
    }
    entries = now;
    looked = true;
    byName = selected().stream().collect(Collectors.toMap(Table::name, table -> table));
  }

  private Tables align() {
    Map<TableName, List<Finding>> held = new LinkedHashMap<>(selection.missing(listed));
    List<Entry> usable = new ArrayList<>();
    for (Entry entry : entries.values()) {
      List<Finding> findings = findings(entry);
      if (findings.isEmpty()) {
        usable.add(entry);
      } else {
        held.put(entry.table().name(), findings);
      }
    }
    // A table that only cannot be copied stays published, so that handlers miss none of its
    // changes.
    List<Table> wanted =
        entries.values().stream()
            .filter(
                entry ->
                    !held.containsKey(entry.table().name())
                        || (publications.isPublished(entry.table())
                            && new TableCheck(sql, catalog, entry.table())
                                .loggingProblems()
                                .isEmpty()))
            .map(Entry::table)
            .toList();
    publications = publications.alignedWith(wanted);
    aligned = publications.nameOnly(wanted.stream().map(Table::name).collect(Collectors.toSet()));
    List<Tables.Captured> captured = new ArrayList<>();
    for (Entry entry : usable) {
      Table table = entry.table();
      if (publications.isPublished(table)) {
        captured.add(
            new Tables.Captured(
                table.projection().schema(), publications.factsOf(table, entry.facts(), warnings)));
      } else {
        held.put(
            table.name(),
            List.of(
                new Finding(
                    table.name() + " is locked, so it cannot be published yet.",
                    "Let the transaction that alters or vacuums it end.")));
      }
    }
    tables = new Tables(captured, held);
    return tables;
  }
}
