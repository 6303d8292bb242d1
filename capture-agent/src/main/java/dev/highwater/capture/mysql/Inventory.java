package dev.highwater.capture.mysql;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.spi.Tables;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The selected tables as the catalog has them. One thread refreshes them, and any may look. */
final class Inventory {
  /** Definitions that were read while the binlog's end moved from one position to the other. */
  record Reading(long from, long to, Map<TableName, Definition> tables) {}

  private final Sql sql;
  private final Server server;
  private final Catalog catalog;
  private final Selection selection;
  private final StalledCopies stalled = new StalledCopies(this::outdate);
  private volatile boolean outdated;
  private volatile Reading latest = new Reading(0, 0, Map.of());

  Inventory(Sql sql, Server server, Selection selection) {
    this.sql = sql;
    this.server = server;
    this.catalog = new Catalog(sql, selection);
    this.selection = selection;
  }

  Reading latest() {
    return latest;
  }

  StalledCopies stalled() {
    return stalled;
  }

  /** Says that a refresh may find something new. */
  void outdate() {
    outdated = true;
  }

  boolean isOutdated() {
    return outdated;
  }

  /** Returns the selected tables as they are now, also those that cannot be captured. */
  List<Definition> selected() {
    return List.copyOf(definitions(catalog.tables(), database -> true).values());
  }

  /** Reports each table that is named but missing, or cannot be captured. */
  List<Finding> findings() {
    List<TableName> all = catalog.tables();
    List<Finding> findings = new ArrayList<>();
    selection.unmatched(all).forEach(pattern -> findings.add(unmatched(pattern)));
    definitions(all, database -> true).values().forEach(each -> findings.addAll(each.obstacles()));
    return findings;
  }

  /** Reports the selected databases that the binlog leaves out. It takes REPLICATION CLIENT. */
  List<Finding> unloggedDatabases() {
    return catalog.tables().stream()
        .filter(selection::includes)
        .map(TableName::schema)
        .distinct()
        .filter(server.loggedDatabases().negate())
        .map(Inventory::unlogged)
        .toList();
  }

  Tables refresh() {
    outdated = false;
    long from = server.end().position();
    List<TableName> all = catalog.tables();
    Map<TableName, Definition> definitions = definitions(all, server.loggedDatabases());
    latest = new Reading(from, server.end().position(), definitions);

    List<Tables.Captured> captured = new ArrayList<>();
    Map<TableName, List<Finding>> held = new HashMap<>();
    for (Definition table : definitions.values()) {
      List<Finding> obstacles =
          table.isHeld() ? table.obstacles() : stalled.obstacleOf(table).stream().toList();
      if (!obstacles.isEmpty()) {
        held.put(table.name(), obstacles);
      } else {
        captured.add(new Tables.Captured(table.projection().schema(), table));
      }
    }
    selection.unmatched(definitions.keySet()).stream()
        .filter(pattern -> pattern.isExact() && selection.patterns().contains(pattern))
        .forEach(pattern -> held.put(pattern.written(), List.of(unmatched(pattern))));
    return new Tables(captured, held);
  }

  private Map<TableName, Definition> definitions(List<TableName> all, Predicate<String> logged) {
    Map<TableName, Definition> definitions = new LinkedHashMap<>();
    for (TableName table : all.stream().filter(selection::includes).toList()) {
      if (logged.test(table.schema())) {
        catalog.read(table).ifPresent(definition -> definitions.put(table, definition));
      } else {
        definitions.put(
            table, Definition.held(table, selection.rulesOf(table), unlogged(table.schema())));
      }
    }
    return definitions;
  }

  private static Finding unlogged(String database) {
    return new Finding(
        "The source keeps the database " + database + " out of its binlog.",
        "Correct binlog-do-db or binlog-ignore-db in its option file, and restart it.");
  }

  private Finding unmatched(TablePattern pattern) {
    TableName written = pattern.written();
    String database = written.schema().contains("*") ? "*" : Sql.identifier(written.schema());
    return new Finding(
        "The source shows this user no table " + pattern + ".",
        "Correct it; letter case counts, and views cannot be captured. If it exists, run: GRANT SELECT ON %s.* TO %s;"
            .formatted(database, ServerCheck.account(sql)));
  }
}
