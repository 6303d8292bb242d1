package dev.highwater.bigquery;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.QueryParameterValue;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A consumer's bookkeeping: a table that is only appended to, and a copy of it in memory. Reads
 * cost nothing and a commit is one append. What other processes commit shows at the next refresh,
 * whole.
 *
 * <p>No lock reaches across processes, so during a rebalance two may write one entry. The highest
 * version wins. Either checkpoint is true, since rows are appended before it. A note's version
 * counts its edits, and both processes make the same edits for the same messages, so the one that
 * has read further wins, whichever wrote last.
 */
final class LedgerTable {
  static final String NAME = "highwater_ledger";

  private static final Duration REMOVALS_KEPT = Duration.ofDays(7);
  private static final WireFormat FORMAT =
      new WireFormat(
          List.of(
              StoredType.TEXT.field("consumer"),
              StoredType.TEXT.field("kind"),
              StoredType.TEXT.field("name"),
              Field.of("version", StandardSQLTypeName.INT64),
              Field.newBuilder("content", StandardSQLTypeName.STRING)
                  .setMode(Field.Mode.REPEATED)
                  .build()));

  /** In the order of writing: if a commit takes several requests, its checkpoint is in the last. */
  enum Kind {
    PARKED,
    HANDLED,
    TABLE,
    NOTE,
    CHECKPOINT
  }

  record Id(Kind kind, String name) {}

  /** An entry's new content, which is empty to remove it, and how many edits led to that. */
  record Edit(List<String> content, int count) {}

  private record Entry(long version, List<String> content) {}

  private final Warehouse warehouse;
  private final Appender appender;
  private final String consumer;
  private final Duration refreshEvery;
  private final String targetId;
  private final Map<Kind, Map<String, Entry>> entries = new EnumMap<>(Kind.class);
  private final Map<Id, Entry> unsaved = new ConcurrentHashMap<>();
  private final Lock refreshing = new ReentrantLock();
  private Instant newestArrival = Instant.EPOCH;
  private volatile Instant nextRefresh = Instant.MIN;

  LedgerTable(Warehouse warehouse, Appenders appenders, String consumer, Duration refreshEvery) {
    this.warehouse = warehouse;
    this.consumer = consumer;
    this.refreshEvery = refreshEvery;
    Table table = warehouse.bookkeeping(NAME, FORMAT, Warehouse.ARRIVED.getName());
    this.targetId = Names.digest(warehouse.quoted(NAME) + table.getCreationTime()).substring(0, 12);
    this.appender = appenders.to(warehouse.id(NAME), FORMAT);
    refreshIfDue();
  }

  String targetId() {
    return targetId;
  }

  /** Returns an entry's content, which is empty if there is none. */
  synchronized List<String> get(Id id) {
    Entry entry = entriesOf(id.kind()).get(id.name());
    return entry == null ? List.of() : entry.content();
  }

  synchronized Map<String, List<String>> all(Kind kind) {
    Map<String, List<String>> all = new HashMap<>();
    entriesOf(kind)
        .forEach(
            (name, entry) -> {
              if (!entry.content().isEmpty()) {
                all.put(name, entry.content());
              }
            });
    return all;
  }

  /**
   * Checkpoints that {@code mayWait} are stored by the next {@link #flush}. A crash only repeats
   * them.
   */
  void commit(Map<Id, Edit> edits, boolean mayWait) {
    Map<Id, Entry> versioned = versioned(edits);
    if (mayWait && edits.keySet().stream().allMatch(id -> id.kind() == Kind.CHECKPOINT)) {
      unsaved.putAll(versioned);
    } else {
      append(versioned);
    }
    adopt(versioned);
  }

  void flush() {
    Map<Id, Entry> waiting = Map.copyOf(unsaved);
    append(waiting);
    waiting.forEach(unsaved::remove);
  }

  private synchronized Map<Id, Entry> versioned(Map<Id, Edit> edits) {
    long now = Values.micros(Instant.now());
    Map<Id, Entry> versioned = new HashMap<>();
    edits.forEach(
        (id, edit) -> {
          Entry old = entriesOf(id.kind()).get(id.name());
          long counted = (old == null ? 0 : old.version()) + edit.count();
          versioned.put(
              id,
              new Entry(id.kind() == Kind.NOTE ? counted : Math.max(counted, now), edit.content()));
        });
    return versioned;
  }

  private void append(Map<Id, Entry> changed) {
    appender.append(
        changed.entrySet().stream()
            .sorted(Comparator.comparing(each -> each.getKey().kind()))
            .map(
                each ->
                    FORMAT.encode(
                        consumer,
                        each.getKey().kind().name(),
                        each.getKey().name(),
                        each.getValue().version(),
                        each.getValue().content()))
            .toList());
  }

  private synchronized void adopt(Map<Id, Entry> offered) {
    offered.forEach(
        (id, entry) ->
            entriesOf(id.kind())
                .merge(
                    id.name(),
                    entry,
                    (old, fresh) -> fresh.version() >= old.version() ? fresh : old));
  }

  private Map<String, Entry> entriesOf(Kind kind) {
    return entries.computeIfAbsent(kind, unused -> new HashMap<>());
  }

  /** While one thread asks BigQuery, the others go on with what is in memory. */
  void refreshIfDue() {
    if (Instant.now().isBefore(nextRefresh) || !refreshing.tryLock()) {
      return;
    }
    try {
      String sql =
          """
          SELECT kind, name, version, content, UNIX_MICROS(_hw_arrived) AS arrived FROM %s
          WHERE consumer = @consumer AND _hw_arrived >= %s
          QUALIFY ROW_NUMBER() OVER (PARTITION BY kind, name ORDER BY version DESC, _hw_arrived DESC) = 1"""
              .formatted(
                  warehouse.quoted(NAME), Jobs.literal(newestArrival.minus(Appender.SETTLING)));
      Map<Id, Entry> stored = new HashMap<>();
      for (FieldValueList row :
          warehouse.jobs().query(sql, Map.of("consumer", QueryParameterValue.string(consumer)))) {
        stored.put(
            new Id(Kind.valueOf(row.get(0).getStringValue()), row.get(1).getStringValue()),
            new Entry(
                row.get(2).getLongValue(),
                row.get(3).getRepeatedValue().stream().map(FieldValue::getStringValue).toList()));
        newestArrival = Collections.max(List.of(newestArrival, Jobs.time(row.get(4))));
      }
      adopt(stored);
      nextRefresh = Instant.now().plus(refreshEvery);
    } finally {
      refreshing.unlock();
    }
  }

  /**
   * Removes what has been replaced. A removed note stays, since its version has to go on rising.
   */
  void compact(String occasion) {
    warehouse
        .jobs()
        .runOnce(
            occasion,
            """
        DELETE FROM %1$s AS e WHERE EXISTS (SELECT 1 FROM %1$s AS n
          WHERE n.consumer = e.consumer AND n.kind = e.kind AND n.name = e.name AND n.version > e.version)"""
                .formatted(warehouse.quoted(NAME)));
    warehouse
        .jobs()
        .runOnce(
            occasion,
            """
        DELETE FROM %s WHERE kind != 'NOTE' AND ARRAY_LENGTH(content) = 0
          AND _hw_arrived < TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL %s DAY)"""
                .formatted(warehouse.quoted(NAME), REMOVALS_KEPT.toDays()));
    long old = Values.micros(Instant.now().minus(Duration.ofHours(1)));
    synchronized (this) {
      for (Kind kind : List.of(Kind.PARKED, Kind.HANDLED)) {
        entriesOf(kind)
            .values()
            .removeIf(entry -> entry.content().isEmpty() && entry.version() < old);
      }
    }
  }
}
