package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/** What one database says of the tables that a consumer mirrors into. */
public interface TargetCatalog {
  /** Returns where a source table goes, and refuses a name that the target cannot give it. */
  TableName targetOf(TableName source);

  /** Keeps others from creating or altering tables until {@code sql} is closed. */
  void lock(Sql sql);

  /** Returns nothing if the table is missing, and refuses what is not a table fit for mirroring. */
  Optional<TableShape> read(Sql sql, TableName target);

  /** Returns all columns of a table that exists, and its primary key in the index's order. */
  KnownTable describe(Sql sql, TableName target);

  /** Returns those of the tables that exist and have the version column. */
  Set<TableName> mirrors(Sql sql, Collection<TableName> targets);

  /** Returns the target's type for a source column, as it goes into DDL. */
  String typeFor(Sql sql, TableSchema schema, TableSchema.Field field);

  /** Whether every value of a text column would read the same after a change to this type. */
  boolean survives(Sql sql, TableName target, String column, String type);

  /** Returns the statements for rows of this shape, on the table as it is now. */
  TargetTable open(Sql sql, TableSchema schema, TableName target, TableRegistry.Entry entry);
}
