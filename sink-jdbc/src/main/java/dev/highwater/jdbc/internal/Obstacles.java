package dev.highwater.jdbc.internal;

import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.spi.SinkException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Finds the foreign keys and triggers by which a target would itself change mirrored rows. */
final class Obstacles {
  /** Reading all foreign keys opens every table on some servers, so tables share one reading. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** What has to go, the mirrored tables that it changes, and the DDL that removes it. */
  record Obstacle(List<TableName> tables, String reason, List<String> remedy) {}

  private record Reading(List<Interference.Cascade> cascades, long freshUntil) {}

  private final Interference interference;
  private final TableRegistry registry;
  private volatile Reading reading = new Reading(List.of(), System.nanoTime());

  Obstacles(Interference interference, TableRegistry registry) {
    this.interference = interference;
    this.registry = registry;
  }

  /** Has the next search read the foreign keys again. */
  void doubt() {
    reading = new Reading(List.of(), System.nanoTime());
  }

  /** Returns what stands in the way of writing to a registered table. */
  List<Obstacle> of(Sql sql, TableName target) {
    return of(sql, target, registry.allTargets(sql));
  }

  /** As above, if these tables are mirrored. */
  List<Obstacle> of(Sql sql, TableName target, Set<TableName> mirrored) {
    Reading known = reading;
    if (known.freshUntil() - System.nanoTime() <= 0) {
      known = new Reading(interference.cascades(sql, mirrored), System.nanoTime() + FRESH_NANOS);
      reading = known;
    }
    Set<TableName> reached = reachedFrom(target, known.cascades());
    List<Obstacle> obstacles = new ArrayList<>();
    for (Interference.Cascade key : known.cascades()) {
      List<TableName> changed = key.children().stream().filter(mirrored::contains).toList();
      if (changed.contains(target)
          || (!changed.isEmpty() && !Collections.disjoint(key.parents(), reached))) {
        obstacles.add(
            new Obstacle(
                changed,
                "The foreign key "
                    + key.name()
                    + " of the target table "
                    + changed.get(0)
                    + " has CASCADE, SET NULL or SET DEFAULT, so it would delete or change rows that the source still has. Drop it, or add it again without that.",
                key.remedy()));
      }
    }
    for (Interference.Trigger trigger : interference.triggers(sql, target)) {
      obstacles.add(
          new Obstacle(
              List.of(target),
              "The BEFORE trigger "
                  + trigger.name()
                  + " of the target table "
                  + target
                  + " can change mirrored values. If that is meant, keep it instead: "
                  + trigger.howToKeep(),
              List.of(trigger.remedy())));
    }
    if (!obstacles.isEmpty()) {
      doubt();
    }
    return obstacles;
  }

  /** A cascade may pass through tables that are not mirrored. */
  private static Set<TableName> reachedFrom(TableName table, List<Interference.Cascade> cascades) {
    Set<TableName> reached = new HashSet<>(Set.of(table));
    boolean grew = true;
    while (grew) {
      grew = false;
      for (Interference.Cascade key : cascades) {
        if (!Collections.disjoint(key.parents(), reached)) {
          grew |= reached.addAll(key.children());
        }
      }
    }
    return reached;
  }

  static SinkException stopFor(List<Obstacle> obstacles) {
    return SinkException.blocking(
        obstacles.stream().map(Obstacle::reason).collect(joining("\n"))
            + "\nWriting resumes once you have run: "
            + Sql.script(obstacles.stream().flatMap(each -> each.remedy().stream()).toList()));
  }
}
