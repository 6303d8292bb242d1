package dev.highwater.jdbc.internal;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.TableName;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Set-wise statements on one target table, for one shape of source row. Writes return a row count.
 */
public interface TargetTable {
  /** A row to write, at a version. Statements that take only keys ignore its values. */
  record Write(Key key, Position version, IntFunction<@Nullable Object> values) {
    public static List<Write> ofKeys(List<Key> keys) {
      return keys.stream().map(key -> new Write(key, Position.START, unused -> null)).toList();
    }
  }

  /** A table's floor, and the marks of those asked-for keys that have one. */
  record Guards(Position floor, Map<Key, RowMark> marks) {}

  /** Returns the indexes of the source fields that the table stores. */
  List<Integer> columns();

  boolean softDeletes();

  Guards guards(Sql sql, Collection<Key> keys);

  /** Stores marks, and removes those that are {@link RowMark#NONE}. */
  void mark(Sql sql, Map<Key, RowMark> marks);

  /**
   * Returns the versions of the live rows; {@link Position#START} for one that was never written.
   */
  Map<Key, Position> versions(Sql sql, List<Key> keys);

  /** Inserts whole rows, or replaces rows of a lower version. A backfilled row also wins a tie. */
  int upsert(Sql sql, List<Write> rows);

  /** As {@link #upsert(Sql, List)}, given the indexes of the rows that are probably new. */
  default int upsert(Sql sql, List<Write> rows, BitSet probablyNew) {
    return upsert(sql, rows);
  }

  /** Inserts whole rows, and passes over those that any unique key rules out. */
  int insertUnlessTaken(Sql sql, List<Write> rows);

  /** Sets the version and these columns of rows whose version is not higher. */
  int update(Sql sql, List<Integer> columns, List<Write> rows);

  /** Deletes rows of a lower version. */
  int delete(Sql sql, List<Write> rows);

  /** Returns, by index, why each of these rows that lacks its parent row cannot be written. */
  Map<Integer, String> orphans(Sql sql, List<Write> rows);

  /** Takes the version off these keys' rows, so that any write replaces them. */
  void disown(Sql sql, List<Key> keys);

  /** Returns the statements that read the table back. */
  StoredRows stored(Sql sql);

  /** Words a cause for {@link #orphans}. */
  static String orphanCause(String foreignKey, TableName parent) {
    return "The foreign key "
        + foreignKey
        + " needs a row in "
        + parent
        + " that is not there. The change lands once it is. If that row waits for this one in turn, drop the foreign key.";
  }
}
