package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.spi.Check.Finding;
import java.util.List;

/** Asks one database what it would refuse a sink, without trying any of it. */
public interface TargetProbe {
  /** Returns why the server would take no writes from a sink. */
  List<Finding> server(Sql sql);

  /** Returns why the bookkeeping could not be made, or used. */
  List<Finding> bookkeeping(Sql sql);

  boolean hasBookkeeping(Sql sql);

  /** Returns a store for reading only, whose consumer need not be registered. */
  Dialect.Store store(Sql sql, int consumerId);

  /** Returns what the user lacks to create a missing table and then write to it. */
  List<Finding> toCreate(Sql sql, TableName table);

  List<Finding> toWrite(Sql sql, TableName table);

  List<Finding> toAlter(Sql sql, TableName table);

  default List<Finding> toSeeTriggers(Sql sql, TableName table) {
    return List.of();
  }
}
