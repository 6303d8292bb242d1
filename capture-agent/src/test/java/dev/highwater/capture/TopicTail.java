package dev.highwater.capture;

import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.rocketmq.BrokerAccess;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.exception.RemotingException;

/** Everything that is on a topic, decoded. */
@SuppressWarnings("deprecation") // Only this consumer reads a queue with no group to join.
final class TopicTail implements AutoCloseable {
  record Received(int queue, String tag, Event event, Link link) {}

  private final DefaultMQPullConsumer consumer;
  private final String topic;
  private final MessageDecoder decoder = new MessageDecoder();
  private final Map<MessageQueue, Long> offsets = new HashMap<>();
  private final List<Received> received = new ArrayList<>();

  TopicTail(BrokerAccess access, String topic) {
    this.topic = topic;
    consumer = new DefaultMQPullConsumer("tail", access.hook());
    consumer.setInstanceName(UUID.randomUUID().toString());
    access.configure(consumer);
    try {
      consumer.start();
    } catch (MQClientException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns none while the topic is missing. */
  Set<MessageQueue> queues() {
    try {
      return consumer.fetchSubscribeMessageQueues(topic);
    } catch (MQClientException missing) {
      return Set.of();
    }
  }

  /** Returns all messages so far, those of each queue in order. */
  synchronized List<Received> read() {
    try {
      for (MessageQueue queue : queues()) {
        while (true) {
          PullResult pulled = consumer.pull(queue, "*", offsets.getOrDefault(queue, 0L), 1024);
          if (pulled.getPullStatus() != PullStatus.FOUND) {
            break;
          }
          offsets.put(queue, pulled.getNextBeginOffset());
          for (MessageExt message : pulled.getMsgFoundList()) {
            Envelope envelope = decoder.decode(message.getBody());
            received.add(
                new Received(
                    queue.getQueueId(), message.getTags(), envelope.event(), envelope.link()));
          }
        }
      }
    } catch (MQClientException
        | MQBrokerException
        | RemotingException
        | InterruptedException
        | UnreadableMessageException e) {
      throw new IllegalStateException(e);
    }
    return List.copyOf(received);
  }

  @Override
  public void close() {
    consumer.shutdown();
  }
}
