package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Notice;
import dev.highwater.Row;
import dev.highwater.runtime.TransactionHook;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * Calls handlers within one transaction: binds their rows, lends the connection, and watches the
 * time.
 */
final class Calls {
  private final Plan plan;
  private final Health health;
  private final SinkTransaction transaction;
  private final Endings endings;

  Calls(Plan plan, Health health, SinkTransaction transaction, Endings endings) {
    this.plan = plan;
    this.health = health;
    this.transaction = transaction;
    this.endings = endings;
  }

  /** Whether a rollback undoes its work. */
  boolean isTransactional(HandlerSpec handler) {
    return plan.hook() != null || handler.has(HandlerSpec.Flag.TAKES_CONNECTION);
  }

  /** Returns how many of the changes passed the handler's filter. Throws {@link HandlerFailure}. */
  int changes(HandlerSpec handler, List<Change<Row>> changes, boolean unfiltered) {
    List<Change<?>> bound = new ArrayList<>(changes.size());
    for (Change<Row> change : changes) {
      try {
        if (unfiltered || handler.touchesWatchedColumn(change)) {
          bound.add(change.map(handler.binder()));
        }
      } catch (IllegalArgumentException | IllegalStateException e) {
        throw new HandlerFailure(
            "The handler "
                + handler.name()
                + " cannot be given "
                + describe(change)
                + ". "
                + e.getMessage(),
            e);
      }
    }
    if (!bound.isEmpty()) {
      Object argument =
          handler.shape() == HandlerSpec.Shape.BATCH
              ? Collections.unmodifiableList(bound)
              : bound.get(0);
      call(
          handler,
          argument,
          () ->
              describe(bound.get(0))
                  + (bound.size() == 1 ? "" : " and " + (bound.size() - 1) + " more changes"));
    }
    return bound.size();
  }

  /**
   * As {@link #changes}, but a failure is undone and its cause returned.
   *
   * @param taken is told how many passed the filter, unless it fails
   */
  Optional<String> tryChanges(
      HandlerSpec handler, List<Change<Row>> changes, boolean unfiltered, IntConsumer taken) {
    Runnable work = () -> taken.accept(changes(handler, changes, unfiltered));
    try {
      if (isTransactional(handler)) {
        connection(handler);
        transaction.attempt(work);
      } else {
        work.run();
      }
      return Optional.empty();
    } catch (HandlerFailure e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  void notice(HandlerSpec handler, Notice notice) {
    call(handler, notice, notice::toString);
  }

  private void call(HandlerSpec handler, Object argument, Supplier<String> subject) {
    // Even a handler that takes no connection needs the transaction around it to be patient.
    Connection connection =
        isTransactional(handler) ? connection(handler) : transaction.connection().orElse(null);
    TransactionHook hook = plan.hook();
    try (Hangs.Watch unused = health.hangs().watch(handler.name(), subject)) {
      if (hook == null) {
        handler.body().call(argument, connection);
      } else {
        hook.around(
            requireNonNull(connection),
            endings::listen,
            () -> handler.body().call(argument, connection));
      }
      // Fails if the handler caught an error that broke the transaction.
      transaction.connection();
    } catch (Exception | Error e) {
      throw new HandlerFailure(
          "The handler " + handler.name() + " failed on " + subject.get() + ": " + e, e);
    }
  }

  private Connection connection(HandlerSpec handler) {
    return transaction
        .connection()
        .orElseThrow(
            () ->
                SinkException.blocking(
                    "The handler "
                        + handler.name()
                        + " needs a Connection, which "
                        + plan.sink()
                        + " does not have. Use a JdbcSink."));
  }

  private static String describe(Change<?> change) {
    String row = change instanceof Change.Truncate ? "" : " " + change.key();
    return "the "
        + change.operation().name().toLowerCase(Locale.ROOT)
        + " of "
        + change.table()
        + row;
  }
}
