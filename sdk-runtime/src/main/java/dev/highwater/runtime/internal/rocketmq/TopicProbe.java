package dev.highwater.runtime.internal.rocketmq;

import dev.highwater.formats.MessageDecoder;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.rocketmq.TopicReader;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sequence;
import dev.highwater.spi.SinkException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.exception.RemotingException;

/** Looks into a topic without joining its consumers, and writes to its control topic. */
final class TopicProbe implements AutoCloseable {

  private interface Question<T> {
    T ask() throws MQClientException, MQBrokerException, RemotingException, InterruptedException;
  }

  private final BrokerAccess broker;
  private final List<String> topics;

  private final DefaultMQProducer producer;
  private final TopicReader reader;

  TopicProbe(BrokerAccess broker, List<String> topics, String group) {
    this.broker = broker;
    this.topics = topics;

    producer = new DefaultMQProducer(group, broker.hook());
    producer.setInstanceName(UUID.randomUUID().toString());
    reader = new TopicReader(broker.configure(producer), topics, group);
    asking(
        () -> {
          producer.start();
          return true;
        });
  }

  <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
    return asking(
        () -> {
          List<T> signals = reader.latestSignals(read);
          if (signals.isEmpty()) {
            reader.requireBroker();
          }
          return signals;
        });
  }

  Map<String, Feed.Extent> extents() {
    return asking(
        () -> {
          Map<String, Feed.Extent> extents = new HashMap<>();
          for (MessageQueue queue : reader.queuesIfAny()) {
            extents.put(
                TargetOffsets.idOf(queue),
                new Feed.Extent(reader.oldest(queue), reader.end(queue)));
          }
          if (extents.isEmpty()) {
            reader.requireBroker();
          }
          return extents;
        });
  }

  /** Returns nothing for another topic's queue. */
  Optional<Delivery> peek(String id, long offset) {
    return asking(
        () -> {
          for (MessageQueue queue : reader.queuesIfAny()) {
            if (TargetOffsets.idOf(queue).equals(id)) {
              return reader.read(queue, offset, 1).stream()
                  .findFirst()
                  .map(OrderlyConsumer::delivery);
            }
          }
          return Optional.empty();
        });
  }

  int subscribers() {
    return asking(reader::consumers);
  }

  Map<String, Long> offsetsAt(Instant time) {
    return asking(
        () -> {
          Map<String, Long> offsets = new HashMap<>();
          for (MessageQueue queue : reader.queues()) {
            long oldest = reader.oldest(queue);
            long end = reader.end(queue);
            Optional<Instant> oldestAt = storedAt(queue, oldest);
            if ((oldest > 0 || lacksItsStart(queue)) && oldestAt.filter(time::isAfter).isEmpty()) {
              throw new IllegalArgumentException(
                  "RocketMQ has dropped the messages of queue "
                      + TargetOffsets.idOf(queue)
                      + " from before "
                      + oldestAt.map(Instant::toString).orElse("now")
                      + ", so it cannot replay from "
                      + time
                      + ". Name a later time, or backfill the tables.");
            }
            long found = Math.max(oldest, reader.offsetAt(queue, time));
            offsets.put(
                TargetOffsets.idOf(queue),
                storedAt(queue, found).filter(time::isAfter).isPresent()
                    ? Math.min(end, found + 1)
                    : found);
          }
          return offsets;
        });
  }

  /** A queue that was lost with its disk counts from 0 again, and only its chain shows that. */
  private boolean lacksItsStart(MessageQueue queue)
      throws MQBrokerException, RemotingException, InterruptedException {
    for (MessageExt first : reader.read(queue, 0, 1)) {
      try {
        return !new MessageDecoder()
            .decode(first.getBody())
            .link()
            .previous()
            .equals(Sequence.NONE);
      } catch (UnreadableMessageException foreign) {
        return false;
      }
    }
    return false;
  }

  private Optional<Instant> storedAt(MessageQueue queue, long offset)
      throws MQBrokerException, RemotingException, InterruptedException {
    return reader.read(queue, offset, 1).stream()
        .findFirst()
        .map(message -> Instant.ofEpochMilli(message.getStoreTimestamp()));
  }

  void request(byte[] body) {
    asking(() -> producer.send(new Message(BrokerNames.controlTopic(topics.get(0)), body)));
  }

  private <T> T asking(Question<T> question) {
    try {
      return question.ask();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SinkException(
          SinkException.Kind.PASSING, "A request to RocketMQ was interrupted.", e);
    } catch (MQClientException | MQBrokerException | RemotingException | IllegalStateException e) {
      throw new SinkException(SinkException.Kind.PASSING, broker.explain(e), e);
    }
  }

  @Override
  public void close() {
    producer.shutdown();
  }
}
