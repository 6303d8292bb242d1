package dev.highwater.jdbc.internal;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Orders the work on a consumer's tables. Keys are locked first: a delete and an insert of an
 * absent row touch nothing in common, so without a lock two writers could each miss the other.
 */
final class Mirror {
  private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);

  private final Dialect dialect;
  private final Dialect.Store store;
  private final MirrorOptions options;
  private final TableRegistry registry;
  private final TableSetup setup;
  private final Settling settling;
  private final Obstacles obstacles;
  private final Staging staging;
  private final PreparedTables tables = new PreparedTables();
  private final Map<TableName, TableSchema> latestShapes = new ConcurrentHashMap<>();

  Mirror(Dialect dialect, Dialect.Store store, MirrorOptions options) {
    this.dialect = dialect;
    this.store = store;
    this.options = options;
    registry = new TableRegistry(store);
    obstacles = new Obstacles(store.interference(), registry);
    setup = new TableSetup(store, registry, obstacles, options);
    settling = new Settling(store, registry, options);
    staging = new Staging(store);
  }

  String prepare(Supplier<Sql> connections, TableSchema schema) {
    latestShapes.put(schema.name(), schema);
    if (!tables.isFresh(schema)) {
      try (Sql sql = connections.get()) {
        store.requireRegistered(sql);
        PreparedTable table = setup.prepare(sql, schema, tables.takeReturn(schema));
        sql.commit();
        tables.put(schema, table);
      }
    }
    return Integer.toString(tables.get(schema).entry().id());
  }

  /** Returns the tables that their next preparation will make or register anew. */
  Set<TableName> droppedTables(Sql sql) {
    Map<TableName, TableName> targets = registry.targets(sql);
    Set<TableName> present = store.catalog().mirrors(sql, targets.values());
    Set<TableName> dropped =
        targets.entrySet().stream()
            .filter(
                table ->
                    !present.contains(table.getValue())
                        || !table.getValue().equals(store.catalog().targetOf(table.getKey())))
            .map(Map.Entry::getKey)
            .collect(Collectors.toCollection(HashSet::new));
    for (TableRegistry.Entry entry : registry.withGaps(sql)) {
      TableName source = entry.source();
      if (!dropped.contains(source)
          && store
              .catalog()
              .read(sql, store.catalog().targetOf(source))
              .filter(shape -> entry.gaps().callForRenewal(shape, latestShapes.get(source)))
              .isPresent()) {
        dropped.add(source);
      }
    }
    tables.doubtAll(dropped);
    return dropped;
  }

  Outcome write(Sql sql, List<Change<Row>> changes) {
    List<Change<Row>> truncates = new ArrayList<>();
    Map<TableSchema, List<Change<Row>>> byTable = new LinkedHashMap<>();
    BitSet buckets = new BitSet();
    for (Change<Row> change :
        changes.stream().sorted(Comparator.comparing(Change::position)).toList()) {
      if (change instanceof Change.Truncate) {
        truncates.add(change);
        buckets.set(0, Dialect.Store.KEY_BUCKETS);
      } else {
        byTable.computeIfAbsent(change.origin().schema(), unused -> new ArrayList<>()).add(change);
        buckets.set(change.key().bucket(Dialect.Store.KEY_BUCKETS));
      }
    }
    Tally tally = new Tally();
    if (!buckets.isEmpty()) {
      dialect.beforeRows(sql);
      store.lock(sql, buckets);
    }
    // A cascading truncate lists parents first, and the target's foreign keys want them last.
    Collections.reverse(truncates);
    for (Change<Row> truncate : truncates) {
      tables.doubtingOnTrouble(truncate.table(), tally, () -> truncate(sql, truncate, tally));
    }
    Optional<Outcome> joint = new JointWrite(sql, store, tables).attempt(byTable);
    if (joint.isPresent()) {
      tally.add(joint.get());
    } else {
      for (List<Change<Row>> run : ShapeRuns.of(byTable)) {
        TableSchema schema = run.get(0).origin().schema();
        tables.doubtingOnTrouble(schema.name(), tally, () -> write(sql, schema, run, tally));
      }
    }
    return tally.outcome();
  }

  Map<Change<Row>, Position> versions(Sql sql, List<Change<Row>> changes) {
    dialect.beforeRows(sql);
    IdentityHashMap<Change<Row>, Position> found = new IdentityHashMap<>();
    changes.stream()
        .filter(change -> !(change instanceof Change.Truncate))
        .collect(Collectors.groupingBy(change -> change.origin().schema()))
        .forEach(
            (schema, rows) -> {
              TargetTable table = tables.get(schema).statements();
              if (table != null) {
                tables.doubtingOnTrouble(
                    schema.name(),
                    new Tally(),
                    () -> new TableWriter(sql, table).readVersions(rows, found));
              }
            });
    return found;
  }

  private void write(Sql sql, TableSchema schema, List<Change<Row>> changes, Tally tally) {
    PreparedTable table = tables.get(schema);
    TargetTable statements = table.statements();
    if (statements == null || table.outdated()) {
      Position newest = changes.get(changes.size() - 1).position();
      if (isSuperseded(sql, table, newest)) {
        return;
      }
      tables.noteReturn(schema, newest);
      throw TableRegistry.stale();
    }
    if (!table.standIns().isEmpty()
        && changes.stream().anyMatch(Change.Backfilled.class::isInstance)) {
      registry.noteCopy(sql, table.entry(), table.standIns());
    }
    // Another producer's snapshot may be older than a column that a faster queue has added.
    if (!schema.isFromOtherProducer()
        && (!table.lacked().isEmpty() || !table.entry().gaps().recalled().isEmpty())) {
      changes.stream()
          .filter(Change.Backfilled.class::isInstance)
          .map(Change::position)
          .max(Comparator.naturalOrder())
          .ifPresent(snapshot -> registry.noteLacked(sql, table.entry(), table.lacked(), snapshot));
    }
    List<Change<Row>> visible = changes;
    if (schema.isAppendOnly() && changes.stream().anyMatch(Change.Backfilled.class::isInstance)) {
      visible = staging.hide(sql, registry.current(sql, table.entry()), statements, changes, tally);
    }
    new FaultIsolation(sql, statements, tally, false).write(visible);
  }

  /**
   * Whether changes up to this position, of a shape that the table does not have, are from before
   * it got its own. The backfill that follows a change of key or type then covers them.
   */
  private boolean isSuperseded(Sql sql, PreparedTable table, Position newest) {
    TableRegistry.Entry entry = registry.current(sql, table.entry());
    if (entry.floor().isAfter(newest)) {
      return true;
    }
    return table.statements() == null
        && (!newest.isAfter(entry.keyedAt())
            || sql.first(
                    "select 1 from " + target(entry) + " where _hw_version > ? limit 1",
                    row -> true,
                    (Object) newest.toBytes())
                .isPresent());
  }

  private void truncate(Sql sql, Change<Row> change, Tally tally) {
    TableRegistry.Entry entry =
        registry.find(sql, change.table()).orElseThrow(TableRegistry::stale);
    try {
      tally.wrote(
          sql.attempt(
              () -> {
                if (!registry.raiseFloor(sql, entry, change.position())) {
                  return 0;
                }
                staging.discardBelow(sql, entry, change.position());
                return remove(
                    sql,
                    entry,
                    "(_hw_version is null or _hw_version < ?)",
                    change.position(),
                    options.softDeletes());
              }));
    } catch (SinkException e) {
      tally.refuse(change, sql.rowsFault(e).orElseThrow(() -> e));
    }
  }

  long sweep(Sql sql, TableName table, Position snapshot, Collection<Origin> spared) {
    dialect.beforeRows(sql);
    store.lockAll(sql);
    TableRegistry.Entry entry = registry.find(sql, table).orElse(null);
    // A later copy has displaced this one's hidden rows, and its own sweep will do the work.
    if (entry == null || staging.hasAbove(sql, entry, snapshot)) {
      return 0;
    }
    // After a restart, a sweep can be due before any table has been prepared.
    List<Obstacles.Obstacle> inTheWay = obstacles.of(sql, store.catalog().targetOf(table));
    if (!inTheWay.isEmpty()) {
      throw Obstacles.stopFor(inTheWay);
    }
    for (Origin origin : spared) {
      TargetTable target = tables.get(origin.schema()).statements();
      if (target != null && new TableWriter(sql, target).canHold(origin.key())) {
        // At the snapshot's version the row outlives the sweep, and its backfilled row still wins.
        target.update(
            sql, List.of(), List.of(new TargetTable.Write(origin.key(), snapshot, unused -> null)));
      }
    }
    registry.raiseFloor(sql, entry, snapshot);
    registry.noteSweep(sql, entry, snapshot);
    // An append-only table's older rows were not deleted in the source. The copy has them anew.
    long removed =
        remove(
            sql,
            entry,
            "_hw_version < ?",
            snapshot,
            options.softDeletes() && !entry.isAppendOnly());
    return Math.max(0, removed - staging.reveal(sql, entry, snapshot));
  }

  /** Removes the live rows that meet a condition on {@code position}. */
  private int remove(
      Sql sql, TableRegistry.Entry entry, String condition, Position position, boolean softly) {
    byte[] bytes = position.toBytes();
    String where = " where " + (options.softDeletes() ? "not _hw_deleted and " : "") + condition;
    return softly
        ? sql.update(
            "update " + target(entry) + " set _hw_deleted = true, _hw_version = ?" + where,
            bytes,
            bytes)
        : sql.update("delete from " + target(entry) + where, (Object) bytes);
  }

  /** Ends what text stood in for. If that fails, the table's next preparation does it. */
  void settle(Supplier<Sql> connections, TableName table) {
    try (Sql sql = connections.get()) {
      settling.settle(sql, table);
      sql.commit();
    } catch (SinkException e) {
      LOG.warn(
          "The column types of {} are looked at again with its next change. {}",
          table,
          e.getMessage());
    }
    tables.doubtAll(Set.of(table));
  }

  void raiseFloor(Sql sql, TableName table, Position floor) {
    dialect.beforeRows(sql);
    store.lockAll(sql);
    registry
        .find(sql, table)
        .ifPresent(
            entry -> {
              registry.raiseFloor(sql, entry, floor);
              staging.discardBelow(sql, entry, floor);
            });
  }

  private String target(TableRegistry.Entry entry) {
    return store.ddl().quote(store.catalog().targetOf(entry.source()));
  }
}
