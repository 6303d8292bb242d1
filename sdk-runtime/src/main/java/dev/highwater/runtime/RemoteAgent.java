package dev.highwater.runtime;

import dev.highwater.TableName;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The capture agent, as its topic shows it. Calls fail with {@link SinkException} while the broker
 * is out of reach.
 */
public interface RemoteAgent extends AutoCloseable {
  /**
   * Asks for tables to be copied again, for all consumers, and waits until the agent has taken that
   * on. From then on {@link Progress#awaitCaughtUp} waits for the copies.
   *
   * @param tables none for all that are captured, except those that are set to be never backfilled
   * @return the tables that will be copied
   * @throws IllegalArgumentException if a table is not captured
   * @throws IllegalStateException if no agent answers in time
   */
  List<TableName> backfill(List<TableName> tables, Duration timeout) throws InterruptedException;

  /** Returns the backfills that are open or due. */
  List<Backfill> backfills();

  /** Returns the newest heartbeat on the topic, which a running agent sends about once a second. */
  Optional<Heartbeat> heartbeat();

  @Override
  void close();

  /**
   * What the agent last said of itself.
   *
   * @param queues how many it writes
   * @param tables those that it captures
   * @param obstacles for each table that it cannot capture, a sentence with the fix
   */
  record Heartbeat(
      Instant sentAt,
      int queues,
      List<TableName> tables,
      List<Backfill> backfills,
      List<String> obstacles) {}

  /**
   * How far a table has been copied.
   *
   * @param estimate how many rows it may have; 0 if that is unknown
   */
  record Backfill(TableName table, long rows, long estimate) {}
}
