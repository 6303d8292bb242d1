package dev.highwater.rocketmq;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.CommunicationMode;
import org.apache.rocketmq.client.impl.consumer.PullResultExt;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.common.BoundaryType;
import org.apache.rocketmq.common.filter.ExpressionType;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.sysflag.PullSysFlag;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.header.PullMessageRequestHeader;

/** Looks into a topic without joining its consumers. Its client must be started. */
public final class TopicReader {
  /** A JVM's first request also loads the client, which takes seconds on a busy machine. */
  private static final int TIMEOUT_MILLIS = 8_000;

  /** A broker filters this many of a queue's entries for one request. */
  private static final int WINDOW = 800;

  private static final int MOST_LOOKED_BACK = 200_000;

  private final MQClientInstance client;
  private final List<String> topics;
  private final String group;

  /** Takes the group under which the broker checks access. No offset is stored for it. */
  public TopicReader(MQClientInstance client, String topic, String group) {
    this(client, List.of(topic), group);
  }

  /** Looks into several topics as into one, which is missing only if all are. */
  public TopicReader(MQClientInstance client, List<String> topics, String group) {
    this.client = client;
    this.topics = topics;
    this.group = group;
  }

  /** Returns the queues of the brokers that are up, and fails if the topic is missing. */
  public List<MessageQueue> queues()
      throws MQClientException, RemotingException, InterruptedException {
    List<MessageQueue> queues = new ArrayList<>();
    int missing = 0;
    for (String topic : topics) {
      try {
        queues.addAll(queuesOf(topic));
      } catch (MQClientException e) {
        if (e.getResponseCode() != ResponseCode.TOPIC_NOT_EXIST || ++missing == topics.size()) {
          throw e;
        }
      }
    }
    return queues;
  }

  private List<MessageQueue> queuesOf(String topic)
      throws MQClientException, RemotingException, InterruptedException {
    List<MessageQueue> queues =
        List.copyOf(
            MQClientInstance.topicRouteData2TopicSubscribeInfo(
                topic,
                client
                    .getMQClientAPIImpl()
                    .getTopicRouteInfoFromNameServer(topic, TIMEOUT_MILLIS)));
    if (queues.stream()
        .anyMatch(queue -> client.findBrokerAddressInPublish(queue.getBrokerName()) == null)) {
      client.updateTopicRouteInfoFromNameServer(topic);
    }
    return queues;
  }

  /** As {@link #queues}, with none for a missing topic. */
  public List<MessageQueue> queuesIfAny()
      throws MQClientException, RemotingException, InterruptedException {
    try {
      return queues();
    } catch (MQClientException e) {
      if (e.getResponseCode() == ResponseCode.TOPIC_NOT_EXIST) {
        return List.of();
      }
      throw e;
    }
  }

  /** Fails if no broker is up, since a name server then answers as if no topic existed. */
  public void requireBroker() throws MQBrokerException, RemotingException, InterruptedException {
    if (client
        .getMQClientAPIImpl()
        .getBrokerClusterInfo(TIMEOUT_MILLIS)
        .getBrokerAddrTable()
        .isEmpty()) {
      throw new IllegalStateException("no broker is registered. Start the broker.");
    }
  }

  /** Returns how many of the group's consumers are connected to the topic's brokers. */
  public int consumers()
      throws MQClientException, MQBrokerException, RemotingException, InterruptedException {
    Set<String> ids = new HashSet<>();
    for (String name :
        queuesIfAny().stream().map(MessageQueue::getBrokerName).distinct().toList()) {
      try {
        ids.addAll(
            client
                .getMQClientAPIImpl()
                .getConsumerIdListByGroup(
                    client.findBrokerAddressInPublish(name), group, TIMEOUT_MILLIS));
      } catch (MQBrokerException e) {
        // This is how a broker says that the group has none.
        if (e.getResponseCode() != ResponseCode.SYSTEM_ERROR) {
          throw e;
        }
      }
    }
    return ids.size();
  }

  public long oldest(MessageQueue queue) throws MQClientException {
    return client.getMQAdminImpl().minOffset(queue);
  }

  public long end(MessageQueue queue) throws MQClientException {
    return client.getMQAdminImpl().maxOffset(queue);
  }

  /** Returns the broker's nearest offset, which may be that of an older message. */
  public long offsetAt(MessageQueue queue, Instant time) throws MQClientException {
    return client.getMQAdminImpl().searchOffset(queue, time.toEpochMilli(), BoundaryType.LOWER);
  }

  public List<MessageExt> read(MessageQueue queue, long offset, int most)
      throws MQBrokerException, RemotingException, InterruptedException {
    return pull(queue, offset, "*", most);
  }

  /**
   * Returns the newest of the agent's signals that {@code read} accepts, from each broker's first
   * queue, since the agent may not write to every broker. It fails only if no broker has one.
   */
  public <T> List<T> latestSignals(Function<byte[], Optional<T>> read)
      throws MQClientException, RemotingException, InterruptedException {
    List<T> found = new ArrayList<>();
    Exception failure = null;
    for (MessageQueue queue : queuesIfAny()) {
      try {
        if (queue.getQueueId() == 0) {
          latestSignal(queue, read).ifPresent(found::add);
        }
      } catch (MQClientException | MQBrokerException | RemotingException e) {
        failure = e;
      }
    }
    if (found.isEmpty() && failure != null) {
      throw new MQClientException(failure.getMessage(), failure);
    }
    return found;
  }

  private <T> Optional<T> latestSignal(MessageQueue queue, Function<byte[], Optional<T>> read)
      throws MQClientException, MQBrokerException, RemotingException, InterruptedException {
    long end = end(queue);
    long oldest = Math.max(oldest(queue), end - MOST_LOOKED_BACK);
    // An idle queue is all heartbeats, so the first look is a short one.
    for (int window = 4; end > oldest; end -= window, window = WINDOW) {
      List<MessageExt> signals = signals(queue, Math.max(oldest, end - window), end);
      for (int i = signals.size() - 1; i >= 0; i--) {
        Optional<T> accepted = read.apply(signals.get(i).getBody());
        if (accepted.isPresent()) {
          return accepted;
        }
      }
    }
    return Optional.empty();
  }

  /** A broker caps its answers, so a window may take several. */
  private List<MessageExt> signals(MessageQueue queue, long from, long end)
      throws MQBrokerException, RemotingException, InterruptedException {
    List<MessageExt> signals = new ArrayList<>();
    for (long next = from; next < end; ) {
      List<MessageExt> some = pull(queue, next, BrokerNames.SIGNAL_TAG, (int) (end - next));
      signals.addAll(some);
      next = some.isEmpty() ? end : some.get(some.size() - 1).getQueueOffset() + 1;
    }
    return signals;
  }

  private List<MessageExt> pull(MessageQueue queue, long offset, String tag, int most)
      throws MQBrokerException, RemotingException, InterruptedException {
    PullMessageRequestHeader request = new PullMessageRequestHeader();
    request.setConsumerGroup(group);
    request.setTopic(queue.getTopic());
    request.setBrokerName(queue.getBrokerName());
    request.setQueueId(queue.getQueueId());
    request.setQueueOffset(offset);
    request.setMaxMsgNums(most);
    request.setMaxMsgBytes(8 << 20);
    request.setSysFlag(PullSysFlag.buildSysFlag(false, false, true, false));
    request.setCommitOffset(0L);
    request.setSuspendTimeoutMillis(0L);
    request.setSubscription(tag);
    request.setSubVersion(0L);
    request.setExpressionType(ExpressionType.TAG);
    String address = client.findBrokerAddressInPublish(queue.getBrokerName());
    PullResult result =
        client
            .getMQClientAPIImpl()
            .pullMessage(address, request, TIMEOUT_MILLIS, CommunicationMode.SYNC, null);
    byte[] bytes = ((PullResultExt) result).getMessageBinary();
    return bytes == null ? List.of() : MessageDecoder.decodes(ByteBuffer.wrap(bytes));
  }
}
