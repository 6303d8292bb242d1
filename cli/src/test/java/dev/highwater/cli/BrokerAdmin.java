package dev.highwater.cli;

import dev.highwater.rocketmq.BrokerAccess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.TopicConfig;

/** Sends the requests that {@code mqadmin} would, which is not among the test's libraries. */
final class BrokerAdmin implements AutoCloseable {
  static final int TIMEOUT_MILLIS = 10_000;

  final MQClientAPIImpl api;
  final String address;
  private final MQClientInstance client;

  BrokerAdmin(BrokerAccess access) throws Exception {
    ClientConfig config = new ClientConfig();
    config.setInstanceName("admin-" + UUID.randomUUID());
    client = access.configure(config);
    client.start();
    api = client.getMQClientAPIImpl();
    address =
        api.getBrokerClusterInfo(TIMEOUT_MILLIS)
            .getBrokerAddrTable()
            .get("broker-a")
            .selectBrokerAddr();
  }

  void topic(String name, int read, int write, int permissions) {
    run(
        "mqadmin updateTopic -b %s -t %s -r %s -w %s -p %s"
            .formatted(address, name, read, write, permissions));
  }

  void set(String key, String value) {
    run("mqadmin updateBrokerConfig -b %s -k %s -v %s".formatted(address, key, value));
  }

  void run(String command) {
    List<String> words = List.of(command.replace("'", "").split(" ", -1));
    Map<String, String> options = new HashMap<>();
    for (int i = 2; i < words.size(); i += 2) {
      options.put(words.get(i), words.get(i + 1));
    }
    try {
      switch (words.get(1)) {
        case "updateTopic" -> updateTopic(options);
        case "updateBrokerConfig" -> {
          Properties change = new Properties();
          change.setProperty(options.get("-k"), options.get("-v"));
          api.updateBrokerConfig(options.get("-b"), change, TIMEOUT_MILLIS);
        }
        default -> throw new IllegalArgumentException(command);
      }
    } catch (Exception e) {
      throw new IllegalStateException(command, e);
    }
  }

  /** The name server learns of it a moment later. */
  private void updateTopic(Map<String, String> options) throws Exception {
    TopicConfig topic =
        new TopicConfig(
            options.get("-t"),
            Integer.parseInt(options.get("-r")),
            Integer.parseInt(options.get("-w")),
            Integer.parseInt(options.get("-p")));
    api.createTopic(options.get("-b"), "TBW102", topic, TIMEOUT_MILLIS);
    Mirror.patiently()
        .until(
            () ->
                api
                    .getTopicRouteInfoFromNameServer(topic.getTopicName(), TIMEOUT_MILLIS)
                    .getQueueDatas()
                    .stream()
                    .anyMatch(
                        data ->
                            data.getPerm() == topic.getPerm()
                                && data.getReadQueueNums() == topic.getReadQueueNums()));
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
