package dev.highwater.capture.spi;

import dev.highwater.spi.Check;
import java.util.List;

/** One use of a source, which ends at the first outage. Its methods are called in this order. */
public interface SourceSession extends AutoCloseable {
  /** May be called at any time. */
  Inspector inspector();

  /** Returns what must hold for anything to be captured. */
  List<Check.Named> checks();

  /**
   * Returns the checks that every table that is named exists and can be captured. A start runs
   * them, and a reconnection does not.
   */
  List<Check.Named> tableChecks();

  /** Makes the source log the captured tables. It is an outage if another agent reads the log. */
  Survey prepare();

  /** Makes the source keep its log, if it does not yet, and returns from where it does. */
  long retainLog();

  /** Streams the transactions that commit at or after {@code position}. */
  SourceLog stream(long epoch, long position);

  TableReader reader();

  /**
   * Takes the place of all calls above. Removes what an agent made, and says what it removed and
   * what it left.
   *
   * @param retainedLog whether it is known that an agent, and not a person, made the source keep
   *     its log
   */
  List<String> drop(boolean retainedLog);

  /** Ends the log, the reader and any call in progress. Any thread may call it, more than once. */
  @Override
  void close();
}
