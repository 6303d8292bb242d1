package dev.highwater.runtime;

import dev.highwater.TableName;
import java.util.List;
import java.util.Set;

/**
 * A running pipeline. No failure ends it: it waits, says why in its log and status, and goes on.
 */
public interface Pipeline extends Progress, AutoCloseable {
  Status status();

  /** Blocks until the pipeline is closed. */
  void await() throws InterruptedException;

  /** Finishes the batches in hand, and hands the queues to other processes. */
  @Override
  void close();

  /** What a pipeline is doing. */
  enum State {
    STARTING,
    RUNNING,
    /** Something is out of reach, and is being tried again. */
    WAITING,
    /**
     * Something needs a person, or a handler fails or hangs. The pipeline resumes once that is
     * mended.
     */
    BLOCKED,
    CLOSED
  }

  /**
   * A moment in a pipeline's life. The counts are this process's, since it started.
   *
   * @param problems what it waits for or is blocked by, with the fix
   * @param received changes of mirrored tables that were taken from the feed and committed
   * @param written rows that they changed; collapsed and stale changes write none
   * @param stale those of them that lost to a change that was there before
   * @param refused those of them, and the unreadable messages, that were parked
   * @param handled changes that handlers took, counted once for each handler
   * @param deduplicated changes that a mark showed to be repeats
   * @param parked changes now parked in the target, by any process, as last counted
   * @param holes how often messages were found to be lost
   * @param incomplete tables that lack changes and are not being copied
   */
  record Status(
      State state,
      List<String> problems,
      long received,
      long written,
      long stale,
      long refused,
      long handled,
      long deduplicated,
      long parked,
      long holes,
      Set<TableName> incomplete) {}
}
