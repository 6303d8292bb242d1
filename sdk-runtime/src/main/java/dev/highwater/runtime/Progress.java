package dev.highwater.runtime;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How far a pipeline has come, in all its processes together. Calls fail with {@link SinkException}
 * while a server is out of reach.
 */
public interface Progress {
  /**
   * Returns the position below which every change of the table is in the mirror and through the
   * handlers. There is none while the table is incomplete or being copied.
   */
  Optional<Position> highWaterMark(TableName table);

  /**
   * Waits until every table's high-water mark is at {@code position} or above, and returns whether
   * it got there.
   */
  boolean awaitPosition(Position position, Duration timeout) throws InterruptedException;

  /**
   * Waits for all that the source had committed when this was called, and returns whether it has
   * arrived. Behind another producer it waits only for what the broker holds.
   */
  boolean awaitCaughtUp(Duration timeout) throws InterruptedException;

  /**
   * As {@link #awaitCaughtUp}, for one table, and a change that is parked counts as having arrived.
   */
  boolean awaitAppliedOrParked(TableName table, Duration timeout) throws InterruptedException;

  /** Returns, in a sentence for each, what keeps the high-water marks where they are. */
  List<String> holdUps();

  /** Returns each queue's backlog, by name. It takes the target and the feed. */
  List<Backlog> backlog();

  /** Returns how many processes run the pipeline, if the feed can tell. It takes no target. */
  OptionalInt processes();

  /**
   * Returns those of the tables that the pipeline needs a whole copy of and has none, because the
   * copy is under way or changes were lost. It takes no feed.
   */
  List<TableName> incomplete(List<TableName> captured);

  /** Returns what blocks any of the processes until a person mends it. It takes no feed. */
  List<String> blockages();

  /**
   * Whether the feed is written by other producers than the agent, so that there are no high-water
   * marks.
   */
  boolean readsOtherProducers();

  /**
   * Returns what another producer's stream has shown the mirror to lack, each with its way out. It
   * takes no feed.
   */
  List<String> losses();

  /**
   * Ends the {@link #losses} from before that time, once a comparison with the source has found or
   * made all tables equal. Positions that have jumped back stay so until the producer's next
   * snapshot.
   */
  void mended(Instant before);

  /** Returns the changes that are set aside in the target. Their use takes no feed. */
  ParkedChanges parked();

  /**
   * Delivers again the changes that the broker stored from {@code since} on, to all handlers and
   * past their marks. Backfilled rows are left out. A mirror reads them again too, but its rows
   * keep their versions. Returns once the order is stored; each queue's process then carries it
   * out.
   *
   * @throws IllegalArgumentException if the broker does not hold messages from that time
   */
  void replay(Instant since);

  /** As {@link #replay(Instant)}, for one handler, by name. */
  void replay(Instant since, String handler);
}
