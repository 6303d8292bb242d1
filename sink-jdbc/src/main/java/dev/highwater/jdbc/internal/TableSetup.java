package dev.highwater.jdbc.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.SinkException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates a missing target table, or checks one that exists and has it follow the source. Every
 * step can be repeated, and bookkeeping is written before the DDL that it leads to, since that may
 * be left to a person or cut short.
 */
final class TableSetup {
  private static final Logger LOG = LoggerFactory.getLogger(TableSetup.class);

  private final TableRegistry registry;
  private final TargetCatalog catalog;
  private final Interference interference;
  private final Obstacles obstacles;
  private final Settling settling;
  private final ColumnCaveats caveats;
  private final Ddl ddl;
  private final MirrorOptions options;

  TableSetup(
      Dialect.Store store, TableRegistry registry, Obstacles obstacles, MirrorOptions options) {
    this.registry = registry;
    this.catalog = store.catalog();
    this.interference = store.interference();
    this.obstacles = obstacles;
    this.settling = new Settling(store, registry, options);
    this.ddl = store.ddl();
    this.caveats = new ColumnCaveats(ddl);
    this.options = options;
  }

  /**
   * Prepares a table for a shape. A key or a type that the table has left behind is taken for an
   * old one, unless a write has met it at {@code returnedAt}.
   */
  PreparedTable prepare(Sql sql, TableSchema schema, Position returnedAt) {
    TableName target = catalog.targetOf(schema.name());
    refuseOwnSource(sql, schema, target);
    catalog.lock(sql);
    Optional<TableRegistry.Entry> known = registry.claim(sql, schema.name(), target);
    Optional<TableShape> found = catalog.read(sql, target);
    // A table without the version column is new, or was made again, and holds none of our rows.
    TableRegistry.Entry entry =
        known
            .filter(unused -> found.filter(shape -> shape.has(OwnColumns.VERSION)).isPresent())
            .orElseGet(() -> takeOver(sql, schema, target, found));
    if (found.isPresent()) {
      stopForObstacles(sql, target);
      entry = closeGaps(sql, schema, target, found.get(), entry);
    }
    if (!entry.key().equals(schema.key())) {
      if (!returnedAt.isAfter(entry.keyedAt())) {
        return new PreparedTable(entry, null, false, Map.of(), List.of());
      }
      // Marks and tombstones are by key, so they are void.
      LOG.info(
          "The key of {} has changed from {} to {}.", schema.name(), entry.key(), schema.key());
      entry =
          renew(
              sql,
              target,
              entry,
              schema.key(),
              entry.key(),
              returnedAt,
              registry.histories(sql, entry));
    }
    Map<String, String> types = new LinkedHashMap<>();
    for (TableSchema.Field field : OwnColumns.others(schema)) {
      // A type that was taken from the target must not be mapped once more.
      types.put(
          field.name(),
          found
              .map(shape -> shape.columns().get(field.name()))
              .map(TableShape.Attribute::type)
              .filter(type -> schema.isInferred() && type.equals(field.type().nativeName()))
              .filter(type -> !schema.key().contains(field.name()) || ddl.fitsKey(type))
              .orElseGet(() -> catalog.typeFor(sql, schema, field)));
    }
    TableShape shape = found.orElseGet(() -> create(sql, schema, target, types));
    Map<String, ColumnHistory> before = new HashMap<>(registry.histories(sql, entry));
    if (before.keySet().removeIf(name -> types.containsKey(name) && !shape.has(name))) {
      LOG.warn("{} has lost a mirrored column, which a backfill has to fill again.", target);
      entry = renew(sql, target, entry, entry.key(), entry.formerKey(), entry.keyedAt(), before);
    }
    if (hasOwnValues(sql, schema, target, shape, before.keySet())) {
      LOG.info("{} has values of its own in a column that the source now has too.", target);
      entry = renew(sql, target, entry, entry.key(), entry.formerKey(), entry.keyedAt(), before);
    }
    Alteration alteration = new Alteration(ddl, schema, target, shape, entry, before);
    alteration.addColumns(types, options.softDeletes());
    // Whoever made the table knew the source's types better than a producer's message shows them.
    if (entry.created() || !schema.isInferred()) {
      alteration.followTypes(types, returnedAt.isAfter(entry.floor()));
    }
    alteration.followKey(() -> fitKey(sql, target, schema.key()));
    alteration.relaxDropped();
    if (alteration.changesSorts()) {
      entry = registry.revise(sql, entry);
    }
    for (Map.Entry<String, ColumnHistory> column : alteration.histories().entrySet()) {
      if (!column.getValue().equals(before.get(column.getKey()))) {
        registry.save(sql, entry, column.getKey(), column.getValue());
      }
    }
    stopForNewKey(sql, schema, target, alteration);
    run(sql, target, alteration.statements());
    caveats.ofTable(schema, target, shape, types);
    if (schema.isFromOtherProducer()) {
      caveats.ofOtherProducer(schema, target, alteration, before.keySet());
    }
    if (!entry.formerKey().isEmpty()) {
      registry.forgetFormerKey(sql, entry);
    }
    for (String column : alteration.added()) {
      registry.save(
          sql, entry, column, ColumnHistory.NONE.seeing(requireNonNull(types.get(column)), true));
    }
    if (alteration.histories().values().stream()
        .anyMatch(history -> history.state() == ColumnHistory.State.SWEPT)) {
      settling.settle(sql, schema.name());
      return prepare(sql, schema, returnedAt);
    }
    return new PreparedTable(
        entry,
        catalog.open(sql, schema, target, entry),
        alteration.isOutdated(),
        alteration.standIns(),
        before.keySet().stream().filter(name -> !types.containsKey(name)).sorted().toList());
  }

  private static void stopForNewKey(
      Sql sql, TableSchema schema, TableName target, Alteration alteration) {
    String news =
        "The key of " + schema.name() + " is now (" + String.join(", ", schema.key()) + "), and ";
    if (schema.isFromOtherProducer() && alteration.empties()) {
      throw stop(
          sql,
          news
              + "the rows of "
              + target
              + " do not fit that. To keep them, rename or fill those columns as the source did. Or give them up, since no backfill follows another producer: writing resumes once you have",
          alteration.statements());
    }
    if (alteration.needsPerson()) {
      throw stop(
          sql,
          news
              + "Highwater does not change the key of "
              + target
              + ", which it did not create. "
              + (schema.isFromOtherProducer() ? "Writing resumes" : "A backfill follows")
              + " once you have",
          alteration.statements());
    }
  }

  private void refuseOwnSource(Sql sql, TableSchema schema, TableName target) {
    Optional<String> evidence = interference.ownCapture(sql, schema, target);
    if (evidence.isPresent()) {
      throw SinkException.blocking(
          "The target table "
              + target
              + " is captured by this same pipeline: "
              + evidence.get()
              + ". Highwater would write into its own source.\nPoint the target at another database, or write "
              + schema.name()
              + " to a table that is not captured. If these are two pipelines, give them different names.");
    }
  }

  /** An obstacle may have been at work since the table was last looked at. */
  private void stopForObstacles(Sql sql, TableName target) {
    List<Obstacles.Obstacle> found = obstacles.of(sql, target);
    if (!found.isEmpty()) {
      found.forEach(each -> each.tables().forEach(table -> registry.noteTampering(sql, table)));
      sql.keepOnClose();
      throw Obstacles.stopFor(found);
    }
  }

  private TableRegistry.Entry closeGaps(
      Sql sql, TableSchema schema, TableName target, TableShape shape, TableRegistry.Entry old) {
    if (!old.gaps().callForRenewal(shape, schema)) {
      return old;
    }
    LOG.info("{} may hold values that the source does not, so it needs a backfill.", target);
    return renew(
        sql,
        target,
        old.withGaps(old.gaps().afterRenewal(shape, schema)),
        old.key(),
        old.formerKey(),
        old.keyedAt(),
        registry.histories(sql, old));
  }

  private TableRegistry.Entry takeOver(
      Sql sql, TableSchema schema, TableName target, Optional<TableShape> found) {
    List<String> leftOut = found.map(shape -> shape.leftOutOf(schema)).orElse(List.of());
    if (!leftOut.isEmpty()) {
      LOG.warn(
          "The target table {} lacks these columns of {}, which are therefore not mirrored: {}",
          target,
          schema.name(),
          String.join(", ", leftOut));
    }
    if (found.isPresent()) {
      obstacles.doubt();
    }
    return registry.register(
        sql,
        schema.name(),
        target,
        found.isEmpty() && !options.strictSchema(),
        Gaps.leavingOut(leftOut),
        schema.key(),
        List.of(),
        Position.START);
  }

  /** Gives the table a new id, which brings a backfill. */
  private TableRegistry.Entry renew(
      Sql sql,
      TableName target,
      TableRegistry.Entry old,
      List<String> key,
      List<String> formerKey,
      Position keyedAt,
      Map<String, ColumnHistory> histories) {
    TableRegistry.Entry entry =
        registry.register(
            sql, old.source(), target, old.created(), old.gaps(), key, formerKey, keyedAt);
    histories.forEach((column, history) -> registry.save(sql, entry, column, history));
    return entry;
  }

  private TableShape create(
      Sql sql, TableSchema schema, TableName target, Map<String, String> types) {
    run(sql, target, Creation.statements(sql, ddl, schema, target, types, options.softDeletes()));
    return catalog.read(sql, target).orElseThrow(TableRegistry::stale);
  }

  /**
   * Whether a column that is not yet {@code mirrored} was filled in the target, as by a default.
   */
  private boolean hasOwnValues(
      Sql sql, TableSchema schema, TableName target, TableShape shape, Set<String> mirrored) {
    if (mirrored.isEmpty() || schema.isFromOtherProducer()) {
      return false;
    }
    String filled =
        OwnColumns.others(schema).stream()
            .map(TableSchema.Field::name)
            .filter(name -> shape.has(name) && !mirrored.contains(name))
            .map(name -> ddl.quote(name) + " is not null")
            .collect(joining(" or "));
    return !filled.isEmpty()
        && sql.first(
                "select 1 from " + ddl.quote(target) + " where " + filled + " limit 1", row -> true)
            .isPresent();
  }

  /** Whether the stored rows can stay under this key. */
  private boolean fitKey(Sql sql, TableName target, List<String> key) {
    return sql.first(
            "select 1 from "
                + ddl.quote(target)
                + " group by "
                + ddl.quote(key)
                + " having count(*) > 1"
                + key.stream()
                    .map(column -> " or " + ddl.quote(column) + " is null")
                    .collect(joining())
                + " limit 1",
            row -> true)
        .isEmpty();
  }

  private void run(Sql sql, TableName target, List<String> statements) {
    if (statements.isEmpty()) {
      return;
    }
    if (options.strictSchema()) {
      throw stop(
          sql,
          "The target's schema is strict, and "
              + target
              + " does not fit the source. Writing resumes once you have",
          statements);
    }
    try {
      sql.define(statements);
    } catch (SinkException e) {
      if (e.kind() == SinkException.Kind.BLOCKING) {
        sql.keepOnClose();
      }
      throw e;
    }
    LOG.info("Changed the target: {}", Sql.script(statements));
  }

  /** Keeps the bookkeeping, so that the table is recognised once the person has acted. */
  private static SinkException stop(Sql sql, String reason, List<String> statements) {
    sql.keepOnClose();
    return SinkException.blocking(reason + " run: " + Sql.script(statements));
  }
}
