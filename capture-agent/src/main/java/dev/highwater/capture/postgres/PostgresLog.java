package dev.highwater.capture.postgres;

import dev.highwater.capture.spi.LogEntry;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.Tables;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** The replication stream of a slot. It confirms only what it is told to. */
final class PostgresLog implements SourceLog {
  private static final int BURST_MESSAGES = 8192;
  private static final int BURST_BYTES = 2 << 20;

  /** A burst lasts this long, and longer only while messages come as fast as from a backlog. */
  private static final Duration BURST = Duration.ofMillis(5);

  private static final Duration BACKLOG_PACE = Duration.ofNanos(40_000);

  /** How long a burst lasts, whatever its pace, while the stream is known to be behind. */
  private static final Duration CATCH_UP_BURST = Duration.ofMillis(200);

  private static final Duration STATUS_INTERVAL = Duration.ofMillis(500);
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(10);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration READ_BACK_PAUSE = Duration.ofMillis(2);

  private final Sql replication;
  private final Slot slot;
  private final Decoder decoder;
  private final Transactions transactions;
  private final ReadBack readBack;
  private final Inventory inventory;
  private final LogEnd end;
  private final PGReplicationStream stream;
  private long statusAt = System.nanoTime();
  private long heardAt = System.nanoTime();
  private long lastEnd;

  /** Where the log ended a heartbeat before {@link #lastEnd}. A stream below it has a backlog. */
  private long earlierEnd;

  PostgresLog(
      Sql replication,
      Slot slot,
      Inventory inventory,
      long position,
      Decoder decoder,
      Transactions transactions,
      ReadBack readBack,
      LogEnd end) {
    this.inventory = inventory;
    this.end = end;
    this.decoder = decoder;
    Properties options = new Properties();
    // The driver puts a value between quotes as it is.
    decoder.options().forEach((name, value) -> options.setProperty(name, value.replace("'", "''")));
    this.replication = replication;
    this.slot = slot;
    this.transactions = transactions;
    this.readBack = readBack;
    this.stream =
        replication.call(
            driver ->
                driver
                    .getReplicationAPI()
                    .replicationStream()
                    .logical()
                    .withSlotName(Sql.identifier(slot.name()))
                    .withStartPosition(LogSequenceNumber.valueOf(position))
                    .withSlotOptions(options)
                    // The driver would otherwise confirm keepalives past changes still in flight.
                    .withAutomaticFlush(false)
                    // The driver also makes this the socket's timeout.
                    .withStatusInterval((int) READ_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .start());
    // The server silently starts later if someone moved the slot since it was surveyed.
    if (slot.state().filter(state -> state.confirmed() <= position).isEmpty()) {
      throw new Outage("Another client moved the replication slot " + slot.name() + ".");
    }
  }

  @Override
  public void poll(Consumer<LogEntry> receiver) {
    try {
      if (since(statusAt) > STATUS_INTERVAL.toNanos()) {
        sendStatus();
      }
      if (readBack.isEmpty()) {
        readBurst(decoded -> readBack.offer(decoded, receiver));
      }
    } catch (SQLException e) {
      throw explain(replication.failure(e));
    }
    if (!readBack.isEmpty() && !readBack.release(receiver)) {
      LockSupport.parkNanos(READ_BACK_PAUSE.toNanos());
    }
  }

  private void readBurst(Consumer<Decoded> out) throws SQLException {
    long started = System.nanoTime();
    int count = 0;
    long bytes = 0;
    Consumer<Message> messages = message -> transactions.take(message, out);
    do {
      int size = decoder.release(messages);
      if (size == 0) {
        long asked = System.nanoTime();
        ByteBuffer frame = stream.readPending();
        if (frame == null) {
          requireAlive(asked);
          if (count > 0 && isCatchingUp(started)) {
            continue;
          }
          break;
        }
        heardAt = asked;
        size = frame.remaining();
        decoder.take(frame, stream.getLastReceiveLSN().asLong(), messages);
      }
      bytes += size;
    } while (++count < BURST_MESSAGES
        && bytes < BURST_BYTES
        && (since(started) < BURST.toNanos() + count * BACKLOG_PACE.toNanos()
            || isCatchingUp(started)));
    if (!decoder.isInside()) {
      // Between transactions this is the last commit's end or a keepalive's position.
      decoder.reach(stream.getLastReceiveLSN().asLong(), messages);
    }
  }

  /**
   * On a busy machine a backlog comes with gaps. Ending a burst at each would make small batches,
   * which cost the broker and the target more for each row.
   */
  private boolean isCatchingUp(long burstStarted) {
    return stream.getLastReceiveLSN().asLong() < earlierEnd
        && since(burstStarted) < CATCH_UP_BURST.toNanos();
  }

  /** The driver reports silence, an ended stream and a timeout inside a message all alike. */
  private void requireAlive(long asked) {
    boolean lost = stream.isClosed() || since(asked) >= READ_TIMEOUT.toNanos() / 2;
    if (!lost && since(heardAt) > PROBE_INTERVAL.toNanos()) {
      heardAt = System.nanoTime();
      lost = slot.state().filter(state -> state.reader() != 0).isEmpty();
    }
    if (lost) {
      throw new Outage("The stream from the replication slot " + slot.name() + " has ended.");
    }
  }

  private RuntimeException explain(SqlFailure failure) {
    if (!failure.is(SqlFailure.UNDEFINED_OBJECT) || !replication.has(Feature.PUBLICATIONS)) {
      return failure.whileReading("the source's log");
    }
    // The slot can never get past changes from a time when the publication did not exist.
    replication.close();
    slot.drop();
    return new Outage(
        "The replication slot "
            + slot.name()
            + " held changes from before its publication, which cannot be read, so it was dropped.",
        failure);
  }

  @Override
  public void confirm(long position) {
    stream.setFlushedLSN(LogSequenceNumber.valueOf(position));
    stream.setAppliedLSN(LogSequenceNumber.valueOf(position));
    try {
      sendStatus();
    } catch (SQLException e) {
      throw replication.failure(e);
    }
  }

  @Override
  public long end() {
    earlierEnd = lastEnd;
    lastEnd = end.read();
    return lastEnd;
  }

  @Override
  public Optional<Tables> changedTables() {
    return inventory.changed();
  }

  /** Also asks for a keepalive, which tells how far an idle log has come. */
  private void sendStatus() throws SQLException {
    stream.forceUpdateStatus();
    statusAt = System.nanoTime();
  }

  private static long since(long nanoTime) {
    return System.nanoTime() - nanoTime;
  }
}
