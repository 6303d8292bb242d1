package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import dev.highwater.TableName;
import dev.highwater.capture.spi.Outage;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.relational.RelationalDatabaseSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of the embedded Debezium engine, which connects, deserializes the binlog and keeps the
 * schema history. Its records say nothing of XA, of rollbacks, of statements that it passes over or
 * of an idle log, so each event is also handed to {@link Transactions} once Debezium has seen it.
 */
final class Engine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  /** Held, because a level is lost with its logger. The client reports each connection. */
  private static final java.util.logging.Logger CLIENT_LOG =
      java.util.logging.Logger.getLogger(BinaryLogClient.class.getPackageName());

  private static final Map<String, Engine> RUNNING = new ConcurrentHashMap<>();
  private static final Duration SERVER_HEARTBEAT = Duration.ofMillis(500);
  private static final Duration STOPPING = Duration.ofSeconds(2);

  /** Unique, because Debezium waits for a minute if the names of its metrics are taken. */
  private final String name = "highwater-" + UUID.randomUUID();

  private final Coordinates start;
  private final History history;
  private final boolean resumes;
  private final Function<RelationalDatabaseSchema, Transactions> readerFor;
  private final CountDownLatch streamingOrFailed = new CountDownLatch(1);
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable DebeziumEngine<?> debezium;
  private volatile @Nullable Thread thread;
  private volatile @Nullable Transactions transactions;
  private volatile long heardAt = System.nanoTime();

  Engine(
      Coordinates start,
      History history,
      Function<RelationalDatabaseSchema, Transactions> readerFor) {
    this.start = start;
    this.history = history;
    this.resumes = history.exists();
    this.readerFor = readerFor;
  }

  /** Finds the engine for a part that Debezium has made by its class name. */
  static Optional<Engine> named(@Nullable String name) {
    return Optional.ofNullable(name).map(RUNNING::get);
  }

  /**
   * Returns once the binlog is being read. With no history, the tables as they are now start one.
   */
  void start(Properties settings, Runnable keepAlive) {
    CLIENT_LOG.setLevel(Level.SEVERE);
    history.open(start.position());
    settings.setProperty("name", name);
    settings.setProperty("topic.prefix", name);
    settings.setProperty("snapshot.mode", resumes ? "no_data" : "recovery");
    EngineParts.plugInto(settings, name);
    RUNNING.put(name, this);
    DebeziumEngine.CompletionCallback ended =
        (success, message, error) ->
            fail(error == null ? new Outage("The stream of the binlog has ended.") : error);
    DebeziumEngine<?> built =
        DebeziumEngine.create(Connect.class)
            .using(settings)
            .using(ended)
            .notifying(unused -> {})
            .build();
    debezium = built;
    thread = daemon(built);
    try {
      // Many thousands of tables take longer than the server keeps an idle connection.
      while (!streamingOrFailed.await(10, TimeUnit.SECONDS)) {
        keepAlive.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Outage("The start of the binlog's stream was interrupted.", e);
    }
    requireAlive();
  }

  Coordinates from() {
    return start;
  }

  History history() {
    return history;
  }

  /** Returns the position of the statement that Debezium is applying. */
  long position() {
    Transactions reader = transactions;
    return reader == null ? 0 : reader.position();
  }

  void truncated(TableName table) {
    requireNonNull(transactions).expectTruncate(table);
  }

  /** Called when Debezium has its schema, and is about to connect the client. */
  void attach(BinaryLogClient client, RelationalDatabaseSchema schema, ErrorHandler errors) {
    history.complete();
    Transactions reader = readerFor.apply(schema);
    transactions = reader;
    CompressedTransaction.plugInto(client);
    client.setHeartbeatInterval(SERVER_HEARTBEAT.toMillis());
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onConnect(BinaryLogClient connected) {
            // Listeners are called in order, and by now Debezium has registered its own.
            connected.registerEventListener(event -> take(reader, event, errors));
            heardAt = System.nanoTime();
            streamingOrFailed.countDown();
          }

          @Override
          public void onCommunicationFailure(BinaryLogClient failed, Exception cause) {
            fail(cause);
          }

          @Override
          public void onEventDeserializationFailure(BinaryLogClient failed, Exception cause) {
            fail(cause);
          }

          @Override
          public void onDisconnect(BinaryLogClient ended) {
            fail(new Outage("The source has ended the stream of its binlog."));
          }
        });
  }

  /** The client would swallow a failure here and go on, so the first one ends all reading. */
  private void take(Transactions reader, Event event, ErrorHandler errors) {
    if (errors.getProducerThrowable() != null) {
      fail(errors.getProducerThrowable());
    }
    if (failure.get() == null) {
      try {
        reader.take(event);
        heardAt = System.nanoTime();
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }
  }

  private void fail(Throwable cause) {
    if (failure.get() == null) {
      failure.compareAndSet(
          null, EngineFailure.of(cause, resumes || streamingOrFailed.getCount() == 0));
    }
    streamingOrFailed.countDown();
  }

  /** Throws why the stream has ended, if it has. */
  void requireAlive() {
    RuntimeException cause = failure.get();
    if (cause instanceof LostLog) {
      history.discard();
    }
    if (cause != null) {
      throw cause;
    }
  }

  Duration silence() {
    return Duration.ofNanos(System.nanoTime() - heardAt);
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    fail(new Outage("The stream of the binlog is closed."));
    try {
      daemon(this::stop).join(STOPPING.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Debezium refuses to stop while it starts, so it is asked until it has. */
  private void stop() {
    DebeziumEngine<?> engine = debezium;
    Thread running = thread;
    try {
      while (engine != null && running != null && running.isAlive()) {
        try {
          engine.close();
        } catch (IOException | IllegalStateException e) {
          LOG.debug("Debezium cannot be stopped yet.", e);
        }
        running.join(100);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      RUNNING.remove(name);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "highwater-debezium");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
