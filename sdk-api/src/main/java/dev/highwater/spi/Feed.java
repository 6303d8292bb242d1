package dev.highwater.spi;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Where messages come from: a set of queues, each in order. Queue ids are opaque. Failures are
 * reported as {@link SinkException}s.
 */
public interface Feed {
  /**
   * Does not connect yet.
   *
   * @param consumer the pipeline's name
   * @param targetId receivers with the same name and target share the queues between them
   */
  Session open(String consumer, String targetId);

  /** One consumer's use of a feed. */
  interface Session extends AutoCloseable {
    /** Returns a text that all who share these queues have in common, and nobody else. */
    String id();

    /**
     * Starts delivering, and goes on through any outage until closed.
     *
     * @param share whether to split the queues between processes, rather than give one of them all
     */
    void subscribe(Receiver receiver, boolean share);

    /**
     * Looks back through the agent's signals, and returns the newest that {@code read} accepts, of
     * one or more queues.
     */
    <T> List<T> latestSignals(Function<byte[], Optional<T>> read);

    /** Sends a request to the agent. */
    void request(byte[] body);

    /**
     * Returns each queue's first offset from that time on.
     *
     * @throws IllegalArgumentException if messages since then may have been dropped
     */
    Map<String, Long> offsetsAt(Instant time);

    /** Returns what each queue holds now, or no queue if this feed cannot tell. */
    default Map<String, Extent> extents() {
      return Map.of();
    }

    /** Reads one message without consuming it, if it is there and this feed can. */
    default Optional<Delivery> peek(String queue, long offset) {
      return Optional.empty();
    }

    /** Returns how many processes are subscribed to these queues, if this feed can tell. */
    default OptionalInt subscribers() {
      return OptionalInt.empty();
    }

    /** Lets batches in hand finish, and gives the queues up. */
    @Override
    void close();
  }

  /** A queue holds the offsets from {@code oldest} up to, but not including, {@code end}. */
  record Extent(long oldest, long end) {}

  /** Takes a feed's messages. It is called for several queues at once, but never twice for one. */
  interface Receiver {
    /**
     * Returns the offset at which to start the queue, or nothing if that cannot be told yet.
     *
     * @param acknowledged asks the feed how far it has seen the queue done; 0 if not at all
     */
    OptionalLong startOf(String queue, LongSupplier acknowledged);

    Verdict receive(String queue, List<Delivery> batch);

    /** Reports why nothing can be delivered, or with null that it can again. */
    void trouble(@Nullable String cause);
  }

  /** What a feed does after a batch. */
  enum Verdict {
    /** Go on behind it. */
    DONE,
    /** Go on behind it, but acknowledge nothing: it ends inside a change that travels in parts. */
    HELD,
    /** Deliver it again after a pause. */
    AGAIN,
    /** Drop what was read ahead, and ask where to start. */
    REWIND
  }
}
