package dev.highwater.runtime.internal.rocketmq;

import java.util.HashSet;
import java.util.Set;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.impl.consumer.ProcessQueue;
import org.apache.rocketmq.client.impl.consumer.RebalanceImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;

/**
 * Lets go of the queues that the client has stopped reading but still holds. It waits only half a
 * second for a batch to end, and tries again after 20 seconds, or two minutes if the queue is its
 * own again by then.
 */
final class HandOvers implements Runnable {
  private final DefaultMQPushConsumer consumer;
  private final MQClientInstance client;

  /** The client is usually at work on a queue that it has only just stopped. */
  private Set<ProcessQueue> stoppedBefore = Set.of();

  HandOvers(DefaultMQPushConsumer consumer, MQClientInstance client) {
    this.consumer = consumer;
    this.client = client;
  }

  @Override
  @SuppressWarnings("deprecation") // The client has no public way to see its queues.
  public void run() {
    RebalanceImpl queues = consumer.getDefaultMQPushConsumerImpl().getRebalanceImpl();
    Set<ProcessQueue> stopped = new HashSet<>();
    queues
        .getProcessQueueTable()
        .forEach(
            (queue, reading) -> {
              if (!reading.isDropped()) {
                return;
              }
              stopped.add(reading);
              if (stoppedBefore.contains(reading)
                  && queues.removeUnnecessaryMessageQueue(queue, reading)) {
                queues.getProcessQueueTable().remove(queue, reading);
                client.rebalanceImmediately();
              }
            });
    stoppedBefore = stopped;
  }
}
