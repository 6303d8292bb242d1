package dev.highwater.capture.mysql;

import dev.highwater.TableName;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceRows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads tables on one ordinary connection, each statement in a transaction of its own. */
final class MySqlRows implements SourceRows {
  private final Connections connections;
  private final Charsets charsets;
  private final Sql sql;
  private final Catalog catalog;
  private final List<TableName> tables = new ArrayList<>();
  private final Map<TableName, String> unreadable = new LinkedHashMap<>();

  MySqlRows(Connections connections, Selection selection) {
    this.connections = connections;
    this.charsets = new Charsets(connections);
    try {
      sql = connections.open();
      sql.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
      // The connection is idle while the pipeline is waited for, and a scan may be slowed down.
      sql.execute(
          "SET lock_wait_timeout = 60, innodb_lock_wait_timeout = 30, wait_timeout = 86400, net_write_timeout = 3600");
      catalog = new Catalog(sql, selection);
      List<TableName> all = catalog.tables();
      selection.unmatched(all).stream()
          .filter(pattern -> pattern.isExact())
          .forEach(
              pattern ->
                  unreadable.put(pattern.written(), "The source shows this user no such table."));
      all.stream()
          .filter(selection::includes)
          .flatMap(name -> catalog.read(name).stream())
          .forEach(this::add);
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  private void add(Definition table) {
    if (table.isHeld()) {
      unreadable.put(table.name(), table.obstacles().get(0).toString());
    } else {
      tables.add(table.name());
    }
  }

  @Override
  public List<TableName> tables() {
    return List.copyOf(tables);
  }

  @Override
  public Map<TableName, String> unreadable() {
    return Map.copyOf(unreadable);
  }

  @Override
  public Table open(TableName name) {
    return catalog
        .read(name)
        .filter(table -> !table.isHeld())
        .map(table -> new CurrentRows(sql, charsets, table, TableScan.estimate(sql, name)))
        .orElseThrow(() -> new Outage(name + " has been dropped, or can no longer be captured."));
  }

  @Override
  public void close() {
    connections.close();
  }
}
