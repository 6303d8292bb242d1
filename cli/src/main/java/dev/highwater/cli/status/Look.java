package dev.highwater.cli.status;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** One question to one server, which can be asked again and again. */
public interface Look<T> extends AutoCloseable {
  /** Asks in the background. The future never fails. */
  CompletableFuture<Seen<T>> ask();

  @Override
  void close();

  static <T> Look<T> skipped(String reason) {
    return new Look<>() {
      @Override
      public CompletableFuture<Seen<T>> ask() {
        return CompletableFuture.completedFuture(new Seen.Skipped<>(reason));
      }

      @Override
      public void close() {}
    };
  }

  /** For a question that brings its own connection. */
  static <T> Look<T> at(Supplier<T> question) {
    return Look.<AutoCloseable, T>through(() -> () -> {}, unused -> question.get());
  }

  /** Keeps the connection between questions, and opens another after a failure. */
  static <C extends AutoCloseable, T> Look<T> through(Callable<C> opener, Function<C, T> question) {
    return new ConnectedLook<>(opener, question);
  }
}
