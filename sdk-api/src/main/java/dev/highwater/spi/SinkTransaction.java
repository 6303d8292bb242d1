package dev.highwater.spi;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import java.sql.Connection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Rows and bookkeeping that take effect together at {@link #commit}, or not at all. */
public interface SinkTransaction extends AutoCloseable {
  Ledger ledger();

  /**
   * Applies changes of prepared tables. Whatever their order, and however often they come, each row
   * ends as its highest change leaves it. A change that the target cannot take is returned, and
   * does not keep the others out.
   */
  Outcome write(List<Change<Row>> changes);

  /**
   * Returns, for those of the changes whose row has been written or deleted, the position at which
   * it last was. A target that cannot tell cheaply returns none. Their tables are prepared.
   */
  default Map<Change<Row>, Position> versions(List<Change<Row>> changes) {
    return Map.of();
  }

  /**
   * Removes the rows that were last written below {@code snapshot}, and raises the floor to it.
   * Rows that this consumer never wrote stay, and so do the rows of {@code spared}, whose table is
   * prepared.
   *
   * @return how many rows were removed
   */
  long sweep(TableName table, Position snapshot, Collection<Origin> spared);

  /** From now on ignores the table's changes below {@code floor}, and forgets deletes below it. */
  void raiseFloor(TableName table, Position floor);

  /**
   * Returns the connection on which handlers join this transaction, if the target has one. It
   * cannot end the transaction, and is useless once that has ended.
   */
  Optional<Connection> connection();

  /**
   * Runs work on {@link #connection} that is undone, leaving the transaction usable, if it throws.
   */
  void attempt(Runnable work);

  /** Commits. If this fails the outcome is unknown, and it is safe to do the same work again. */
  void commit();

  /** Rolls back what was not committed. */
  @Override
  void close();
}
