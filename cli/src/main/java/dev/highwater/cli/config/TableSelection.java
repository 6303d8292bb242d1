package dev.highwater.cli.config;

import static dev.highwater.TablePattern.anyMatches;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.TableRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The three places that name tables, checked against each other. */
final class TableSelection {
  private static final String EXAMPLE = "[public.orders, public.order_*]";

  private final List<TablePattern> captured = new ArrayList<>();
  private final boolean capturedIsKnown;
  private final List<TablePattern> mirrored = new ArrayList<>();
  private final Map<TableName, TableName> renames = new LinkedHashMap<>();
  private final Map<TableName, TableRules> rules = new LinkedHashMap<>();
  private final Map<TableName, Setting> renamedBy = new LinkedHashMap<>();
  private final Map<TableName, Section> sections = new LinkedHashMap<>();

  TableSelection(Section source, Section target, Setting options) {
    List<Setting> listed =
        source.require("tables", "List them like " + EXAMPLE + ".").items(EXAMPLE);
    listed.forEach(item -> item.as(TablePattern::parse).ifPresent(captured::add));
    capturedIsKnown = !listed.isEmpty() && captured.size() == listed.size();

    if (!target.get("tables").isSet()) {
      mirrored.add(TablePattern.ALL);
    }
    for (Setting item : target.get("tables").items(EXAMPLE)) {
      Optional<TablePattern> pattern = item.as(TablePattern::parse);
      pattern.ifPresent(mirrored::add);
      pattern.ifPresent(wanted -> requireCaptured(wanted, item));
    }
    Section.named(options).forEach(this::readOptions);
    renamedBy.forEach(this::requireOwnDestination);
  }

  List<TablePattern> captured() {
    return List.copyOf(captured);
  }

  List<TablePattern> mirrored() {
    return List.copyOf(mirrored);
  }

  Map<TableName, TableName> renames() {
    return Map.copyOf(renames);
  }

  /** Returns each entry of the {@code tables} section, for the keys that only a target knows. */
  Map<TableName, Section> options() {
    return Collections.unmodifiableMap(sections);
  }

  Map<TableName, TableRules> rules() {
    return Map.copyOf(rules);
  }

  /**
   * Returns tables that would be written into captured ones, were source and target the same.
   *
   * @param database where the target puts a table that is not renamed, if not in the table's own
   *     schema
   */
  Optional<TablePattern> loop(Optional<String> database) {
    for (TablePattern from : captured) {
      for (TablePattern wanted : mirrored) {
        TablePattern both = wanted.isExact() ? wanted : from;
        TableName table = both.written();
        TablePattern written =
            new TablePattern(
                renames.getOrDefault(
                    table, new TableName(database.orElse(table.schema()), table.name())));
        if (Overlap.exists(from, wanted)
            && captured.stream().anyMatch(each -> Overlap.exists(each, written))) {
          return Optional.of(both);
        }
      }
    }
    return Optional.empty();
  }

  private void readOptions(String name, Setting entry) {
    Section options = TableOptions.open(entry);
    Optional<TableRules> own = TableOptions.read(entry, options);
    Optional<TableName> table = entry.attempt(name, TableSelection::oneTable);
    Optional<TableName> destination = options.get("target").as(TableSelection::oneTable);
    table.ifPresent(exact -> sections.put(exact, options));
    table.ifPresent(exact -> requireCaptured(new TablePattern(exact), entry));
    if (table.isPresent() && own.isPresent() && rules.put(table.get(), own.get()) != null) {
      entry.report("Another entry names the same table. Keep one of the two.");
    }
    if (table.isPresent() && destination.isPresent()) {
      renames.put(table.get(), destination.get());
      renamedBy.put(table.get(), options.get("target"));
    }
  }

  private void requireCaptured(TablePattern wanted, Setting where) {
    if (capturedIsKnown && captured.stream().noneMatch(from -> Overlap.exists(from, wanted))) {
      where.report("Nothing in source.tables matches " + wanted + ". Correct it, or add it there.");
    }
  }

  private void requireOwnDestination(TableName table, Setting where) {
    List<TableName> named = new ArrayList<>(renames.keySet());
    captured.stream().filter(TablePattern::isExact).forEach(exact -> named.add(exact.written()));
    named.stream()
        .filter(other -> !other.equals(table) && destination(other).equals(destination(table)))
        .filter(other -> anyMatches(mirrored, other) && anyMatches(mirrored, table))
        .findFirst()
        .ifPresent(
            other ->
                where.report(
                    other + " is also written to this table. Give each a target of its own."));
  }

  private TableName destination(TableName table) {
    return renames.getOrDefault(table, table);
  }

  private static TableName oneTable(String text) {
    TablePattern pattern = TablePattern.parse(text);
    if (!pattern.isExact()) {
      throw new IllegalArgumentException("A * cannot stand here. Name one table.");
    }
    return pattern.written();
  }
}
