package dev.highwater.rocketmq;

import java.io.UnsupportedEncodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;

/**
 * What a cluster says of its brokers and of some topics. Asking joins no group and creates nothing,
 * and each request is given eight seconds.
 *
 * @param topics each topic's shares, of which a missing topic has none
 */
public record BrokerSurvey(List<Node> brokers, Map<String, List<Share>> topics) {
  private static final int TIMEOUT_MILLIS = 8_000;

  /**
   * A broker that is registered.
   *
   * @param address that of its master, or empty if it has none
   * @param failure why a pipeline could not use it
   * @param settings absent if it failed, or does not show them to these keys
   */
  public record Node(
      String name, String address, Optional<String> failure, Optional<Settings> settings) {}

  /** The settings that decide whether a broker keeps what it has acknowledged. */
  public record Settings(
      boolean flushesFirst, boolean replicatesFirst, int hoursKept, boolean createsGroups) {}

  /** A topic's queues on one broker. */
  public record Share(
      String broker, int readQueues, int writeQueues, boolean readable, boolean writable) {}

  /**
   * Takes one topic or more.
   *
   * @throws IllegalStateException if the name server is out of reach or refuses
   */
  public static BrokerSurvey of(BrokerAccess access, List<String> topics) {
    ClientConfig config = new ClientConfig();
    config.setInstanceName("survey-" + UUID.randomUUID());
    MQClientInstance client = access.configure(config);
    try {
      client.start();
      MQClientAPIImpl api = client.getMQClientAPIImpl();
      Map<String, BrokerData> registered =
          new TreeMap<>(api.getBrokerClusterInfo(TIMEOUT_MILLIS).getBrokerAddrTable());
      Map<String, List<Share>> shares = new HashMap<>();
      for (String topic : topics) {
        shares.put(topic, shares(api, topic));
      }
      List<Node> nodes = new ArrayList<>();
      for (BrokerData broker : registered.values()) {
        nodes.add(node(access, api, broker, shares));
      }
      return new BrokerSurvey(List.copyOf(nodes), Map.copyOf(shares));
    } catch (MQClientException | MQBrokerException | RemotingException e) {
      throw new IllegalStateException(access.explain(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("A request to RocketMQ was interrupted.", e);
    } finally {
      client.shutdown();
    }
  }

  private static List<Share> shares(MQClientAPIImpl api, String topic)
      throws MQClientException, RemotingException, InterruptedException {
    try {
      return api.getTopicRouteInfoFromNameServer(topic, TIMEOUT_MILLIS).getQueueDatas().stream()
          .sorted()
          .map(
              data ->
                  new Share(
                      data.getBrokerName(),
                      data.getReadQueueNums(),
                      data.getWriteQueueNums(),
                      PermName.isReadable(data.getPerm()),
                      PermName.isWriteable(data.getPerm())))
          .toList();
    } catch (MQClientException e) {
      if (e.getResponseCode() == ResponseCode.TOPIC_NOT_EXIST) {
        return List.of();
      }
      throw e;
    }
  }

  private static Node node(
      BrokerAccess access, MQClientAPIImpl api, BrokerData broker, Map<String, List<Share>> topics)
      throws InterruptedException {
    String name = broker.getBrokerName();
    String address = broker.getBrokerAddrs().get(MixAll.MASTER_ID);
    if (address == null) {
      return new Node(
          name, "", Optional.of("It has no master. Start that again."), Optional.empty());
    }
    try {
      for (Map.Entry<String, List<Share>> topic : topics.entrySet()) {
        if (topic.getValue().stream().anyMatch(share -> share.broker().equals(name))) {
          api.getMaxOffset(address, new MessageQueue(topic.getKey(), name, 0), TIMEOUT_MILLIS);
        } else if (topic.getValue().isEmpty()) {
          askForMissing(api, address, topic.getKey());
        }
      }
      return new Node(name, address, Optional.empty(), settings(api, address));
    } catch (MQBrokerException | RemotingException | UnsupportedEncodingException e) {
      return new Node(name, address, Optional.of(access.explain(e)), Optional.empty());
    }
  }

  /** Asks as an agent does before it creates the topic, which shows whether the keys are good. */
  private static void askForMissing(MQClientAPIImpl api, String address, String topic)
      throws MQBrokerException, RemotingException, InterruptedException {
    try {
      api.getTopicConfig(address, topic, TIMEOUT_MILLIS);
    } catch (MQBrokerException e) {
      if (e.getResponseCode() != ResponseCode.TOPIC_NOT_EXIST) {
        throw e;
      }
    }
  }

  private static Optional<Settings> settings(MQClientAPIImpl api, String address)
      throws RemotingException, InterruptedException, UnsupportedEncodingException {
    try {
      Properties all = api.getBrokerConfig(address, TIMEOUT_MILLIS);
      return Optional.ofNullable(all.getProperty("fileReservedTime"))
          .map(
              hours ->
                  new Settings(
                      "SYNC_FLUSH".equals(all.getProperty("flushDiskType")),
                      "SYNC_MASTER".equals(all.getProperty("brokerRole")),
                      Integer.parseInt(hours),
                      !"false".equals(all.getProperty("autoCreateSubscriptionGroup"))));
    } catch (MQBrokerException hidden) {
      return Optional.empty();
    }
  }
}
