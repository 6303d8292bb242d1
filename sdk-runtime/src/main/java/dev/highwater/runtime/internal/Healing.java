package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.formats.BackfillRequest;
import dev.highwater.formats.Event;
import dev.highwater.spi.SinkTransaction;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the tables that a stage lacks a whole copy of, and asks the agent for one. */
final class Healing {
  private static final Logger LOG = LoggerFactory.getLogger(Healing.class);

  private final Resources resources;
  private final Plan plan;
  private final Stage stage;
  private final Health health;

  /**
   * For each table that is lacking, where the feed ended when that was noticed. A backfill may lie
   * before there.
   */
  private final Map<TableName, Position> readUpTo = new HashMap<>();

  private final Set<TableName> incomplete = new HashSet<>();

  Healing(Resources resources, Stage stage, Health health) {
    this.resources = resources;
    this.plan = resources.plan();
    this.stage = stage;
    this.health = health;
  }

  /** Judges by heartbeats that have just been committed, by queue. */
  void survey(Map<String, Beat> beats) {
    Event.Heartbeat newest =
        beats.values().stream()
            .map(Beat::event)
            .max(Comparator.comparing(Event.Heartbeat::position))
            .orElseThrow();
    health.captured(newest.tables());
    if (newest.tables().stream().noneMatch(stage::needsCopy)) {
      return;
    }
    if (stage.name().equals(Stage.MIRROR)) {
      forgetDropped();
    }
    try (SinkTransaction transaction = resources.target().begin()) {
      Completeness completeness = new Completeness(stage.name(), transaction.ledger());
      // The queue that lacks a table may have had no heartbeat in this round, so what is known of
      // a table stands until it is settled.
      Set<TableName> captured = Set.copyOf(newest.tables());
      Set<TableName> coming = coming(newest);
      Predicate<TableName> settled =
          table ->
              !captured.contains(table) || coming.contains(table) || completeness.isWhole(table);
      Set<TableName> lacking = lacking(beats, completeness, settled);
      incomplete.removeIf(settled);
      incomplete.addAll(lacking);
      health.incomplete(
          stage.name(),
          incomplete.stream()
              .collect(Collectors.toMap(table -> table, table -> remedy(newest, table))));
      List<TableName> due =
          lacking.stream()
              .filter(table -> isAutomatic(newest, table) && mayAsk(completeness, table))
              .toList();
      if (!due.isEmpty()) {
        resources
            .feed()
            .request(
                new BackfillRequest(UUID.randomUUID().toString(), due, resources.audience())
                    .encode());
        Instant now = plan.clock().instant();
        due.forEach(
            table ->
                completeness.asked(
                    table,
                    completeness
                        .asked(table)
                        .map(last -> last.again(now))
                        .orElse(new Asking(1, now))));
        LOG.info("Pipeline {} has asked the agent for a backfill of {}.", plan.name(), due);
      }
      transaction.commit();
    }
  }

  /** A queue may make a table anew meanwhile and begin its backfill. Its id tells of that. */
  private void forgetDropped() {
    Map<TableName, String> ids =
        resources.read(ledger -> new Completeness(Stage.MIRROR, ledger).targetTableIds());
    Set<TableName> dropped = resources.target().droppedTables();
    if (!dropped.isEmpty()) {
      resources.write(
          ledger -> {
            ledger.lockNotes();
            Completeness completeness = new Completeness(Stage.MIRROR, ledger);
            dropped.forEach(table -> completeness.dropped(table, ids.get(table)));
          });
    }
  }

  void askForEpoch(Position reached) {
    resources
        .feed()
        .request(
            new BackfillRequest(
                    UUID.randomUUID().toString(), List.of(), resources.audience(), reached)
                .encode());
    LOG.error(
        "Pipeline {} has had changes up to {}, and the agent is behind that, as after a restore of its source and state. Its changes would be ignored, so it is asked to start a new epoch.",
        plan.name(),
        reached);
  }

  private Set<TableName> lacking(
      Map<String, Beat> beats, Completeness completeness, Predicate<TableName> settled) {
    Map<TableName, Position> suspects = new LinkedHashMap<>();
    beats.forEach(
        (queue, beat) -> {
          Set<TableName> coming = coming(beat.event());
          for (TableName table : beat.event().tables()) {
            if (stage.needsCopy(table)
                && !coming.contains(table)
                && !completeness.hasSeenBackfill(table, queue)) {
              suspects.merge(table, beat.event().position(), Position::max);
            }
          }
        });
    readUpTo.keySet().removeIf(table -> !suspects.containsKey(table) && settled.test(table));
    if (!readUpTo.keySet().containsAll(suspects.keySet())) {
      Position end = feedEnd();
      suspects.keySet().forEach(table -> readUpTo.putIfAbsent(table, end));
    }
    suspects
        .entrySet()
        .removeIf(
            suspect -> requireNonNull(readUpTo.get(suspect.getKey())).isAfter(suspect.getValue()));
    return suspects.keySet();
  }

  /** Returns the tables of which a backfill for this consumer is open or due. */
  private Set<TableName> coming(Event.Heartbeat beat) {
    return beat.backfilling().stream()
        .filter(copy -> resources.isAudience(copy.audience()))
        .map(Event.Copy::table)
        .collect(Collectors.toSet());
  }

  private Position feedEnd() {
    return resources.latestHeartbeat().map(Event.Heartbeat::position).orElse(Position.START);
  }

  private boolean isAutomatic(Event.Heartbeat beat, TableName table) {
    return !plan.has(Plan.Option.NO_AUTOMATIC_BACKFILL) && !beat.uncopied().contains(table);
  }

  private boolean mayAsk(Completeness completeness, TableName table) {
    return completeness
        .asked(table)
        .map(last -> last.allowsAnother(plan.clock().instant()))
        .orElse(true);
  }

  private String remedy(Event.Heartbeat beat, TableName table) {
    return isAutomatic(beat, table)
        ? ""
        : "It is not copied automatically. To copy it, run: highwater backfill FILE " + table;
  }
}
