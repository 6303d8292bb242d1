package dev.highwater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.awaitility.Awaitility.await;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.LocalBroker;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.Header;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.topic.TopicValidator;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;

/**
 * The real Debezium engine, sending as Debezium Server does: the serialized key is KEYS and picks
 * the queue, and headers become properties. It also sends tombstones, as a JSON null.
 */
final class Debezium implements AutoCloseable {
  private final Properties settings = new Properties();
  private final Path offsets;
  private final DefaultMQProducer producer = new DefaultMQProducer("debezium");
  private final MQClientInstance client;
  private final Set<String> topics = ConcurrentHashMap.newKeySet();
  private final List<String> sent = new CopyOnWriteArrayList<>();
  private volatile Throwable failure;
  private volatile Pattern last;
  private volatile boolean cut;
  private int sentBefore;
  private DebeziumEngine<ChangeEvent<String, String>> engine;
  private Thread thread;

  Debezium(Path dir, Map<String, String> connector) throws MQClientException {
    offsets = dir.resolve("offsets");
    settings.putAll(
        Map.of(
            "offset.storage.file.filename", offsets.toString(),
            "offset.flush.interval.ms", "0",
            "schema.history.internal", "io.debezium.storage.file.history.FileSchemaHistory",
            "schema.history.internal.file.filename", dir.resolve("history").toString(),
            "poll.interval.ms", "20",
            "record.processing.threads", "1",
            "errors.max.retries", "0",
            "header.converter.schemas.enable", "false"));
    settings.putAll(connector);
    producer.setInstanceName(UUID.randomUUID().toString());
    producer.setSendMsgTimeout(30_000);
    client = BrokerAccess.at(LocalBroker.shared().nameServer()).configure(producer);
    producer.start();
  }

  void createTopic(String topic) throws Exception {
    MQClientAPIImpl api = client.getMQClientAPIImpl();
    for (BrokerData broker : api.getBrokerClusterInfo(30_000).getBrokerAddrTable().values()) {
      api.createTopic(
          broker.selectBrokerAddr(),
          TopicValidator.AUTO_CREATE_TOPIC_KEY_TOPIC,
          new TopicConfig(topic, 3, 3),
          30_000);
    }
    await()
        .atMost(Plant.PATIENCE)
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .until(() -> !producer.fetchPublishMessageQueues(topic).isEmpty());
    topics.add(topic);
  }

  void start() {
    start(null);
  }

  /** Starts a run that sends nothing after the first message in which {@code last} is found. */
  void start(String last) {
    this.last = last == null ? null : Pattern.compile(last);
    cut = false;
    failure = null;
    sentBefore = sent.size();
    engine =
        DebeziumEngine.create(Json.class, Json.class, Json.class)
            .using(settings)
            .notifying(this::send)
            .using((succeeded, message, error) -> failure = error)
            .build();
    thread = new Thread(engine, "debezium");
    thread.start();
  }

  private synchronized void send(
      List<ChangeEvent<String, String>> events,
      DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer)
      throws InterruptedException {
    for (ChangeEvent<String, String> event : events) {
      if (cut) {
        break;
      }
      String body = String.valueOf(event.value());
      Message message = new Message(event.destination(), null, event.key(), body.getBytes(UTF_8));
      for (Header<Object> header : event.headers()) {
        message.putUserProperty(header.getKey(), String.valueOf(header.getValue()));
      }
      try {
        if (!topics.contains(message.getTopic())) {
          throw new IllegalStateException("Nobody reads " + message.getTopic() + ": " + body);
        }
        producer.send(message, new SelectMessageQueueByHash(), String.valueOf(event.key()));
      } catch (MQClientException | RemotingException | MQBrokerException e) {
        throw new IllegalStateException(e);
      }
      committer.markProcessed(event);
      sent.add(body);
      cut = last != null && last.matcher(body).find();
    }
    committer.markBatchFinished();
  }

  /** Waits until this run has sent a message in which the expression is found. */
  void awaitSent(String regex) {
    Pattern wanted = Pattern.compile(regex);
    // Searching all of a backlog at each poll would take the processor from its sender.
    AtomicInteger next = new AtomicInteger(sentBefore);
    await(regex)
        .atMost(Plant.PATIENCE)
        .pollInterval(Duration.ofMillis(25))
        .failFast(
            () -> {
              if (failure != null) {
                throw new AssertionError("Debezium failed", failure);
              }
            })
        .until(
            () -> {
              while (next.get() < sent.size()) {
                if (wanted.matcher(sent.get(next.getAndIncrement())).find()) {
                  return true;
                }
              }
              return false;
            });
  }

  /** Returns what all runs have sent. */
  List<String> bodies() {
    return List.copyOf(sent);
  }

  void stop() throws IOException, InterruptedException {
    // Closing interrupts a send, whose message would then be stored and not counted.
    synchronized (this) {
      cut = true;
    }
    if (engine != null && thread.isAlive()) {
      engine.close();
      thread.join();
    }
    engine = null;
  }

  void saveOffsets() throws IOException {
    Files.copy(offsets, offsets.resolveSibling("older"));
  }

  void restoreOffsets() throws IOException {
    Files.copy(offsets.resolveSibling("older"), offsets, REPLACE_EXISTING);
  }

  @Override
  public void close() throws IOException {
    try {
      stop();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      producer.shutdown();
    }
  }
}
