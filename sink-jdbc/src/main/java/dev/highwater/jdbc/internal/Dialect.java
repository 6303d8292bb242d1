package dev.highwater.jdbc.internal;

import dev.highwater.Key;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One database's SQL, for one consumer. */
public interface Dialect {
  /** Two parked rows can each wait for the other's unique value. */
  String ON_DUPLICATE =
      "If it lasts, as when rows have swapped values, give the row that holds the value a spare value in the target. If that row is soft-deleted, drop the index.";

  /** A row's children may be late, or hold on to it by a column that is no longer mirrored. */
  String ON_REFERENCE =
      "It lands once the rows agree with that foreign key. If it lasts, as when the source no longer has the key's column, drop the key in the target.";

  /** Making it anew would get in the way of a restore. */
  String ON_LOST_BOOKKEEPING =
      "The target has lost Highwater's bookkeeping. To restore it, stop the pipeline until the whole backup is loaded. To fill the target anew, restart the pipeline.";

  /** Says who can end this failure, and how. */
  SinkException explain(SQLException failure);

  /** Whether the values of a row can have caused this failure. */
  boolean mayBlameRows(SQLException failure);

  /** Returns the way out of a row's failure, where the database's words do not show it. */
  Optional<String> adviceOn(SQLException failure);

  /** Whether only a new session would notice that the cause of this failure is mended. */
  default boolean spoilsSession(SQLException failure) {
    return false;
  }

  /** Gives a new transaction the settings on which the bookkeeping depends. */
  void begin(Sql sql);

  /** Adds the settings on which exact writes of rows depend. */
  void beforeRows(Sql sql);

  /** Gives handlers time to work between statements. */
  void beforeHandlers(Sql sql);

  /** Matches the start of a statement that ends a transaction. */
  Pattern endingStatements();

  /** Fails if the server would drop the connection for a statement with these parameters. */
  default void checkSize(Sql sql, String statement, @Nullable Object[] parameters) {}

  /** Runs DDL, and leaves the transaction usable if that fails. It may commit what came before. */
  void define(Sql sql, List<String> statements);

  /** Creates or checks the bookkeeping, and finds the consumer in it. */
  Store register(Sql sql);

  TargetProbe probe();

  /** The consumer's part of the target. */
  interface Store {
    /** Divisible by the usual queue counts, so that different queues lock different buckets. */
    int KEY_BUCKETS = 96;

    String targetId();

    Ledger ledger(Sql sql);

    /** Locks these buckets of keys, in all tables, until the transaction ends. */
    void lock(Sql sql, BitSet buckets);

    /** Reads the guards of many tables at once. Any that it leaves out must be asked one by one. */
    default Map<TargetTable, TargetTable.Guards> guards(Sql sql, Map<TargetTable, List<Key>> keys) {
      return Map.of();
    }

    /** Returns the consumer's id in the bookkeeping. */
    int consumerId();

    /** Returns a bookkeeping table's name in SQL. */
    String bookkeeping(String table);

    TargetCatalog catalog();

    Interference interference();

    Ddl ddl();

    /** Fails if the bookkeeping has been made anew, so that the consumer's id may be another's. */
    default void requireRegistered(Sql sql) {
      if (sql.first(registration(), row -> true, consumerId(), targetId()).isEmpty()) {
        throw SinkException.blocking(ON_LOST_BOOKKEEPING);
      }
    }

    /** Returns a query of the consumer's row, which takes its id and the target's. */
    default String registration() {
      return "select 1 from " + bookkeeping("consumers") + " where id = ? and target_id = ?";
    }

    default void lockAll(Sql sql) {
      BitSet all = new BitSet();
      all.set(0, KEY_BUCKETS);
      lock(sql, all);
    }
  }
}
