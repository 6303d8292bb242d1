package dev.highwater.spi;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Bounds a call whose own time-outs are long or missing, for commands that a person waits for. */
public final class Deadline {
  private Deadline() {}

  /**
   * Returns the call's result or throws its failure, or returns nothing if it is late or this
   * thread is interrupted. A late call is interrupted and left to a daemon thread, which closes its
   * result if that can be closed.
   */
  public static <T> Optional<T> within(Duration limit, Supplier<T> call) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Thread thread = new Thread(() -> work(call, result), "highwater-inspection");
    thread.setDaemon(true);
    thread.start();
    try {
      return Optional.of(result.get(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      // Both are told apart below, where a result that has just come counts too.
    }
    if (result.cancel(false)) {
      thread.interrupt();
      return Optional.empty();
    }
    try {
      return Optional.of(result.join());
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  private static <T> void work(Supplier<T> call, CompletableFuture<T> result) {
    try {
      T value = call.get();
      if (!result.complete(value) && value instanceof AutoCloseable late) {
        late.close();
      }
    } catch (Exception | Error e) {
      result.completeExceptionally(e);
    }
  }
}
