package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.formats.peer.PeerSettings;
import dev.highwater.runtime.TransactionHook;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sink;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a pipeline was asked to do. */
public record Plan(
    String name,
    Feed feed,
    @Nullable Sink sink,
    @Nullable Dedupe dedupe,
    List<TablePattern> mirrored,
    List<HandlerSpec> handlers,
    @Nullable TransactionHook hook,
    int maxParked,
    Duration hangAfter,
    Set<Option> options,
    PeerSettings peers,
    Clock clock) {

  /** Departures from the defaults. */
  public enum Option {
    DELIVER_UNGUARDED,
    SKIP_UNREADABLE,
    NO_AUTOMATIC_BACKFILL
  }

  public Plan {
    String pipeline = "The pipeline " + name;
    String addDatabase = " Call to(JdbcSink.of(...)).";
    if (mirrored.isEmpty() && handlers.isEmpty()) {
      throw new IllegalStateException(
          pipeline
              + " has nothing to do. Call handlers(...), mirror(\"schema.table\"), or mirror(\"*.*\") for all tables.");
    }
    if (sink != null && !sink.hasConnection()) {
      for (HandlerSpec handler : handlers) {
        if (hook != null || handler.has(HandlerSpec.Flag.TAKES_CONNECTION)) {
          throw new IllegalStateException(
              "The handler "
                  + handler.name()
                  + (hook == null ? " takes a Connection" : " runs in a transaction hook")
                  + ", but "
                  + sink
                  + " has no transaction to share. Let it do without, or give it a pipeline with a JdbcSink.");
        }
      }
    }
    if (sink == null) {
      if (!mirrored.isEmpty() || hook != null) {
        throw new IllegalStateException(
            pipeline
                + " has no target for its "
                + (hook == null ? "mirror." : "transactions.")
                + addDatabase);
      }
      for (HandlerSpec handler : handlers) {
        if (handler.has(HandlerSpec.Flag.TAKES_CONNECTION) || handler.has(HandlerSpec.Flag.PARKS)) {
          String need =
              handler.has(HandlerSpec.Flag.PARKS) ? " parks its failures" : " takes a Connection";
          throw new IllegalStateException(
              "The handler "
                  + handler.name()
                  + need
                  + ", but the pipeline "
                  + name
                  + " has no database."
                  + addDatabase);
        }
      }
    }
  }

  /** Returns this plan with stand-ins, through which a test watches it and injects faults. */
  public Plan with(@Nullable Sink sink, @Nullable Dedupe dedupe, List<HandlerSpec> handlers) {
    return new Plan(
        name, feed, sink, dedupe, mirrored, handlers, hook, maxParked, hangAfter, options, peers,
        clock);
  }

  /** Returns the names of the stages that have work. */
  List<String> stages() {
    return Stream.of(Stage.MIRROR, Stage.HANDLERS)
        .filter(stage -> !(stage.equals(Stage.MIRROR) ? mirrored : handlers).isEmpty())
        .toList();
  }

  /** Whether the stage does anything with the table's changes. */
  boolean uses(String stage, TableName table) {
    return stage.equals(Stage.MIRROR) ? mirrors(table) : handlersOf(table).findAny().isPresent();
  }

  /** Whether the stage keeps a copy of the table, which only a whole backfill makes complete. */
  boolean needsCopy(String stage, TableName table) {
    return stage.equals(Stage.MIRROR)
        ? mirrors(table)
        : handlersOf(table).anyMatch(HandlerSpec::needsCopies);
  }

  Stream<HandlerSpec> handlersOf(TableName table) {
    return handlers.stream().filter(handler -> handler.covers(table));
  }

  boolean mirrors(TableName table) {
    return TablePattern.anyMatches(mirrored, table);
  }

  boolean has(Option option) {
    return options.contains(option);
  }
}
