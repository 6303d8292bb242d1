package dev.highwater.capture.postgres;

import dev.highwater.TableName;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceRows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads tables on one ordinary connection, each statement in a transaction of its own. */
final class PostgresRows implements SourceRows {
  private final Connections connections;
  private final Sql sql;
  private final Catalog catalog;
  private final List<TableName> tables = new ArrayList<>();
  private final Map<TableName, String> unreadable = new LinkedHashMap<>();

  PostgresRows(Connections connections, Selection selection) {
    this.connections = connections;
    try {
      sql = connections.open();
      new ServerCheck(sql, connections).requireSupportedPrimary();
      sql.execute("SET default_transaction_read_only = on; SET lock_timeout = '60s'");
      catalog = new Catalog(sql, selection.rules());
      List<Catalog.Listed> all = catalog.list();
      selection.missing(all).forEach((name, why) -> unreadable.put(name, why.get(0).problem()));
      selection.choose(all, sql.has(Feature.PARTITIONS_UNDER_ROOT)).stream()
          .flatMap(listed -> catalog.describe(listed.name()).stream())
          .forEach(this::add);
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  private void add(dev.highwater.capture.postgres.Table table) {
    if (table.isReadable()) {
      tables.add(table.name());
    } else {
      unreadable.put(
          table.name(),
          new TableCheck(sql, catalog, table)
              .run().stream().map(Object::toString).findFirst().orElse("It has no key."));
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
  public SourceRows.Table open(TableName name) {
    return catalog
        .describe(name)
        .filter(table -> table.isReadable())
        .map(table -> new CurrentRows(sql, table, catalog.estimate(table)))
        .orElseThrow(() -> new Outage(name + " has been dropped or has lost its key."));
  }

  @Override
  public void close() {
    connections.close();
  }
}
