package dev.highwater.runtime.internal.rocketmq;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.TopicReader;
import dev.highwater.spi.Feed;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The client keeps its troubles to itself, and takes half a minute to notice a new topic or a
 * restarted broker. This looks every second, says what is wrong, and hurries the client along.
 */
final class BrokerWatch implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerWatch.class);
  private static final int TIMEOUT_MILLIS = 3_000;

  private final BrokerAccess broker;
  private final MQClientInstance client;
  private final DefaultMQPushConsumer consumer;
  private final List<String> topics;
  private final Feed.Receiver receiver;
  private final Set<String> told = new HashSet<>();
  private List<String> lastMissing = List.of();
  private int failures;

  BrokerWatch(
      BrokerAccess broker,
      MQClientInstance client,
      DefaultMQPushConsumer consumer,
      List<String> topics,
      Feed.Receiver receiver) {
    this.broker = broker;
    this.client = client;
    this.consumer = consumer;
    this.topics = topics;
    this.receiver = receiver;
  }

  @Override
  public void run() {
    try {
      List<String> missing = look();
      if (missing.size() < topics.size()) {
        failures = 0;
        receiver.trouble(null);
        tell(missing);
      } else {
        new TopicReader(client, topics, consumer.getConsumerGroup()).requireBroker();
        report(
            "The topic "
                + String.join(" or ", missing)
                + " is not on RocketMQ at "
                + broker
                + " yet. Its producer creates it when it starts.");
      }
    } catch (MQClientException | MQBrokerException | RemotingException | RuntimeException e) {
      report(broker.explain(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Parts that start together miss each other once, which is no news. */
  private void report(String cause) {
    if (++failures > 2) {
      receiver.trouble(cause);
    }
  }

  /**
   * A producer makes a table's topic with its first change, so one that is missing holds nothing
   * up.
   */
  private void tell(List<String> missing) {
    for (String topic : missing) {
      if (told.add(topic)) {
        LOG.warn("The topic {} is not on RocketMQ at {}. It is read once it is.", topic, broker);
      }
    }
  }

  /** Returns the topics that are missing. */
  private List<String> look()
      throws MQClientException, MQBrokerException, RemotingException, InterruptedException {
    MQClientAPIImpl api = client.getMQClientAPIImpl();
    List<String> missing = new ArrayList<>();
    Set<BrokerData> servers = new LinkedHashSet<>();
    for (String topic : topics) {
      try {
        servers.addAll(api.getTopicRouteInfoFromNameServer(topic, TIMEOUT_MILLIS).getBrokerDatas());
      } catch (MQClientException e) {
        if (e.getResponseCode() != ResponseCode.TOPIC_NOT_EXIST) {
          throw e;
        }
        missing.add(topic);
      }
    }
    for (BrokerData server : servers) {
      if (failures > 0 || !missing.equals(lastMissing) || !isRegistered(api, server)) {
        topics.stream()
            .filter(topic -> !missing.contains(topic))
            .forEach(client::updateTopicRouteInfoFromNameServer);
        client.sendHeartbeatToAllBrokerWithLock();
        api.getConsumerIdListByGroup(
            server.selectBrokerAddr(), consumer.getConsumerGroup(), TIMEOUT_MILLIS);
        client.rebalanceImmediately();
      }
    }
    lastMissing = missing;
    return missing;
  }

  private boolean isRegistered(MQClientAPIImpl api, BrokerData server)
      throws RemotingException, InterruptedException {
    try {
      return api.getConsumerIdListByGroup(
              server.selectBrokerAddr(), consumer.getConsumerGroup(), TIMEOUT_MILLIS)
          .contains(client.getClientId());
    } catch (MQBrokerException e) {
      return false;
    }
  }
}
