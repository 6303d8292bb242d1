package dev.highwater.soak;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** Keeps several sessions writing to the source through its outages. It starts at rest. */
final class Workload implements AutoCloseable {
  private static final int WRITERS = 3;
  private static final long RETRY_MILLIS = 100;

  /** A lost connection, a deadlock, a server going down or up, a column that was just dropped. */
  private static final String EXPECTED_STATES = "08...|40...|57P0.|42703|42S22";

  final Migrator migrator;

  private final Source source;
  private final ReadWriteLock turns = new ReentrantReadWriteLock(true);
  private final ExecutorService sessions = Executors.newCachedThreadPool();
  private final List<Actor> actors = new ArrayList<>();
  private volatile @Nullable Exception failure;

  Workload(Source source, long seed) {
    this.source = source;
    Shop shop = new Shop();
    Random seeds = new Random(~seed);
    migrator = new Migrator(source, shop, new Random(seeds.nextLong()));
    actors.add(migrator);
    for (int writer = 0; writer < WRITERS; writer++) {
      actors.add(new Writer(source, shop, new Random(seeds.nextLong())));
    }
  }

  /** Creates the tables and the sessions, which wait for {@link #resume}. */
  void prepare() throws SQLException, InterruptedException {
    migrator.createTables();
    rest();
    actors.forEach(actor -> sessions.execute(() -> keepActing(actor)));
  }

  /** Returns once no transaction is open. None starts until this thread calls {@link #resume}. */
  void rest() throws InterruptedException {
    if (!turns.writeLock().tryLock(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      throw new Failure("A statement of the workload does not end, as if behind a lock.");
    }
  }

  void resume() {
    turns.writeLock().unlock();
  }

  void requireAlive() {
    Exception cause = failure;
    if (cause != null) {
      throw new Failure("The source has refused the workload: " + cause.getMessage(), cause);
    }
  }

  private void keepActing(Actor actor) {
    try {
      while (true) {
        try (Connection connection = source.database().connect()) {
          while (true) {
            Thread.sleep(takeTurn(actor, connection).toMillis());
          }
        } catch (SQLException | RuntimeException e) {
          if (!isExpected(e)) {
            failure = e;
            return;
          }
          Thread.sleep(RETRY_MILLIS);
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private Duration takeTurn(Actor actor, Connection connection)
      throws SQLException, InterruptedException {
    turns.readLock().lockInterruptibly();
    try {
      return actor.act(connection);
    } finally {
      turns.readLock().unlock();
    }
  }

  private static boolean isExpected(Exception e) {
    return (e instanceof SQLException ? e : e.getCause()) instanceof SQLException refusal
        && Objects.toString(refusal.getSQLState(), "").matches(EXPECTED_STATES);
  }

  @Override
  public void close() {
    sessions.shutdownNow();
  }
}
