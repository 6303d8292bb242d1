package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;

import com.google.cloud.bigquery.QueryParameterValue;
import com.google.protobuf.ByteString;
import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Holds everything back until the commit, which appends the rows first and the bookkeeping after. A
 * commit that fails in between leaves rows that will come again, and a repeat changes nothing.
 */
final class Transaction implements SinkTransaction {
  /** Rows for one log, and by index the changes among them. */
  private record Batch(
      Mirror.Target target, List<ByteString> rows, Map<Integer, Change<Row>> changes) {}

  private final Jobs jobs;
  private final Mirror mirror;
  private final Refusals refusals;
  private final PendingLedger ledger;
  private final Map<Appender, Batch> batches = new LinkedHashMap<>();
  private final Map<TableName, Position> floors = new HashMap<>();

  Transaction(Jobs jobs, Mirror mirror, Refusals refusals, PendingLedger ledger) {
    this.jobs = jobs;
    this.mirror = mirror;
    this.refusals = refusals;
    this.ledger = ledger;
  }

  @Override
  public Ledger ledger() {
    return ledger;
  }

  /** Counts every appended change as written, since only the fold tells a stale one. */
  @Override
  public Outcome write(List<Change<Row>> changes) {
    Map<MirrorTable, List<Outcome.Refusal>> refused = new LinkedHashMap<>();
    long written = 0;
    for (Change<Row> change : changes) {
      Mirror.Prepared table = mirror.prepared(change.origin().schema());
      String cause = refusals.rejection(change);
      try {
        if (cause == null) {
          ByteString row = table.rows().encode(change);
          Batch batch = batch(table.target(), table.appender());
          batch.changes().put(batch.rows().size(), change);
          batch.rows().add(row);
          written++;
        }
      } catch (Values.UnfitException e) {
        cause = requireNonNull(e.getMessage());
      }
      if (cause != null) {
        refused
            .computeIfAbsent(table.target().table, unused -> new ArrayList<>())
            .add(new Outcome.Refusal(change, cause));
      }
    }
    List<Outcome.Refusal> standing = new ArrayList<>();
    refused.forEach((table, some) -> standing.addAll(refusals.standing(table, some)));
    return new Outcome(written, standing);
  }

  @Override
  public long sweep(TableName table, Position snapshot, Collection<Origin> spared) {
    Mirror.Target target = mirror.target(table);
    MirrorTable.Found found = target.table.find();
    if (found == null) {
      return 0;
    }
    List<ByteString> rows = batch(target, mirror.appender(target, LogRows.MARKS)).rows();
    QueryParameterValue keys =
        Jobs.texts(spared.stream().map(origin -> origin.key().text()).toList());
    if (!spared.isEmpty()) {
      // Sparing a row that a truncate has hidden would bring it back.
      Set<String> live =
          jobs.query(found.fold().liveKeys(found.merged().from()), Map.of("keys", keys)).stream()
              .map(row -> row.get(0).getStringValue())
              .collect(Collectors.toSet());
      spared.stream()
          .map(Origin::key)
          .filter(key -> live.contains(key.text()))
          .forEach(key -> rows.add(LogRows.spare(key, snapshot)));
    }
    rows.add(LogRows.sweep(snapshot));
    return Math.max(
        0,
        jobs.query(found.fold().sweepCount(found.merged().from(), snapshot), Map.of("keys", keys))
            .get(0)
            .get(0)
            .getLongValue());
  }

  /** Until a MERGE takes the floor up, the tombstones below it stay, and keep replays out. */
  @Override
  public void raiseFloor(TableName table, Position floor) {
    floors.merge(table, floor, Position::max);
  }

  private Batch batch(Mirror.Target target, Appender appender) {
    return batches.computeIfAbsent(
        appender, unused -> new Batch(target, new ArrayList<>(), new HashMap<>()));
  }

  @Override
  public Optional<Connection> connection() {
    return Optional.empty();
  }

  @Override
  public void attempt(Runnable work) {
    work.run();
  }

  @Override
  public void commit() {
    try {
      appendRows();
    } catch (SinkException e) {
      batches.values().forEach(batch -> batch.target().doubt());
      throw e;
    } finally {
      batches.values().forEach(batch -> batch.target().merger.noteAppend());
    }
    ledger.commit(batches.isEmpty());
    floors.forEach(
        (table, floor) ->
            mirror.target(table).floor.updateAndGet(old -> old == null ? floor : old.max(floor)));
    batches.clear();
  }

  private void appendRows() {
    List<Map.Entry<Batch, Appender.Pending>> sent = new ArrayList<>();
    batches.forEach(
        (appender, batch) -> {
          Position floor = batch.target().floor.getAndSet(null);
          if (floor != null) {
            batch.rows().add(LogRows.floor(floor));
          }
          sent.add(Map.entry(batch, appender.send(batch.rows())));
        });
    Set<String> rejecting = new TreeSet<>();
    for (Map.Entry<Batch, Appender.Pending> request : sent) {
      Batch batch = request.getKey();
      request
          .getValue()
          .await()
          .forEach(
              (index, cause) -> {
                rejecting.add(batch.target().table.log);
                Optional.ofNullable(batch.changes().get(index))
                    .ifPresent(change -> refusals.rejected(change, cause));
              });
    }
    if (!rejecting.isEmpty()) {
      throw Failures.passing(
          "BigQuery rejected rows for "
              + rejecting
              + ". They are parked, and the rest is sent again.",
          null);
    }
  }

  @Override
  public void close() {
    ledger.release();
  }
}
