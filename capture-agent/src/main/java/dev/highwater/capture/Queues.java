package dev.highwater.capture;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** A topic's queues, whose ids are opaque. Every failure is an {@link Outage}. */
interface Queues extends AutoCloseable {
  /** The longest body: RocketMQ's 4 MiB, less room for what a batch adds. */
  int LONGEST_BODY = (4 << 20) - (16 << 10);

  @SuppressWarnings("ArrayRecordComponent") // Bodies are large and never compared.
  record Outgoing(String tag, byte[] body) {}

  String topic();

  /**
   * Returns the topic's queues, or none if it is missing. It is an outage if the broker of a pinned
   * queue is away, so a pinned queue that is not returned is gone for good.
   */
  List<String> find(List<String> pinned);

  /** Creates the missing topic, and returns its queues. */
  List<String> create();

  /** Returns once the batch is stored. After a failure it may be stored or not. */
  void send(String queue, List<Outgoing> batch);

  /** Returns where sends to different queues can run at the same time. */
  default Executor senders() {
    return Runnable::run;
  }

  /** Returns the newest signal that {@code read} accepts, of one or more queues. */
  <T> List<T> latestSignals(Function<byte[], Optional<T>> read);

  /** Some requests, and the offsets behind them. */
  record Requests(List<byte[]> bodies, Map<String, Long> offsets) {}

  /** Reads on in the control topic, which it creates if that is missing. */
  Requests requests(Map<String, Long> offsets);

  @Override
  void close();
}
