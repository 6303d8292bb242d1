package dev.highwater.jdbc.internal.postgres;

import dev.highwater.Key;
import dev.highwater.jdbc.internal.Ddl;
import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.Interference;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetCatalog;
import dev.highwater.jdbc.internal.TargetTable;
import dev.highwater.spi.Ledger;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** One consumer's tables, floors and locks. */
final class PostgresStore implements Dialect.Store {
  private final Bookkeeping.Registration consumer;
  private final TargetCatalog catalog;
  private final Interference interference;
  private final Ddl ddl = new PostgresDdl();

  PostgresStore(Bookkeeping.Registration consumer, MirrorOptions options) {
    this.consumer = consumer;
    this.interference = new PostgresInterference(consumer.name());
    this.catalog = new PostgresCatalog(options);
  }

  @Override
  public String targetId() {
    return consumer.targetId();
  }

  @Override
  public Ledger ledger(Sql sql) {
    return new PostgresLedger(sql, this, consumer);
  }

  @Override
  public void lock(Sql sql, BitSet buckets) {
    sql.query(
        "select count(pg_advisory_xact_lock(?, bucket)) from unnest(?::int[]) bucket",
        row -> true,
        consumer.lockSpace(),
        buckets.stream().toArray());
  }

  @Override
  public Map<TargetTable, TargetTable.Guards> guards(Sql sql, Map<TargetTable, List<Key>> keys) {
    return RowMarks.guardsOfAll(sql, keys);
  }

  @Override
  public int consumerId() {
    return consumer.id();
  }

  @Override
  public String bookkeeping(String table) {
    return Bookkeeping.SCHEMA + "." + table;
  }

  @Override
  public TargetCatalog catalog() {
    return catalog;
  }

  @Override
  public Interference interference() {
    return interference;
  }

  @Override
  public Ddl ddl() {
    return ddl;
  }
}
