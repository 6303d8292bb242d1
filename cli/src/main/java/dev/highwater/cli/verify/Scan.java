package dev.highwater.cli.verify;

import dev.highwater.spi.Pages;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One side's rows, read and digested some pages ahead on a thread of their own, at a limited rate.
 */
final class Scan implements AutoCloseable {
  private static final int MOST_ROWS = 2048;
  private static final int PAGES_AHEAD = 3;
  private static final int PAGES_PER_SECOND = 10;

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread reader = new Thread(work, "highwater-verify");
            reader.setDaemon(true);
            return reader;
          });
  private final Supplier<List<Sighting>> read;
  private final Queue<CompletableFuture<List<Sighting>>> ahead = new ArrayDeque<>();
  private boolean ended;

  /** Starts reading, at no more than {@code rate} rows a second. */
  <T> Scan(Pages<T> pages, Function<List<T>, List<Sighting>> digest, int rate) {
    int most = Math.max(1, Math.min(MOST_ROWS, rate / PAGES_PER_SECOND));
    Pace pace = new Pace(rate);
    AtomicBoolean more = new AtomicBoolean(true);
    this.read =
        () -> {
          // Nothing is read behind the last page, nor behind a failure.
          if (!more.getAndSet(false)) {
            return List.of();
          }
          pace.await();
          List<T> rows = pages.next(most);
          pace.count(rows.size());
          more.set(!rows.isEmpty());
          return digest.apply(rows);
        };
    for (int i = 0; i < PAGES_AHEAD; i++) {
      ahead.add(CompletableFuture.supplyAsync(read, thread));
    }
  }

  boolean hasEnded() {
    return ended;
  }

  /** Returns the next page, which is empty at the end. */
  List<Sighting> next() {
    try {
      List<Sighting> page = ahead.remove().join();
      ended = page.isEmpty();
      ahead.add(CompletableFuture.supplyAsync(read, thread));
      return page;
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
