package dev.highwater.jdbc.internal;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkTransaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One transaction, shared by the mirror, the ledger and handlers. */
final class JdbcTransaction implements SinkTransaction {
  private final Supplier<Sql> connections;
  private final Sql sql;
  private final Dialect dialect;
  private final Dialect.Store store;
  private final Mirror mirror;
  private final List<TableName> swept = new ArrayList<>();
  private boolean committed;
  private @Nullable LentConnection lent;

  JdbcTransaction(Supplier<Sql> connections, Dialect dialect, Dialect.Store store, Mirror mirror) {
    this.connections = connections;
    this.sql = connections.get();
    this.dialect = dialect;
    this.store = store;
    this.mirror = mirror;
  }

  @Override
  public Ledger ledger() {
    return store.ledger(sql);
  }

  @Override
  public Outcome write(List<Change<Row>> changes) {
    return mirror.write(sql, changes);
  }

  @Override
  public Map<Change<Row>, Position> versions(List<Change<Row>> changes) {
    return mirror.versions(sql, changes);
  }

  @Override
  public long sweep(TableName table, Position snapshot, Collection<Origin> spared) {
    swept.add(table);
    return mirror.sweep(sql, table, snapshot, spared);
  }

  @Override
  public void raiseFloor(TableName table, Position floor) {
    mirror.raiseFloor(sql, table, floor);
  }

  @Override
  public Optional<Connection> connection() {
    if (lent == null) {
      dialect.beforeHandlers(sql);
      lent = sql.lend();
    }
    lent.checkIntact(sql);
    return Optional.of(lent.guarded());
  }

  @Override
  public void attempt(Runnable work) {
    sql.attempt(
        () -> {
          work.run();
          // Fails if the work swallowed an error, while that can still be undone.
          sql.execute("select 1");
          return true;
        });
  }

  @Override
  public void commit() {
    if (lent != null) {
      lent.takeBack(sql);
    }
    sql.commit();
    committed = true;
  }

  @Override
  public void close() {
    if (lent != null) {
      lent.expire();
    }
    sql.close();
    if (committed) {
      committed = false;
      swept.forEach(table -> mirror.settle(connections, table));
    }
  }
}
