package dev.highwater.bigquery;

import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's recurring work. A failure is logged, and the work is tried again at its next turn.
 */
final class Background implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Background.class);
  private static final int JOBS_AT_ONCE = 4;

  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(threads("timer"));
  private final ExecutorService jobs = Executors.newFixedThreadPool(JOBS_AT_ONCE, threads("job"));
  private final Set<String> running = ConcurrentHashMap.newKeySet();

  static ThreadFactory threads(String purpose) {
    return task -> {
      Thread thread = new Thread(task, "highwater-bigquery-" + purpose);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** For brief work. */
  void every(Duration pause, String name, Runnable work) {
    var unused =
        timer.scheduleWithFixedDelay(
            () -> attempt(name, work), pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Starts long work, unless work of this name has not ended. */
  void start(String name, Runnable work) {
    if (running.add(name)) {
      jobs.execute(
          () -> {
            try {
              attempt(name, work);
            } finally {
              running.remove(name);
            }
          });
    }
  }

  private void attempt(String name, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      if (!timer.isShutdown()) {
        LOG.warn(
            "{} failed, and is tried again. {}",
            name,
            e instanceof SinkException ? e.getMessage() : e.toString());
      }
    }
  }

  static void awaitEnd(ExecutorService threads) {
    try {
      if (!threads.awaitTermination(5, TimeUnit.SECONDS)) {
        LOG.debug("A call to BigQuery has not returned, and is left behind.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A job that is running goes on in BigQuery, and the next merger learns how it ended. */
  @Override
  public void close() {
    timer.shutdownNow();
    jobs.shutdownNow();
    awaitEnd(timer);
    awaitEnd(jobs);
  }
}
