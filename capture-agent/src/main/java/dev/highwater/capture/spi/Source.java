package dev.highwater.capture.spi;

import dev.highwater.TableName;
import dev.highwater.capture.TableRules;
import java.nio.file.Path;
import java.util.Map;

/** A database to capture, with its settings. */
public interface Source {
  /**
   * Connects, and changes nothing. This and every call below report what time can end as an {@link
   * Outage}.
   *
   * @param pipeline the default name of whatever is created on the source
   * @param rules the source applies their key, and a {@link Projection}, to all that it reads
   */
  SourceSession connect(String pipeline, Map<TableName, TableRules> rules);

  /**
   * Returns this source with a folder for what it must remember beside the agent's state. The
   * folder may not exist yet, and is the session's alone from {@link SourceSession#prepare} on.
   */
  Source keepingStateIn(Path folder);

  /** Connects to read rows beside the agent, or with none running. */
  SourceRows rows(Map<TableName, TableRules> rules);
}
