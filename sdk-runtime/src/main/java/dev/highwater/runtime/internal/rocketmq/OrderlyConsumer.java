package dev.highwater.runtime.internal.rocketmq;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyContext;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.jspecify.annotations.Nullable;

/** Hands a topic's queues to a receiver, each in order and in large batches. */
final class OrderlyConsumer implements AutoCloseable, MessageListenerOrderly {
  private static final int BATCH = 1024;
  private static final int THREADS = 8;

  private final Feed.Receiver receiver;
  private final InstanceSlot slot;
  private final DefaultMQPushConsumer consumer;
  private final TargetOffsets offsets;
  private final BrokerWatch watch;
  private final HandOvers handOvers;
  private final ScheduledExecutorService background =
      Executors.newSingleThreadScheduledExecutor(
          work -> new Thread(work, "highwater-broker-watch"));

  private OrderlyConsumer(
      BrokerAccess broker,
      List<String> topics,
      String group,
      @Nullable String instanceId,
      Feed.Receiver receiver,
      boolean share) {
    this.receiver = receiver;
    slot = InstanceSlot.take(group);
    consumer = new DefaultMQPushConsumer(group, broker.hook(), new Allocation(share));
    consumer.setInstanceName(slot.name());
    if (instanceId != null) {
      consumer.setClientIP(instanceId);
    }
    tune(consumer);
    MQClientInstance client = broker.configure(consumer);
    offsets = new TargetOffsets(consumer, client, topics, receiver);
    watch = new BrokerWatch(broker, client, consumer, topics, receiver);
    handOvers = new HandOvers(consumer, client);
  }

  @SuppressWarnings({
    "deprecation",
    "FutureReturnValueIgnored"
  }) // No other way to set an offset store; the watches never throw.
  static OrderlyConsumer start(
      BrokerAccess broker,
      List<String> topics,
      String group,
      @Nullable String instanceId,
      Feed.Receiver receiver,
      boolean share) {
    OrderlyConsumer started =
        new OrderlyConsumer(broker, topics, group, instanceId, receiver, share);
    try {
      started.consumer.setOffsetStore(started.offsets);
      started.consumer.registerMessageListener(started);
      // Every tag, so that the chain of sequence numbers arrives whole.
      for (String topic : topics) {
        started.consumer.subscribe(topic, "*");
      }
      started.consumer.start();
    } catch (MQClientException | IllegalStateException e) {
      // The client does not start while no name server answers.
      started.close();
      throw new SinkException(SinkException.Kind.PASSING, broker.explain(e), e);
    }
    started.background.scheduleWithFixedDelay(started.watch, 0, 1, TimeUnit.SECONDS);
    started.background.scheduleWithFixedDelay(started.handOvers, 1, 1, TimeUnit.SECONDS);
    return started;
  }

  /**
   * The limit on redeliveries stays unset: with one, the client moves a whole batch to its
   * dead-letter queue.
   */
  private static void tune(DefaultMQPushConsumer consumer) {
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setConsumeMessageBatchMaxSize(BATCH);
    consumer.setPullBatchSize(BATCH);
    consumer.setPullBatchSizeInBytes(2 << 20);
    // Each garbage collection copies all that was read ahead.
    consumer.setPullThresholdForQueue(2 * BATCH);
    consumer.setPullThresholdSizeForQueue(8);
    consumer.setPullThresholdSizeForTopic(32);
    consumer.setConsumeThreadMin(THREADS);
    consumer.setConsumeThreadMax(THREADS);
    consumer.setPostSubscriptionWhenPull(true);
    consumer.setPullTimeDelayMillsWhenException(500);
    consumer.setSuspendCurrentQueueTimeMillis(250);
    consumer.setAwaitTerminationMillisWhenShutdown(10_000);
  }

  @Override
  public ConsumeOrderlyStatus consumeMessage(
      List<MessageExt> messages, ConsumeOrderlyContext context) {
    MessageQueue queue = context.getMessageQueue();
    if (background.isShutdown()) {
      return ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
    }
    List<Delivery> batch = messages.stream().map(OrderlyConsumer::delivery).toList();
    Feed.Verdict verdict = receiver.receive(TargetOffsets.idOf(queue), batch);
    if (verdict == Feed.Verdict.DONE || verdict == Feed.Verdict.HELD) {
      offsets.taken(queue, verdict == Feed.Verdict.DONE);
      return ConsumeOrderlyStatus.SUCCESS;
    }
    if (verdict == Feed.Verdict.REWIND) {
      // Not on this thread, which holds the lock that removing the queue needs.
      background.execute(() -> offsets.rewind(queue));
    }
    return ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
  }

  static Delivery delivery(MessageExt message) {
    Delivery.Label label =
        new Delivery.Label(
            message.getTopic(),
            Objects.requireNonNullElse(message.getKeys(), ""),
            Objects.requireNonNullElse(message.getProperties(), Map.of()),
            message.getStoreTimestamp());
    return new Delivery(
        message.getQueueOffset(),
        Objects.requireNonNullElse(message.getBody(), new byte[0]),
        label);
  }

  @Override
  public void close() {
    background.shutdownNow();
    try (slot) {
      consumer.shutdown();
    }
  }

  /**
   * Containers that share an address but no files can end up with one client id. Counting it twice
   * would leave a share of the queues to nobody; this way both read the same, which is harmless.
   */
  private static final class Allocation extends AllocateMessageQueueAveragely {
    private final boolean share;

    Allocation(boolean share) {
      this.share = share;
    }

    @Override
    public List<MessageQueue> allocate(
        String group, String self, List<MessageQueue> queues, List<String> clients) {
      if (!share) {
        return clients.indexOf(self) == 0 ? queues : List.of();
      }
      return super.allocate(group, self, queues, clients.stream().distinct().toList());
    }
  }
}
