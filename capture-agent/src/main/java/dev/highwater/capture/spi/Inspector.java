package dev.highwater.capture.spi;

import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import java.util.List;
import java.util.OptionalLong;

/**
 * Looks at a source, also one that an agent reads. It changes nothing and takes no lock. It uses
 * its session's connection, so it belongs to the thread that uses the session.
 */
public interface Inspector {
  /**
   * Takes one or two short queries.
   *
   * @param saved the agent's saved position, for a source that does not keep one itself
   */
  LogUse logUse(OptionalLong saved);

  List<SourceTable> tables();
}
