package dev.highwater.capture.spi;

import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.Pages;
import java.util.List;
import java.util.Map;

/**
 * The selected tables' rows as they are now, in the shape in which the agent publishes them. It
 * needs only the right to select, and creates nothing. Calls come from one thread at a time.
 */
public interface SourceRows extends AutoCloseable {
  /** Returns the tables that can be read. */
  List<TableName> tables();

  /** Returns why, for each of the others. */
  Map<TableName, String> unreadable();

  /** Takes one of {@link #tables}, as it is defined now. */
  Table open(TableName table);

  /** One table. */
  interface Table {
    TableSchema schema();

    /** Returns how many rows it may have; 0 if that is unknown. */
    long estimate();

    /**
     * Reads each page under a snapshot of its own, if the key has an index. Nothing else may be
     * read before the last page.
     *
     * @throws IllegalArgumentException from here or from the first page, if a bound does not fit
     *     the key
     */
    Pages<Row> scan(KeyRange range);

    /**
     * Returns the rows of those keys that have one, in any order. A row may spell its key
     * differently. Every commit that the log had handed out before this call is seen.
     */
    List<Row> find(List<Key> keys);
  }

  /** Ends any call in progress. Any thread may call it. */
  @Override
  void close();
}
