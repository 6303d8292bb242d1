package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends the time in which text stands in for a column's type. */
final class Settling {
  private static final Logger LOG = LoggerFactory.getLogger(Settling.class);

  private final TableRegistry registry;
  private final TargetCatalog catalog;
  private final Ddl ddl;
  private final boolean strict;

  Settling(Dialect.Store store, TableRegistry registry, MirrorOptions options) {
    this.registry = registry;
    this.catalog = store.catalog();
    this.ddl = store.ddl();
    this.strict = options.strictSchema();
  }

  /**
   * Gives the source's type to each column where text stood in until a sweep, if its values allow.
   */
  void settle(Sql sql, TableName source) {
    Predicate<ColumnHistory> isDue = history -> history.state() == ColumnHistory.State.SWEPT;
    if (registry
        .find(sql, source)
        .filter(entry -> registry.histories(sql, entry).values().stream().anyMatch(isDue))
        .isEmpty()) {
      return;
    }
    TableName target = catalog.targetOf(source);
    catalog.lock(sql);
    TableRegistry.Entry entry =
        registry.revise(sql, registry.find(sql, source).orElseThrow(TableRegistry::stale));
    Map<String, TableShape.Attribute> columns =
        catalog.read(sql, target).map(TableShape::columns).orElse(Map.of());
    registry
        .histories(sql, entry)
        .forEach(
            (name, history) -> {
              if (isDue.test(history)) {
                TableShape.Attribute column = columns.get(name);
                boolean done = column != null && settle(sql, target, column, history.latest());
                registry.save(
                    sql,
                    entry,
                    name,
                    done ? history.settled() : history.in(ColumnHistory.State.STAND_IN));
              }
            });
  }

  /** Text holds every value exactly, so nothing stops if the column has to stay text. */
  private boolean settle(Sql sql, TableName target, TableShape.Attribute column, String type) {
    if (ddl.holds(column.type(), type)) {
      return true;
    }
    List<String> statements = List.of(ddl.retype(target, column, type));
    String reason = "The target's schema is strict.";
    if (!catalog.survives(sql, target, column.name(), type)) {
      reason = "Some of its values would change.";
    } else if (!strict) {
      try {
        sql.define(statements);
        LOG.info("Changed the target: {}", Sql.script(statements));
        return true;
      } catch (SinkException e) {
        if (e.kind() == SinkException.Kind.PASSING) {
          throw e;
        }
        reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      }
    }
    LOG.warn(
        "{}.{} stays text. {} To give it the source's type, run: {}",
        target,
        column.name(),
        reason,
        Sql.script(statements));
    return false;
  }
}
