package dev.highwater.jdbc.internal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.highwater.TableName;
import dev.highwater.spi.SinkException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the foreign keys and triggers by which a target would itself change mirrored rows. */
final class Obstacles {
  /**
   * Reading all foreign keys or triggers opens every table on some servers, so tables share one
   * reading.
   */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** What has to go, the mirrored tables that it changes, and the DDL that removes it. */
  record Obstacle(List<TableName> tables, String reason, List<String> remedy) {}

  /** {@code triggers} has those of the {@code mirrored} tables, each with the tables it writes. */
  private record Reading(
      Set<TableName> mirrored,
      List<Interference.Cascade> cascades,
      Map<Interference.Trigger, List<TableName>> triggers,
      long freshUntil) {}

  private final Interference interference;
  private final TableRegistry registry;
  private volatile @Nullable Reading reading;

  Obstacles(Interference interference, TableRegistry registry) {
    this.interference = interference;
    this.registry = registry;
  }

  /** Has the next search read the catalog again. */
  void doubt() {
    reading = null;
  }

  /** Returns what stands in the way of writing to a registered table. */
  List<Obstacle> of(Sql sql, TableName target) {
    return of(sql, target, registry.allTargets(sql));
  }

  /** As above, if these tables are mirrored. */
  List<Obstacle> of(Sql sql, TableName target, Set<TableName> mirrored) {
    Reading known = reading;
    if (known == null
        || known.freshUntil() - System.nanoTime() <= 0
        || !known.mirrored().containsAll(mirrored)) {
      known = read(sql, mirrored);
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
    known
        .triggers()
        .forEach(
            (trigger, written) -> inTheWay(trigger, written, target).ifPresent(obstacles::add));
    if (!obstacles.isEmpty()) {
      doubt();
    }
    return obstacles;
  }

  private Reading read(Sql sql, Set<TableName> mirrored) {
    List<Interference.Trigger> found =
        interference.triggers(sql, mirrored).stream()
            .filter(trigger -> trigger.tables().stream().anyMatch(mirrored::contains))
            .toList();
    TriggerCode code = new TriggerCode(mirrored, found.isEmpty() ? Map.of() : routines(sql));
    Map<Interference.Trigger, List<TableName>> triggers = new LinkedHashMap<>();
    // Many triggers share one function.
    Map<String, List<TableName>> byCode = new HashMap<>();
    found.forEach(
        trigger -> triggers.put(trigger, byCode.computeIfAbsent(trigger.code(), code::writtenBy)));
    return new Reading(
        Set.copyOf(mirrored),
        interference.cascades(sql, mirrored),
        triggers,
        System.nanoTime() + FRESH_NANOS);
  }

  private Map<String, List<String>> routines(Sql sql) {
    return sql
        .query(interference.routines(), row -> Map.entry(row.getString(1), row.getString(2)))
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
  }

  private static Optional<Obstacle> inTheWay(
      Interference.Trigger trigger, List<TableName> written, TableName target) {
    boolean own = trigger.tables().contains(target);
    boolean concerned = own ? trigger.altersRow() || !written.isEmpty() : written.contains(target);
    if (!concerned) {
      return Optional.empty();
    }
    String keep = " If that is meant, keep it instead: " + trigger.howToKeep();
    if (own && trigger.altersRow()) {
      return Optional.of(
          new Obstacle(
              Stream.concat(Stream.of(target), written.stream()).distinct().toList(),
              "The BEFORE trigger %s of the target table %s can change mirrored values.%s"
                  .formatted(trigger.name(), target, keep),
              List.of(trigger.remedy())));
    }
    return Optional.of(
        new Obstacle(
            written,
            "The trigger %s of the target table %s writes to %s, which gets the source's own changes too.%s"
                .formatted(trigger.name(), trigger.tables().get(0), written.get(0), keep),
            List.of(trigger.remedy())));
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
