package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.MirroredTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session's tables: which are ready for rows, which are gone, and when each is merged. */
final class Mirror {
  /** How long what was read of the dataset's tables is trusted. Reading it is free of charge. */
  static final Duration RECHECK = Duration.ofMinutes(1);

  /** One source table. */
  static final class Target {
    final MirrorTable table;
    final Merger merger;

    /** A floor that goes into the log with the next changes, so that it alone causes no MERGE. */
    final AtomicReference<@Nullable Position> floor = new AtomicReference<>();

    private volatile Instant doubtedAt = Instant.MIN;

    private Target(MirrorTable table, Merger merger) {
      this.table = table;
      this.merger = merger;
    }

    /** Has the table looked at again before its next rows. */
    void doubt() {
      doubtedAt = Instant.now();
    }
  }

  /** A table that takes rows of one shape. */
  record Prepared(String id, Target target, LogRows rows, Appender appender, Instant at) {}

  private final Warehouse warehouse;
  private final Appenders appenders;
  private final LedgerTable ledger;
  private final Options options;
  private final String consumer;
  private final LongConsumer billed;
  private final Map<TableName, Target> targets = new ConcurrentHashMap<>();
  private final Map<TableSchema, Prepared> prepared = new ConcurrentHashMap<>();
  private final Set<TableName> suspects = ConcurrentHashMap.newKeySet();
  private volatile Instant nextListing = Instant.MIN;

  Mirror(
      Warehouse warehouse,
      Appenders appenders,
      LedgerTable ledger,
      Options options,
      String consumer,
      LongConsumer billed) {
    this.warehouse = warehouse;
    this.appenders = appenders;
    this.ledger = ledger;
    this.options = options;
    this.consumer = consumer;
    this.billed = billed;
  }

  Target target(TableName source) {
    return targets.computeIfAbsent(
        source,
        unused -> {
          MirrorTable table = new MirrorTable(warehouse, options, consumer, source);
          return new Target(table, new Merger(warehouse, table, options.mergeEvery, billed));
        });
  }

  /** Returns the tables that this session has had to do with. */
  Collection<Target> targets() {
    return targets.values();
  }

  String prepare(TableSchema schema) {
    Target target = target(schema.name());
    synchronized (target.table) {
      Instant now = Instant.now();
      Prepared known = prepared.get(schema);
      if (known != null
          && known.at().isAfter(target.doubtedAt)
          && now.isBefore(known.at().plus(RECHECK))) {
        return known.id();
      }
      MirrorTable.Found found = target.table.setUp(schema);
      List<String> name =
          Stream.concat(Stream.of(target.table.view), schema.key().stream()).toList();
      LedgerTable.Id entry = entryOf(schema.name());
      if (!name.equals(ledger.get(entry))) {
        ledger.commit(Map.of(entry, new LedgerTable.Edit(name, 1)), false);
      }
      // Other shapes of a table that was made anew must not go on under its old id.
      if (prepared.values().stream()
          .anyMatch(other -> other.target().equals(target) && !other.id().equals(found.id()))) {
        target.floor.set(null);
        prepared.replaceAll(
            (shape, other) ->
                other.target().equals(target)
                    ? new Prepared(found.id(), target, other.rows(), other.appender(), Instant.MIN)
                    : other);
      }
      LogRows rows = new LogRows(schema, found.fold().layout(), options);
      prepared.put(
          schema, new Prepared(found.id(), target, rows, appender(target, rows.format()), now));
      return found.id();
    }
  }

  /** The entry holds the name of the table's view, and then the columns of its key. */
  private static LedgerTable.Id entryOf(TableName source) {
    return new LedgerTable.Id(LedgerTable.Kind.TABLE, source.toString());
  }

  Optional<KnownTable> describe(TableName source) {
    return layoutOf(new MirrorTable(warehouse, options, consumer, source))
        .map(layout -> ViewColumns.describe(layout, keyOf(source)));
  }

  /** The table does not become one of {@link #targets}, so reading it starts no merge. */
  Optional<MirroredTable> mirrored(TableSchema schema) {
    MirrorTable table = new MirrorTable(warehouse, options, consumer, schema.name());
    return layoutOf(table)
        .filter(unused -> keyOf(schema.name()).equals(schema.key()))
        .<MirroredTable>map(
            layout -> new MirroredView(warehouse, appenders, options, table, schema, layout))
        .filter(view -> Collections.disjoint(view.lacking(), schema.key()));
  }

  private static Optional<Layout> layoutOf(MirrorTable table) {
    return Optional.ofNullable(table.find()).map(found -> found.fold().layout());
  }

  private List<String> keyOf(TableName source) {
    ledger.refreshIfDue();
    return ledger.all(LedgerTable.Kind.TABLE).getOrDefault(source.toString(), List.of()).stream()
        .skip(1)
        .toList();
  }

  Prepared prepared(TableSchema schema) {
    return requireNonNull(prepared.get(schema), () -> schema + " was not prepared");
  }

  Appender appender(Target target, WireFormat format) {
    return appenders.to(warehouse.id(target.table.log), format);
  }

  Set<TableName> droppedTables(Instant now) {
    Map<TableName, String> known = new HashMap<>();
    ledger
        .all(LedgerTable.Kind.TABLE)
        .forEach((source, view) -> known.put(TableName.parse(source), view.get(0)));
    if (!now.isBefore(nextListing)) {
      Set<String> names = warehouse.tableNames();
      known.forEach(
          (source, view) -> {
            MirrorTable table = target(source).table;
            if (!view.equals(table.view)
                || !names.containsAll(List.of(table.log, table.rows, table.view))) {
              suspects.add(source);
            }
          });
      nextListing = now.plus(RECHECK);
    }
    // Each call asks again, since another process may have made the table anew.
    suspects.removeIf(source -> isThere(target(source), known.get(source)));
    return Set.copyOf(suspects);
  }

  /** A view alone can be made again with no loss. */
  private static boolean isThere(Target target, @Nullable String view) {
    target.doubt();
    MirrorTable.Found found = target.table.view.equals(view) ? target.table.find() : null;
    if (found != null) {
      target.table.publish(found);
    }
    return found != null;
  }
}
