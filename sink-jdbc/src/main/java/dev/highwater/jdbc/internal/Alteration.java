package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.SinkException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/** Works out the DDL that makes an existing table fit one shape of source row. It runs none. */
final class Alteration {
  private final Ddl ddl;
  private final TableSchema schema;
  private final TableName target;
  private final TableShape shape;
  private final TableRegistry.Entry entry;
  private final Map<String, ColumnHistory> histories;
  private final Map<String, String> standIns = new HashMap<>();
  private final Map<String, TableShape.Attribute> retyped = new HashMap<>();
  private final List<String> statements = new ArrayList<>();
  private final List<String> added = new ArrayList<>();
  private boolean changesSorts;
  private boolean outdated;
  private boolean needsPerson;
  private boolean empties;

  Alteration(
      Ddl ddl,
      TableSchema schema,
      TableName target,
      TableShape shape,
      TableRegistry.Entry entry,
      Map<String, ColumnHistory> histories) {
    this.ddl = ddl;
    this.schema = schema;
    this.target = target;
    this.shape = shape;
    this.entry = entry;
    this.histories = new HashMap<>(histories);
  }

  /** Takes the target's type for each source column. */
  void addColumns(Map<String, String> types, boolean softDeletes) {
    List<String> additions = new ArrayList<>();
    types.forEach(
        (name, type) -> {
          if (!shape.has(name) && !entry.gaps().leftOut().contains(name)) {
            additions.add(ddl.column(name, type, false));
            added.add(name);
          }
        });
    additions.addAll(OwnColumns.definitions(ddl, softDeletes, name -> !shape.has(name)));
    if (!additions.isEmpty()) {
      statements.add(alterTable() + "ADD COLUMN " + String.join(", ADD COLUMN ", additions));
    }
  }

  /** With {@code back}, types that were retired are known to be in use again. */
  void followTypes(Map<String, String> types, boolean back) {
    types.forEach(
        (name, type) -> {
          TableShape.Attribute column = shape.columns().get(name);
          if (column == null) {
            return;
          }
          boolean inKey = schema.key().contains(name);
          ColumnHistory old = histories.getOrDefault(name, ColumnHistory.NONE);
          ColumnHistory seen = old.seeing(type, back);
          String text = ddl.text(seen.types(), inKey);
          ColumnHistory.Decision decision =
              inKey
                      && !entry.formerKey().isEmpty()
                      && !shape.isUnique(schema.key())
                      && !ddl.fitsKey(column.type())
                  ? new ColumnHistory.Decision(ColumnHistory.NONE.seeing(type, true), type)
                  : seen.decide(ddl, column.type(), text);
          ColumnHistory history = decision.history();
          histories.put(name, history);
          changesSorts |= history.state() != old.state();
          if (!decision.type().equals(column.type())) {
            statements.add(ddl.retype(target, column, decision.type()));
            retyped.put(name, column.withType(decision.type()));
          }
          if (history.retired().contains(type)) {
            outdated |= !ddl.holds(decision.type(), type) && !ddl.holds(decision.type(), text);
          } else if (history.state() != ColumnHistory.State.PLAIN) {
            standIns.put(name, type);
          }
        });
  }

  /** {@code rowsFit} says whether the stored rows have distinct values for the key. */
  void followKey(BooleanSupplier rowsFit) {
    List<String> key = schema.key();
    if (shape.keys().stream().anyMatch(unique -> unique.isOn(key) && unique.deferrable())) {
      throw SinkException.blocking(
          "The key ("
              + ddl.quote(key)
              + ") of the target table "
              + target
              + " is deferrable, which upserts do not allow.\nCreate that constraint again without DEFERRABLE.");
    }
    boolean changed = !entry.formerKey().isEmpty();
    Optional<TableShape.UniqueKey> former =
        shape
            .primaryKey()
            .filter(
                primary ->
                    changed
                        && !primary.isOn(key)
                        && (entry.created() || primary.isOn(entry.formerKey())));
    int before = statements.size();
    List<String> clauses = new ArrayList<>(former.map(ddl::dropPrimaryKey).stream().toList());
    boolean lacksIndex = !shape.isUnique(key);
    if (lacksIndex && !schema.isAppendOnly()) {
      if (!changed) {
        throw SinkException.blocking(
            "The target table "
                + target
                + " has no unique index on the source's key ("
                + ddl.quote(key)
                + "), so its rows cannot be matched.\nSee that it has those columns, and run: "
                + ddl.createUniqueIndex(target, key)
                + ";");
      }
      if (!key.stream().allMatch(shape::has) || !rowsFit.getAsBoolean()) {
        statements.add("DELETE FROM " + ddl.quote(target));
        empties = true;
      }
      if (former.isPresent() || shape.primaryKey().isEmpty()) {
        clauses.add("ADD PRIMARY KEY (" + ddl.quote(key) + ")");
        lacksIndex = false;
      }
    }
    if (!clauses.isEmpty()) {
      statements.add(alterTable() + String.join(", ", clauses));
    }
    if (lacksIndex) {
      statements.add(ddl.createUniqueIndex(target, key));
    }
    former.ifPresent(
        primary ->
            shape.columns().values().stream()
                .filter(
                    column ->
                        primary.columns().contains(column.name()) && !key.contains(column.name()))
                .forEach(this::allowNull));
    needsPerson = changed && !entry.created() && statements.size() > before;
  }

  /**
   * Lets columns that the source has dropped hold NULL, and refuses any other that needs a value.
   */
  void relaxDropped() {
    for (String name : new TreeSet<>(histories.keySet())) {
      TableShape.Attribute column = shape.columns().get(name);
      if (column != null && column.needsValue() && !isSupplied(column)) {
        allowNull(column);
      }
    }
    for (TableShape.Attribute column : shape.columns().values()) {
      if (column.needsValue()
          && !isSupplied(column)
          && !OwnColumns.has(column.name())
          && !statements.contains(ddl.allowNull(target, column))) {
        throw SinkException.blocking(
            "The target column "
                + target
                + "."
                + column.name()
                + " is NOT NULL with no default, and "
                + schema.name()
                + " has no value for it.\nGive it a default, or run: "
                + ddl.allowNull(target, column)
                + ";");
      }
    }
  }

  private boolean isSupplied(TableShape.Attribute column) {
    return schema.indexOf(column.name()) >= 0
        || schema.fields().stream()
            .anyMatch(field -> column.equals(shape.columns().get(field.name())));
  }

  private void allowNull(TableShape.Attribute column) {
    String statement = ddl.allowNull(target, retyped.getOrDefault(column.name(), column));
    if (!statements.contains(statement)) {
      statements.add(statement);
    }
  }

  private String alterTable() {
    return "ALTER TABLE " + ddl.quote(target) + " ";
  }

  List<String> statements() {
    return statements;
  }

  Map<String, ColumnHistory> histories() {
    return histories;
  }

  List<String> added() {
    return added;
  }

  Map<String, String> standIns() {
    return standIns;
  }

  /** Whether text begins or ceases to stand in for a column's type. */
  boolean changesSorts() {
    return changesSorts;
  }

  boolean isOutdated() {
    return outdated;
  }

  /** Whether the statements remove all rows. */
  boolean empties() {
    return empties;
  }

  /** Whether the statements change the key of a table that is someone else's. */
  boolean needsPerson() {
    return needsPerson;
  }
}
