package dev.highwater.runtime;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The changes that a pipeline has set aside in its target. Safe beside its running processes, and
 * it needs none. Calls fail with {@link SinkException} while the target is out of reach.
 */
public interface ParkedChanges {
  long count();

  /** Visits them oldest first, with few in memory at a time. */
  void forEach(Consumer<Entry> visitor);

  /**
   * Tries the chosen ones on this thread, until no more of them land. The others keep their place,
   * with the cause of this failure. A handler's are tried only by a pipeline that has the handler.
   */
  void retry(Predicate<Entry> chosen);

  /**
   * Removes the chosen ones for good, and tells {@code gone} of each once that is committed. The
   * target or handler then lacks them, and they no longer hold a high-water mark back.
   */
  void discard(Predicate<Entry> chosen, Consumer<Entry> gone);

  /**
   * Returns what has been discarded of the mirror's changes, and is not known to be made up for.
   */
  List<Discard> discards();

  /** Ends these {@link #discards}, once a later comparison has found or made their tables equal. */
  void mended(List<Discard> discards);

  /**
   * Changes of one table that were discarded together.
   *
   * @param table absent for messages that could not be read
   */
  record Discard(String id, Optional<TableName> table, long changes) {}

  /**
   * One parked message. Its cause and payload may quote the row.
   *
   * @param table absent if the message cannot be read
   * @param change present if the message can be read, and changes one row or truncates
   * @param handler absent if the mirror parked it
   * @param offset for an event that was applied from a file, its line
   * @param payload the message, read as UTF-8
   */
  record Entry(
      String id,
      Optional<TableName> table,
      Optional<Change<Row>> change,
      Optional<String> handler,
      String queue,
      long offset,
      String cause,
      String payload) {}
}
