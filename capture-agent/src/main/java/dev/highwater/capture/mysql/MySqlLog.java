package dev.highwater.capture.mysql;

import dev.highwater.capture.spi.LogEntry;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.Tables;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The binlog as the agent's thread sees it. The server keeps it by age, and needs no confirmation.
 */
final class MySqlLog implements SourceLog {
  /** The server sends a heartbeat twice a second, and none while it sends a large event. */
  private static final Duration LOST_AFTER = Duration.ofSeconds(60);

  /** Between statements in the binlog, the catalog is only read for DDL that was kept out of it. */
  private static final Duration CATALOG_INTERVAL = Duration.ofSeconds(10);

  /** With very many tables that takes long, and is kept to this share of the time. */
  private static final int CATALOG_SHARE = 50;

  private final Engine engine;
  private final Handover handover;
  private final Server server;
  private final Inventory inventory;
  private final PreparedTransactions prepared;

  private Duration catalogInterval = CATALOG_INTERVAL;
  private long catalogReadAt = System.nanoTime();
  private long tookAt = System.nanoTime();

  MySqlLog(
      Engine engine,
      Handover handover,
      Server server,
      Inventory inventory,
      PreparedTransactions prepared) {
    this.engine = engine;
    this.handover = handover;
    this.server = server;
    this.inventory = inventory;
    this.prepared = prepared;
  }

  @Override
  public void poll(Consumer<LogEntry> receiver) {
    if (handover.take(receiver.andThen(inventory.stalled()::follow))) {
      tookAt = System.nanoTime();
      return;
    }
    engine.requireAlive();
    if (engine.silence().compareTo(LOST_AFTER) > 0 && hasElapsed(LOST_AFTER, tookAt)) {
      throw new Outage("The source has sent nothing of its binlog for a minute.");
    }
  }

  @Override
  public void confirm(long position) {
    handover.saved();
    prepared.forget(position);
  }

  @Override
  public long end() {
    return server.end().position();
  }

  @Override
  public Optional<Tables> changedTables() {
    if (!inventory.isOutdated() && !hasElapsed(catalogInterval, catalogReadAt)) {
      return Optional.empty();
    }
    try {
      long started = System.nanoTime();
      Tables tables = inventory.refresh();
      catalogReadAt = System.nanoTime();
      catalogInterval = CATALOG_INTERVAL.plusNanos(CATALOG_SHARE * (catalogReadAt - started));
      return Optional.of(tables);
    } catch (SqlFailure failure) {
      if (!failure.isLocked()) {
        throw failure;
      }
      // DDL holds a table. The stream goes on, and will tell of it.
      inventory.outdate();
      return Optional.empty();
    }
  }

  private static boolean hasElapsed(Duration time, long sinceNanos) {
    return System.nanoTime() - sinceNanos > time.toNanos();
  }
}
