package dev.highwater.benchmarks.shared;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.TopicReader;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;

/** A topic on the rig's one broker, with queues known by their numbers. */
public final class Topic implements AutoCloseable {
  public static final int QUEUES = 4;

  private static final String GROUP = "benchmark-client";
  private static final int MOST_PULLED = 1024;

  private final String name;
  private final DefaultMQProducer producer = new DefaultMQProducer(GROUP);
  private final TopicReader reader;
  private final String broker;

  /** Creates the topic if it is missing. */
  @SuppressWarnings("deprecation") // The other way to create a topic needs the admin jar.
  public Topic(String nameServer, String name) throws Exception {
    this.name = name;
    producer.setInstanceName(UUID.randomUUID().toString());
    reader = new TopicReader(BrokerAccess.at(nameServer).configure(producer), name, GROUP);
    producer.start();
    if (reader.queuesIfAny().isEmpty()) {
      producer.createTopic("DefaultCluster", name, QUEUES, null);
    }
    while (reader.queuesIfAny().isEmpty()) {
      Thread.sleep(10);
    }
    broker = reader.queues().get(0).getBrokerName();
  }

  public String name() {
    return name;
  }

  /** Returns once the broker has the batch on disk. */
  public void send(int queue, List<Message> batch) throws Exception {
    SendStatus status = producer.send(batch, queue(queue), 30_000).getSendStatus();
    if (status != SendStatus.SEND_OK) {
      throw new IllegalStateException("The broker answered " + status + ".");
    }
  }

  /** Returns the next messages, or none at the queue's end. */
  public List<MessageExt> read(int queue, long offset, int most) throws Exception {
    return reader.read(queue(queue), offset, Math.min(most, MOST_PULLED));
  }

  /** Takes messages, and may fail to read them. */
  public interface Reader {
    void take(MessageExt message) throws IOException;
  }

  /** Hands over all messages from {@code offset} on, and returns the offset behind them. */
  public long readToEnd(int queue, long offset, Reader reader) throws Exception {
    long next = offset;
    while (true) {
      List<MessageExt> some = read(queue, next, MOST_PULLED);
      if (some.isEmpty()) {
        return next;
      }
      for (MessageExt message : some) {
        reader.take(message);
      }
      next += some.size();
    }
  }

  /** Returns each queue's next offset. */
  public long[] ends() throws MQClientException {
    long[] ends = new long[QUEUES];
    for (int i = 0; i < QUEUES; i++) {
      ends[i] = reader.end(queue(i));
    }
    return ends;
  }

  private MessageQueue queue(int number) {
    return new MessageQueue(name, broker, number);
  }

  @Override
  public void close() {
    producer.shutdown();
  }
}
