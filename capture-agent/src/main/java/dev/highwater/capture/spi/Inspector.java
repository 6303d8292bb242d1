package dev.highwater.capture.spi;

import dev.highwater.TableSchema;
import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import dev.highwater.spi.Verdict;
import java.util.List;
import java.util.OptionalLong;

/**
 * Looks at a source, also one that an agent reads. It changes nothing and takes no lock. It uses
 * its session's connection, so it belongs to the thread that uses the session.
 */
public interface Inspector {
  /**
   * Takes a few short queries.
   *
   * @param saved the agent's saved position, for a source that does not keep one itself
   */
  LogUse logUse(OptionalLong saved);

  List<SourceTable> tables();

  /** Returns the shapes in which rows would be published, of those tables that have one. */
  List<TableSchema> schemas();

  /** Checks what a start does not: all that time may mend, and all that is only a risk. */
  List<Verdict> advice(OptionalLong saved);
}
