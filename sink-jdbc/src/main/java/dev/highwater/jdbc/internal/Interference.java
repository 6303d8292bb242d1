package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What one database would set off when a mirror writes to it. */
public interface Interference {
  /**
   * A foreign key that deletes or updates its own table's rows when their parent changes.
   *
   * @param children its table, under each name by which its rows can be written
   * @param parents the same for the table that it refers to
   * @param remedy replaces it with one that only checks
   */
  record Cascade(
      String name, List<TableName> children, List<TableName> parents, List<String> remedy) {}

  /**
   * A trigger that fires, and that its owner has not declared to be meant.
   *
   * @param tables its table, under each name by which its rows can be written
   * @param altersRow whether it can change or skip the row that is being written
   */
  record Trigger(
      String name,
      List<TableName> tables,
      boolean altersRow,
      String code,
      String remedy,
      String howToKeep) {}

  /** Returns at least those in the schemas of these tables. */
  List<Cascade> cascades(Sql sql, Set<TableName> tables);

  /** Returns at least those of these tables. */
  List<Trigger> triggers(Sql sql, Set<TableName> tables);

  /**
   * Returns a query of the routines that could write: each one's name in lower case, and its code.
   */
  String routines();

  /** Returns the evidence, if the consumer's own pipeline captures this very table. */
  Optional<String> ownCapture(Sql sql, TableSchema source, TableName target);
}
