package dev.highwater.cli.status;

import dev.highwater.spi.SinkException;
import java.io.UncheckedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks on a thread of its own, so a server that hangs holds up only its own answer. */
final class ConnectedLook<C extends AutoCloseable, T> implements Look<T> {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectedLook.class);
  private static final long CLOSE_SECONDS = 2;

  private final Callable<C> opener;
  private final Function<C, T> question;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread daemon = new Thread(work, "highwater-status");
            daemon.setDaemon(true);
            return daemon;
          });
  private @Nullable CompletableFuture<Seen<T>> last;
  private @Nullable C connection;

  ConnectedLook(Callable<C> opener, Function<C, T> question) {
    this.opener = opener;
    this.question = question;
  }

  /** A question that is still open is not asked again, or they would pile up. */
  @Override
  public CompletableFuture<Seen<T>> ask() {
    if (last == null || last.isDone()) {
      last = CompletableFuture.supplyAsync(this::answer, thread);
    }
    return last;
  }

  private Seen<T> answer() {
    try {
      if (connection == null) {
        connection = opener.call();
      }
      return new Seen.Found<>(question.apply(connection));
    } catch (Exception e) {
      LOG.debug("A look failed.", e);
      thread.execute(this::disconnect);
      boolean foreseen =
          e instanceof SinkException
              || e instanceof IllegalStateException
              || e instanceof UncheckedIOException;
      return new Seen.Failed<>(foreseen ? String.valueOf(e.getMessage()) : e.toString());
    }
  }

  private void disconnect() {
    try (C unused = connection) {
      connection = null;
    } catch (Exception e) {
      LOG.debug("A connection did not close.", e);
    }
  }

  @Override
  public void close() {
    boolean hangs = last != null && !last.isDone();
    thread.execute(this::disconnect);
    thread.shutdown();
    try {
      if (!thread.awaitTermination(hangs ? 0 : CLOSE_SECONDS, TimeUnit.SECONDS)) {
        LOG.debug("A connection is left to the end of the process.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
