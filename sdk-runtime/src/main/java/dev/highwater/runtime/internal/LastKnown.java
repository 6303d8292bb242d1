package dev.highwater.runtime.internal;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last answer of a server that may be slow or away, with one question open at most. For one
 * thread.
 */
final class LastKnown<T> {
  private static final Logger LOG = LoggerFactory.getLogger(LastKnown.class);

  private final ExecutorService threads;
  private final Duration patience;
  private @Nullable Future<T> open;
  private @Nullable T answer;

  LastKnown(ExecutorService threads, Duration patience) {
    this.threads = threads;
    this.patience = patience;
  }

  /** Returns the newest answer, if there has been one. One that is late counts in a later call. */
  @Nullable T refresh(Callable<T> question) throws InterruptedException {
    Future<T> asked = open == null ? threads.submit(question) : open;
    open = null;
    try {
      answer = asked.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      open = asked;
    } catch (ExecutionException e) {
      LOG.debug("A reading has failed, so the last one stands.", e);
    }
    return answer;
  }
}
