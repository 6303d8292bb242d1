package dev.highwater.runtime.internal.rocketmq;

import dev.highwater.spi.Feed;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.store.ReadOffsetType;
import org.apache.rocketmq.client.consumer.store.RemoteBrokerOffsetStore;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.message.MessageQueue;

/**
 * Starts each queue where the receiver says, and still reports progress to the broker: for its
 * dashboards, and for a pipeline that has no offset of its own. It reports none inside a change
 * that travels in parts.
 */
final class TargetOffsets extends RemoteBrokerOffsetStore {
  /** Makes the client leave the queue alone until its next rebalance. */
  private static final long NOT_KNOWN = -2;

  private final DefaultMQPushConsumer consumer;
  private final MQClientInstance client;
  private final List<String> topics;
  private final Feed.Receiver receiver;

  /**
   * Where to go on in queues that do not hold the receiver's offset, until a batch has moved that
   * offset.
   */
  private final Map<MessageQueue, Long> detours = new ConcurrentHashMap<>();

  /** Queues whose last batch ended inside a change. */
  private final Set<MessageQueue> holding = ConcurrentHashMap.newKeySet();

  TargetOffsets(
      DefaultMQPushConsumer consumer,
      MQClientInstance client,
      List<String> topics,
      Feed.Receiver receiver) {
    super(client, consumer.getConsumerGroup());
    this.consumer = consumer;
    this.client = client;
    this.topics = topics;
    this.receiver = receiver;
  }

  static String idOf(MessageQueue queue) {
    return queue.getTopic() + "/" + queue.getBrokerName() + "/" + queue.getQueueId();
  }

  @Override
  public long readOffset(MessageQueue queue, ReadOffsetType type) {
    if (type == ReadOffsetType.READ_FROM_MEMORY || !topics.contains(queue.getTopic())) {
      return super.readOffset(queue, type);
    }
    OptionalLong stored = receiver.startOf(idOf(queue), () -> acknowledged(queue));
    if (stored.isEmpty()) {
      return NOT_KNOWN;
    }
    long start = detours.getOrDefault(queue, stored.getAsLong());
    holding.remove(queue);
    updateOffset(queue, start, false);
    return start;
  }

  private long acknowledged(MessageQueue queue) {
    long offset = super.readOffset(queue, ReadOffsetType.READ_FROM_STORE);
    if (offset == NOT_KNOWN) {
      throw new SinkException(
          SinkException.Kind.PASSING,
          "RocketMQ does not say how far queue " + idOf(queue) + " has been read.",
          null);
    }
    return Math.max(0, offset);
  }

  @Override
  public void updateOffset(MessageQueue queue, long offset, boolean increaseOnly) {
    if (!holding.contains(queue)) {
      super.updateOffset(queue, offset, increaseOnly);
    }
  }

  /** The broker does not hold the offset that was asked for, and proposes another. */
  @Override
  public void updateAndFreezeOffset(MessageQueue queue, long proposed) {
    // Going back means that the queue was lost and refilled, so all that it holds is new.
    boolean refilled = proposed < super.readOffset(queue, ReadOffsetType.READ_FROM_MEMORY);
    detours.put(queue, refilled ? 0 : proposed);
    super.updateAndFreezeOffset(queue, proposed);
  }

  void taken(MessageQueue queue, boolean committed) {
    if (committed) {
      detours.remove(queue);
      holding.remove(queue);
    } else {
      holding.add(queue);
    }
  }

  /** Drops what was read ahead, so that the next rebalance asks the receiver again. */
  @SuppressWarnings("deprecation") // The client has no public way to seek.
  void rewind(MessageQueue queue) {
    detours.remove(queue);
    consumer.getDefaultMQPushConsumerImpl().getRebalanceImpl().removeProcessQueue(queue);
    client.rebalanceImmediately();
  }
}
