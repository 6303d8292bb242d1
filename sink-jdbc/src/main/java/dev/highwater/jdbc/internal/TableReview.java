package dev.highwater.jdbc.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.Verdict;
import dev.highwater.spi.Verdict.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Takes the decisions of {@link TableSetup} for each table, with the same parts, and collects what
 * would stop it or cost values. It stores nothing and runs no DDL.
 */
final class TableReview {
  private final TargetProbe probe;
  private final TargetCatalog catalog;
  private final Interference interference;
  private final Ddl ddl;
  private final TableRegistry registry;
  private final Obstacles obstacles;
  private final boolean hasBooks;
  private final MirrorOptions options;
  private final Collection<TableName> known;
  private final Set<TableName> mirrored = new HashSet<>();
  private final Map<TableName, TableName> sources = new HashMap<>();

  private final Set<Finding> denied = new LinkedHashSet<>();
  private final Set<Finding> unfit = new LinkedHashSet<>();
  private final Set<Finding> interfering = new LinkedHashSet<>();
  private final Set<Finding> blind = new LinkedHashSet<>();
  private final Set<Finding> kept = new LinkedHashSet<>();
  private final Set<Finding> lacking = new LinkedHashSet<>();
  private final Set<Finding> narrow = new LinkedHashSet<>();
  private final Set<Finding> frozen = new LinkedHashSet<>();

  TableReview(
      Sql sql, TargetProbe probe, Dialect.Store store, boolean hasBooks, MirrorOptions options) {
    this.probe = probe;
    this.catalog = store.catalog();
    this.interference = store.interference();
    this.ddl = store.ddl();
    this.registry = new TableRegistry(store);
    this.obstacles = new Obstacles(interference, registry);
    this.hasBooks = hasBooks;
    this.options = options;
    this.known = hasBooks ? registry.targets(sql).values() : List.of();
    if (hasBooks) {
      mirrored.addAll(registry.allTargets(sql));
    }
  }

  /** Returns the tables that the consumer has mirrored into. */
  Collection<TableName> known() {
    return known;
  }

  void refused(SinkException refusal) {
    unfit.add(Verdict.finding(refusal));
  }

  /**
   * Comes first for all tables, since a foreign key matters only between those that are mirrored.
   */
  void claim(Sql sql, TableSchema schema) {
    TableName target = catalog.targetOf(schema.name());
    mirrored.add(target);
    TableName rival = sources.putIfAbsent(target, schema.name());
    if (rival != null) {
      unfit.add(
          new Finding(
              "%s and %s would both be written to %s.".formatted(rival, schema.name(), target),
              "Give one a table of its own, with tables.\"" + schema.name() + "\".target."));
    }
    interference
        .ownCapture(sql, schema, target)
        .map(
            evidence ->
                new Finding(
                    "The target table %s is captured by this same pipeline: %s."
                        .formatted(target, evidence),
                    "Point the target at another database, or write "
                        + schema.name()
                        + " to a table that is not captured."))
        .ifPresent(unfit::add);
  }

  /** Checks what can be checked of a table without its source's shape. */
  void permissions(Sql sql, TableName target) {
    if (catalog.read(sql, target).isPresent()) {
      existing(sql, target);
    } else if (!options.strictSchema()) {
      denied.addAll(probe.toCreate(sql, target));
    }
  }

  private void existing(Sql sql, TableName target) {
    denied.addAll(probe.toWrite(sql, target));
    for (Obstacles.Obstacle obstacle : obstacles.of(sql, target, mirrored)) {
      interfering.add(new Finding(obstacle.reason(), Sql.script(obstacle.remedy())));
    }
  }

  void table(Sql sql, TableSchema schema) {
    TableName target = catalog.targetOf(schema.name());
    Optional<TableRegistry.Entry> registered =
        hasBooks ? registry.claim(sql, schema.name(), target) : Optional.empty();
    TableShape shape = catalog.read(sql, target).orElse(null);
    Map<String, String> types = new LinkedHashMap<>();
    for (TableSchema.Field field : OwnColumns.others(schema)) {
      types.put(field.name(), catalog.typeFor(sql, schema, field));
    }
    if (shape == null) {
      missing(sql, schema, target, types);
      return;
    }
    existing(sql, target);
    Optional<TableRegistry.Entry> stored =
        registered.filter(unused -> shape.has(OwnColumns.VERSION));
    Map<String, ColumnHistory> histories =
        stored.map(entry -> registry.histories(sql, entry)).orElse(Map.of());
    TableRegistry.Entry entry = entryFor(schema, shape, stored);
    compareColumns(schema, target, shape, types, entry, histories);
    if (options.softDeletes()) {
      shape.keys().stream()
          .filter(unique -> !unique.columns().containsAll(schema.key()))
          .forEach(unique -> kept.add(keptByDeletedRows(target, unique)));
    }
    if (!entry.created()) {
      blind.addAll(probe.toSeeTriggers(sql, target));
    }

    Alteration alteration = new Alteration(ddl, schema, target, shape, entry, histories);
    alteration.addColumns(types, options.softDeletes());
    alteration.followTypes(types, false);
    alteration.followKey(() -> true);
    alteration.relaxDropped();
    if (alteration.needsPerson()
        || (options.strictSchema() && !alteration.statements().isEmpty())) {
      unfit.add(leftToPerson(target, alteration.statements()));
    } else if (!options.strictSchema()) {
      (alteration.statements().isEmpty() ? frozen : denied).addAll(probe.toAlter(sql, target));
    }
  }

  private void missing(Sql sql, TableSchema schema, TableName target, Map<String, String> types) {
    if (options.strictSchema()) {
      unfit.add(
          leftToPerson(
              target, Creation.statements(sql, ddl, schema, target, types, options.softDeletes())));
    } else {
      denied.addAll(probe.toCreate(sql, target));
    }
  }

  private static Finding keptByDeletedRows(TableName target, TableShape.UniqueKey unique) {
    return new Finding(
        "A soft-deleted row of %s keeps its value in the unique key %s, so a row that uses the value again is parked."
            .formatted(target, unique.name()),
        "Replace that key with an index that is not unique. The source sees to it that live rows differ.");
  }

  private static Finding leftToPerson(TableName target, List<String> statements) {
    return new Finding(
        "The target table "
            + target
            + " does not fit the source, and Highwater may not change that.",
        Sql.script(statements));
  }

  /** Returns the entry that the table would have once the sink has met this shape. */
  private static TableRegistry.Entry entryFor(
      TableSchema schema, TableShape shape, Optional<TableRegistry.Entry> stored) {
    List<String> leftOut = new ArrayList<>(shape.leftOutOf(schema));
    stored.ifPresent(entry -> leftOut.retainAll(entry.gaps().leftOut()));
    return new TableRegistry.Entry(
        0,
        0,
        schema.name(),
        Position.START,
        Position.START,
        stored.filter(TableRegistry.Entry::created).isPresent(),
        Gaps.leavingOut(leftOut),
        schema.key(),
        stored
            .map(entry -> entry.key().equals(schema.key()) ? entry.formerKey() : entry.key())
            .orElse(List.of()),
        Position.START);
  }

  private void compareColumns(
      TableSchema schema,
      TableName target,
      TableShape shape,
      Map<String, String> types,
      TableRegistry.Entry entry,
      Map<String, ColumnHistory> histories) {
    for (String name : shape.overriding(schema)) {
      lacking.add(
          new Finding(
              "The target generates %s.%s, so the source's values for it are not mirrored."
                  .formatted(target, name),
              "If they are wanted, drop that column and add it again as a plain one."));
    }
    types.forEach(
        (name, type) -> {
          TableShape.Attribute column = shape.columns().get(name);
          if (entry.gaps().leftOut().contains(name)) {
            lacking.add(
                new Finding(
                    "The target table %s lacks the column %s, which is therefore not mirrored."
                        .formatted(target, name),
                    "If it is wanted:\nALTER TABLE %s ADD COLUMN %s;"
                        .formatted(ddl.quote(target), ddl.column(name, type, false))));
          } else if (column != null
              && staysUnfit(
                  column, type, histories.getOrDefault(name, ColumnHistory.NONE), schema)) {
            narrow.add(
                new Finding(
                    "The target column %s.%s is %s, where the source's values need %s. A row whose value does not fit is parked."
                        .formatted(target, name, column.type(), type),
                    ddl.retype(target, column, ddl.widest(column.type(), type).orElse(type))
                        + ";"));
          }
        });
  }

  /** A column that held an earlier type of the source's is one that the sink changes by itself. */
  private boolean staysUnfit(
      TableShape.Attribute column, String type, ColumnHistory history, TableSchema schema) {
    String text = ddl.text(List.of(type), schema.key().contains(column.name()));
    return !isAsInSource(column, schema)
        && !ddl.holds(column.type(), type)
        && !ddl.holds(column.type(), text)
        && history.types().stream().noneMatch(seen -> ddl.holds(column.type(), seen));
  }

  /** The type that Highwater would choose may be wider than the source's own. */
  private boolean isAsInSource(TableShape.Attribute column, TableSchema schema) {
    int index = schema.indexOf(column.name());
    return schema.dialect().equals(ddl.dialect())
        && index >= 0
        && schema.fields().get(index).type().nativeName().equals(column.type());
  }

  /** Takes whether the source's shapes were known. */
  List<Verdict> verdicts(boolean compared) {
    List<Verdict> verdicts = new ArrayList<>();
    verdicts.add(Verdict.of("permissions", Level.PROBLEM, List.copyOf(denied)));
    verdicts.add(Verdict.of("tables", Level.PROBLEM, List.copyOf(unfit)));
    verdicts.add(Verdict.of("foreign keys and triggers", Level.PROBLEM, List.copyOf(interfering)));
    if (!blind.isEmpty()) {
      verdicts.add(Verdict.of("hidden triggers", Level.WARNING, List.copyOf(blind)));
    }
    if (!kept.isEmpty()) {
      verdicts.add(Verdict.of("soft deletes", Level.WARNING, List.copyOf(kept)));
    }
    if (compared) {
      verdicts.add(Verdict.of("columns", Level.WARNING, List.copyOf(lacking)));
      verdicts.add(Verdict.of("types", Level.WARNING, List.copyOf(narrow)));
      verdicts.add(Verdict.of("schema changes", Level.WARNING, List.copyOf(frozen)));
    } else {
      verdicts.add(Verdict.skipped("columns and types", "The source's tables are not known."));
    }
    return verdicts;
  }
}
