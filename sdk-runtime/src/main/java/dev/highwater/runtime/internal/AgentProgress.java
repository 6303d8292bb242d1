package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far a pipeline has come in the agent's topic, by its ledger and one of the agent's
 * heartbeats.
 */
final class AgentProgress {
  private final Resources resources;
  private final Plan plan;
  private final Beat beat;

  AgentProgress(Resources resources, Beat beat) {
    this.resources = resources;
    this.plan = resources.plan();
    this.beat = beat;
  }

  /** Returns the lower of the stages' marks, unless one of them has none. */
  Optional<Position> mark(TableName table) {
    List<Optional<Position>> marks =
        isCaptured(table) ? visit(List.of(table), HighWaterMark::of) : List.of();
    return marks.stream().allMatch(Optional::isPresent)
        ? marks.stream().flatMap(Optional::stream).min(Comparator.naturalOrder())
        : Optional.empty();
  }

  /** Whether every change of the table below {@code wanted} is applied or parked. */
  boolean hasRead(TableName table, Position wanted) {
    return isCaptured(table)
        && neededCopies().noneMatch(copy -> copy.table().equals(table))
        && !visit(
                List.of(table),
                (reading, unused, needsCopy) -> reading.hasRead(table, needsCopy, wanted))
            .contains(false);
  }

  /** Returns what keeps any table's mark below {@code wanted}. */
  List<HoldUp> holdUps(Position wanted) {
    List<TableName> tables = beat.event().tables();
    List<HoldUp> holdUps = new ArrayList<>();
    CapturedTables.faults(plan, tables, true)
        .forEach(fault -> holdUps.add(new HoldUp.Stated(fault)));
    // A backfill that is due has not reached the ledger yet.
    neededCopies()
        .forEach(
            copy ->
                holdUps.add(
                    copy.obstacle().isEmpty()
                        ? new HoldUp.OfTable(copy.table(), HoldUp.Cause.INCOMPLETE)
                        : new HoldUp.Stated(CapturedTables.obstacle(copy))));
    visit(tables, (reading, table, needsCopy) -> reading.holdUp(table, needsCopy, wanted))
        .forEach(holdUp -> holdUp.ifPresent(holdUps::add));
    return holdUps;
  }

  private boolean isCaptured(TableName table) {
    return beat.event().tables().contains(table);
  }

  private Stream<Event.Copy> neededCopies() {
    return beat.event().backfilling().stream()
        .filter(copy -> resources.isAudience(copy.audience()))
        .filter(
            copy -> plan.stages().stream().anyMatch(stage -> plan.needsCopy(stage, copy.table())));
  }

  private interface Visitor<T> {
    T visit(HighWaterMark reading, TableName table, boolean needsCopy);
  }

  /** Visits each stage's reading, for each of the tables that the stage uses. */
  private <T> List<T> visit(List<TableName> tables, Visitor<T> visitor) {
    return resources.read(
        ledger -> {
          List<T> results = new ArrayList<>();
          for (String stage : plan.stages()) {
            HighWaterMark reading = new HighWaterMark(ledger, stage, beat);
            for (TableName table : tables) {
              if (plan.uses(stage, table)) {
                results.add(visitor.visit(reading, table, plan.needsCopy(stage, table)));
              }
            }
          }
          return results;
        });
  }
}
