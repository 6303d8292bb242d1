package dev.highwater.capture;

import dev.highwater.capture.spi.Outage;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.rocketmq.TopicReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.topic.TopicValidator;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.route.QueueData;
import org.jspecify.annotations.Nullable;

/** A RocketMQ topic. A queue's id is its broker's name, a colon and its number. */
final class RocketMqQueues implements Queues {
  private static final long TIMEOUT_MILLIS = 10_000;

  private static final String GROUP = "highwater-capture";
  private static final int MOST_REQUESTS = 32;
  private static final int SENDERS = 8;

  private record Client(DefaultMQProducer producer, MQClientInstance instance) {
    MQClientAPIImpl api() {
      return instance.getMQClientAPIImpl();
    }

    TopicReader reader(String topic) {
      return new TopicReader(instance, topic, GROUP);
    }
  }

  private interface Request<T> {
    T send(Client client)
        throws MQClientException, MQBrokerException, RemotingException, InterruptedException;
  }

  private final BrokerAccess access;
  private final String topic;
  private final int count;
  private final ExecutorService senders =
      Executors.newFixedThreadPool(SENDERS, work -> new Thread(work, "highwater-sender"));
  private @Nullable Client started;

  RocketMqQueues(BrokerAccess access, String topic, int count) {
    this.access = access;
    this.topic = topic;
    this.count = count;
  }

  @Override
  public String topic() {
    return topic;
  }

  @Override
  public List<String> find(List<String> pinned) {
    Set<String> brokers = masters().keySet();
    for (String queue : pinned) {
      if (!brokers.contains(brokerOf(queue))) {
        throw new Outage(
            "The broker %s, which holds queues of the topic %s, is not registered at %s. If it is gone for good, delete the agent's state to have every table copied again."
                .formatted(brokerOf(queue), topic, access));
      }
    }
    List<String> queues =
        call(this::route).stream()
            .sorted(Comparator.comparing(QueueData::getBrokerName))
            .flatMap(
                data ->
                    ids(
                        data.getBrokerName(),
                        Math.min(data.getReadQueueNums(), data.getWriteQueueNums())))
            .toList();
    // A broker that left between the two questions must not pass for one that lost its queues.
    if (!queues.containsAll(pinned) && !masters().keySet().equals(brokers)) {
      throw new Outage("The brokers registered at " + access + " are changing.");
    }
    return queues;
  }

  private List<QueueData> route(Client client)
      throws MQClientException, RemotingException, InterruptedException {
    try {
      return client.api().getTopicRouteInfoFromNameServer(topic, TIMEOUT_MILLIS).getQueueDatas();
    } catch (MQClientException e) {
      if (e.getResponseCode() == ResponseCode.TOPIC_NOT_EXIST) {
        return List.of();
      }
      throw e;
    }
  }

  /** Spreads the queues over the brokers, so that the topic as a whole has as many as was asked. */
  @Override
  public List<String> create() {
    Map<String, String> masters = masters();
    List<String> queues = new ArrayList<>();
    int brokersLeft = masters.size();
    for (Map.Entry<String, String> master : masters.entrySet()) {
      int share = (count - queues.size() + brokersLeft - 1) / brokersLeft--;
      if (share > 0) {
        ids(master.getKey(), call(client -> createOn(client, master.getValue(), topic, share)))
            .forEach(queues::add);
      }
    }
    return queues;
  }

  /** Asks the broker itself first, because creating a topic that exists resizes it. */
  private static int createOn(Client client, String address, String topic, int queues)
      throws MQClientException, MQBrokerException, RemotingException, InterruptedException {
    try {
      TopicConfig existing = client.api().getTopicConfig(address, topic, TIMEOUT_MILLIS);
      return Math.min(existing.getReadQueueNums(), existing.getWriteQueueNums());
    } catch (MQBrokerException e) {
      if (e.getResponseCode() != ResponseCode.TOPIC_NOT_EXIST) {
        throw e;
      }
    }
    TopicConfig config =
        new TopicConfig(topic, queues, queues, PermName.PERM_READ | PermName.PERM_WRITE);
    client
        .api()
        .createTopic(address, TopicValidator.AUTO_CREATE_TOPIC_KEY_TOPIC, config, TIMEOUT_MILLIS);
    return queues;
  }

  /** Returns the address of each broker that takes writes, by name. */
  private Map<String, String> masters() {
    Map<String, String> masters = new TreeMap<>();
    for (BrokerData broker :
        call(client -> client.api().getBrokerClusterInfo(TIMEOUT_MILLIS))
            .getBrokerAddrTable()
            .values()) {
      String address = broker.getBrokerAddrs().get(MixAll.MASTER_ID);
      if (address != null) {
        masters.put(broker.getBrokerName(), address);
      }
    }
    if (masters.isEmpty()) {
      throw new Outage("No broker is registered at " + access + ".");
    }
    return masters;
  }

  @Override
  public void send(String queue, List<Outgoing> batch) {
    String broker = brokerOf(queue);
    MessageQueue target =
        new MessageQueue(topic, broker, Integer.parseInt(queue.substring(broker.length() + 1)));
    // Even one message goes as a batch, which the client never compresses.
    List<Message> messages = batch.stream().map(this::message).toList();
    SendStatus status =
        call(client -> client.producer().send(messages, target, TIMEOUT_MILLIS)).getSendStatus();
    if (status != SendStatus.SEND_OK) {
      throw new Outage(
          "The broker " + broker + " could not store messages safely: " + status + ".");
    }
  }

  @Override
  public Executor senders() {
    return senders;
  }

  /** The other constructors add a property that only repeats the default, to wait for the disk. */
  private Message message(Outgoing outgoing) {
    Message message = new Message();
    message.setTopic(topic);
    message.setTags(outgoing.tag());
    message.setBody(outgoing.body());
    return message;
  }

  @Override
  public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
    return call(client -> client.reader(topic).latestSignals(read));
  }

  @Override
  public Requests requests(Map<String, Long> offsets) {
    String control = BrokerNames.controlTopic(topic);
    List<MessageQueue> queues = call(client -> client.reader(control).queuesIfAny());
    if (queues.isEmpty()) {
      masters().values().forEach(address -> call(client -> createOn(client, address, control, 1)));
    }
    List<byte[]> bodies = new ArrayList<>();
    Map<String, Long> reached = new HashMap<>(offsets);
    for (MessageQueue queue : queues) {
      String id = queue.getBrokerName() + ":" + queue.getQueueId();
      for (MessageExt request :
          call(client -> unread(client.reader(control), queue, offsets.getOrDefault(id, 0L)))) {
        bodies.add(request.getBody());
        reached.put(id, request.getQueueOffset() + 1);
      }
    }
    return new Requests(bodies, reached);
  }

  /** A queue that ends before the offset was lost, and has started anew. */
  private static List<MessageExt> unread(TopicReader reader, MessageQueue queue, long offset)
      throws MQClientException, MQBrokerException, RemotingException, InterruptedException {
    long end = reader.end(queue);
    return end == offset
        ? List.of()
        : reader.read(
            queue, Math.max(reader.oldest(queue), end < offset ? 0 : offset), MOST_REQUESTS);
  }

  private static Stream<String> ids(String broker, int queues) {
    return IntStream.range(0, queues).mapToObj(number -> broker + ":" + number);
  }

  private static String brokerOf(String queue) {
    return queue.substring(0, queue.lastIndexOf(':'));
  }

  private <T> T call(Request<T> request) {
    try {
      return request.send(client());
    } catch (MQClientException | MQBrokerException | RemotingException | IllegalStateException e) {
      throw new Outage(access.explain(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Outage("A request to RocketMQ was interrupted.", e);
    }
  }

  private synchronized Client client() throws MQClientException {
    if (started == null) {
      DefaultMQProducer producer = new DefaultMQProducer(GROUP, access.hook());
      producer.setInstanceName("capture-" + UUID.randomUUID());
      MQClientInstance instance = access.configure(producer);
      producer.start();
      started = new Client(producer, instance);
    }
    return started;
  }

  @Override
  public synchronized void close() {
    senders.shutdownNow();
    if (started != null) {
      started.producer().shutdown();
    }
  }
}
