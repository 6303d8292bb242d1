package dev.highwater.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.RPCHook;

/** A RocketMQ client that works on queue 0 of a topic. */
final class BrokerClient implements AutoCloseable {
  private final DefaultMQProducer producer;

  BrokerClient(String nameServer) throws MQClientException {
    this(nameServer, BrokerOptions.defaults());
  }

  BrokerClient(String nameServer, BrokerOptions options) throws MQClientException {
    BrokerOptions.Keys keys = options.keys();
    RPCHook signer =
        keys == null
            ? null
            : new AclClientRPCHook(new SessionCredentials(keys.accessKey(), keys.secretKey()));
    producer = new DefaultMQProducer("test", signer);
    producer.setNamesrvAddr(nameServer);
    producer.setInstanceName(UUID.randomUUID().toString());
    producer.setUseTLS(options.tls());
    producer.setSendMsgTimeout(20_000);
    producer.setMqClientApiTimeout(20_000);
    producer.start();
  }

  void createTopic(String topic) throws MQClientException {
    producer.createTopic(EmbeddedBroker.CLUSTER, topic, 2, Map.of());
  }

  List<MessageQueue> queues(String topic) throws MQClientException {
    return producer.fetchPublishMessageQueues(topic);
  }

  void send(String topic, List<String> bodies) throws Exception {
    List<Message> batch =
        bodies.stream().map(body -> new Message(topic, body.getBytes(UTF_8))).toList();
    assertThat(producer.send(batch, queues(topic).get(0)).getSendStatus())
        .isEqualTo(SendStatus.SEND_OK);
  }

  /** Consumes in a new group, and returns the batches that held the first {@code count} bodies. */
  List<List<String>> read(String topic, int count) throws MQClientException {
    List<List<String>> batches = new CopyOnWriteArrayList<>();
    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(UUID.randomUUID().toString());
    // Under the producer's instance name, the consumer shares its connections, keys and TLS.
    consumer.resetClientConfig(producer);
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setPostSubscriptionWhenPull(true);
    consumer.setPullBatchSize(1024);
    consumer.setPullBatchSizeInBytes(8 << 20);
    consumer.setConsumeMessageBatchMaxSize(1024);
    consumer.subscribe(topic, "*");
    consumer.registerMessageListener(
        (MessageListenerOrderly)
            (messages, context) -> {
              batches.add(
                  messages.stream().map(message -> new String(message.getBody(), UTF_8)).toList());
              return ConsumeOrderlyStatus.SUCCESS;
            });
    consumer.start();
    try {
      await()
          .atMost(Duration.ofSeconds(45))
          .until(() -> batches.stream().mapToInt(List::size).sum() >= count);
      return batches;
    } finally {
      consumer.shutdown();
    }
  }

  @Override
  public void close() {
    producer.shutdown();
  }
}
