package dev.highwater.jdbc.internal;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Writes the streamed changes of several tables under one savepoint, with one read of their guards.
 * With few rows for each table, those statements would cost more than the rows do.
 */
final class JointWrite {
  private record Share(TableName name, TargetTable table, List<Change<Row>> changes) {}

  private final Sql sql;
  private final Dialect.Store store;
  private final PreparedTables tables;

  JointWrite(Sql sql, Dialect.Store store, PreparedTables tables) {
    this.sql = sql;
    this.store = store;
    this.tables = tables;
  }

  /** Returns nothing, and leaves no trace, if the tables must be written one by one. */
  Optional<Outcome> attempt(Map<TableSchema, List<Change<Row>>> byTable) {
    if (byTable.size() < 2) {
      return Optional.empty();
    }
    List<Share> shares = new ArrayList<>();
    Set<TableName> names = new HashSet<>();
    for (Map.Entry<TableSchema, List<Change<Row>>> each : byTable.entrySet()) {
      TableName name = each.getKey().name();
      PreparedTable prepared = tables.get(each.getKey());
      TargetTable table = prepared.statements();
      // A table's second shape must see the marks that its first has left.
      if (!names.add(name)
          || table == null
          || prepared.outdated()
          || each.getValue().stream().anyMatch(Change.Backfilled.class::isInstance)) {
        return Optional.empty();
      }
      shares.add(new Share(name, table, each.getValue()));
    }
    return sql.unlessRefused(() -> write(shares));
  }

  private Outcome write(List<Share> shares) {
    Map<TargetTable, List<Key>> keys = new HashMap<>();
    shares.forEach(
        share -> keys.put(share.table(), share.changes().stream().map(Change::key).toList()));
    Map<TargetTable, TargetTable.Guards> guards = store.guards(sql, keys);
    Tally tally = new Tally();
    for (Share share : shares) {
      TableWriter writer = new TableWriter(sql, share.table());
      tables.doubtingOnTrouble(
          share.name(),
          tally,
          () -> tally.add(writer.write(share.changes(), guards.get(share.table()))));
    }
    return tally.outcome();
  }
}
