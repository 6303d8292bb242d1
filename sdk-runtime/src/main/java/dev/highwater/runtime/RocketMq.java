package dev.highwater.runtime;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.runtime.internal.rocketmq.RocketMqSession;
import dev.highwater.spi.Feed;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A RocketMQ topic as a pipeline's feed. Immutable: each setter returns a new feed. */
public final class RocketMq implements Feed {
  private final BrokerAccess broker;
  private final List<String> topics;
  private final @Nullable String group;
  private final @Nullable String instanceId;

  private RocketMq(
      BrokerAccess broker,
      List<String> topics,
      @Nullable String group,
      @Nullable String instanceId) {
    this.broker = broker;
    this.topics = topics;
    this.group = group;
    this.instanceId = instanceId;
  }

  /** Takes the name server's {@code host:port}, or several separated by {@code ;}. */
  public static RocketMq at(String nameServer) {
    return at(BrokerAccess.at(nameServer));
  }

  /** For a cluster that needs ACL keys or TLS. */
  public static RocketMq at(BrokerAccess broker) {
    return new RocketMq(broker, List.of(), null, null);
  }

  /** By default, the pipeline's name. */
  public RocketMq topic(String topic) {
    return topics(topic);
  }

  /** Reads several topics, as when another producer writes one for each table. */
  public RocketMq topics(String... topics) {
    if (topics.length == 0) {
      throw new IllegalArgumentException("The list of topics is empty. Name at least one.");
    }
    return new RocketMq(
        broker,
        Stream.of(topics).map(topic -> BrokerNames.checked("topic", topic)).distinct().toList(),
        group,
        instanceId);
  }

  /**
   * By default, the pipeline's name and an id stored in its target. Pipelines in one group split
   * the stream between them, so they must all write to the same target.
   */
  public RocketMq group(String group) {
    return new RocketMq(broker, topics, BrokerNames.checked("group", group), instanceId);
  }

  /**
   * Names this machine or pod, so that a restart gets its queues back at once even with a new
   * address. By default, its IP address. Processes on one machine may share it.
   */
  public RocketMq instanceId(String instanceId) {
    if (!instanceId.matches("[\\w.-]{1,100}")) {
      throw new IllegalArgumentException(
          "'"
              + instanceId
              + "' cannot be an instance id. Use 1 to 100 letters, digits, '.', '_' and '-'.");
    }
    return new RocketMq(broker, topics, group, instanceId);
  }

  @Override
  public Session open(String consumer, String targetId) {
    String name = BrokerNames.from(consumer);
    return new RocketMqSession(
        broker,
        topics.isEmpty() ? List.of(name) : topics,
        group == null ? name + "-" + targetId : group,
        instanceId);
  }

  @Override
  public String toString() {
    return "RocketMQ at " + broker;
  }
}
