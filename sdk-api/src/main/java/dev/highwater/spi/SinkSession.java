package dev.highwater.spi;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.util.Optional;
import java.util.Set;

/** One consumer's use of a target. Safe for many threads, and beside other processes' sessions. */
public interface SinkSession extends AutoCloseable {
  /** Returns a short id of letters and digits, stored in the target, that no other target has. */
  String targetId();

  /**
   * Whether the target has been made anew since this session was opened, and knows the consumer
   * under another {@link #targetId}. The runtime then opens a new session.
   */
  default boolean isSuperseded() {
    return false;
  }

  /**
   * Makes the target ready for rows of this shape. Call it before a transaction; it is cheap to
   * repeat.
   *
   * @return an id of the table that takes the rows, which changes if that table had to be made anew
   */
  String prepare(TableSchema schema);

  /** Returns the tables that were once prepared, and whose target table has since been dropped. */
  Set<TableName> droppedTables();

  /**
   * Describes the table that would take a source table's rows, if it exists. It changes nothing.
   */
  default Optional<KnownTable> describe(TableName source) {
    return Optional.empty();
  }

  /**
   * Opens what the target holds of a source table that has this shape now. It changes nothing.
   *
   * @return nothing if no table mirrors it, or none by this key
   * @throws UnsupportedOperationException if this kind of target cannot be read back
   */
  default Optional<MirroredTable> mirrored(TableSchema source) {
    throw new UnsupportedOperationException("This target cannot be read back.");
  }

  /** Whether a table has rows where a source table's would go, be it no {@link #mirrored} one. */
  default boolean holdsRows(TableName source) {
    return false;
  }

  SinkTransaction begin();

  @Override
  void close();
}
