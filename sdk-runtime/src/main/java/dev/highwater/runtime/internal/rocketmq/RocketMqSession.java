package dev.highwater.runtime.internal.rocketmq;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.SinkException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One consumer's use of a topic: its subscription, and the questions and requests beside it. */
public final class RocketMqSession implements Feed.Session {
  private final BrokerAccess broker;
  private final List<String> topics;
  private final String group;
  private final @Nullable String instanceId;
  private boolean closed;
  private @Nullable TopicProbe probe;
  private @Nullable OrderlyConsumer consumer;

  public RocketMqSession(
      BrokerAccess broker, List<String> topics, String group, @Nullable String instanceId) {
    this.broker = broker;
    this.topics = topics;
    this.group = group;
    this.instanceId = instanceId;
  }

  @Override
  public String id() {
    return broker + "/" + String.join(",", topics) + "/" + group;
  }

  @Override
  public synchronized void subscribe(Feed.Receiver receiver, boolean share) {
    consumer = OrderlyConsumer.start(broker, topics, group, instanceId, receiver, share);
  }

  @Override
  public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
    return probe().latestSignals(read);
  }

  @Override
  public void request(byte[] body) {
    probe().request(body);
  }

  @Override
  public Map<String, Long> offsetsAt(Instant time) {
    return probe().offsetsAt(time);
  }

  @Override
  public Map<String, Feed.Extent> extents() {
    return probe().extents();
  }

  @Override
  public Optional<Delivery> peek(String queue, long offset) {
    return probe().peek(queue, offset);
  }

  @Override
  public OptionalInt subscribers() {
    return OptionalInt.of(probe().subscribers());
  }

  private synchronized TopicProbe probe() {
    if (closed) {
      throw new SinkException(SinkException.Kind.PASSING, "The feed has been closed.", null);
    }
    if (probe == null) {
      probe = new TopicProbe(broker, topics, group);
    }
    return probe;
  }

  @Override
  public synchronized void close() {
    try (TopicProbe unused = probe;
        OrderlyConsumer alsoUnused = consumer) {
      closed = true;
      probe = null;
      consumer = null;
    }
  }
}
