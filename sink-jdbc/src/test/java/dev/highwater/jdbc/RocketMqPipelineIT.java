package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageEncoder;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.runtime.internal.rocketmq.RocketMqSession;
import dev.highwater.servers.BrokerOptions;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.LocalBroker;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sequence;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The RocketMQ feed against real brokers. */
class RocketMqPipelineIT extends SinkFixture {
  @TempDir static Path store;
  private static LocalBroker server;

  private final SourceTable items = new SourceTable("public.items", "id:integer");
  private final String topic = "t" + UUID.randomUUID();
  private final List<Pipeline> pipelines = new ArrayList<>();
  private final long[] sent = new long[2];
  private DefaultMQProducer producer;

  /** The tests share one broker, and each leaves it running. */
  @BeforeAll
  static void startBroker() {
    server = LocalBroker.start(store);
  }

  @AfterAll
  static void killBroker() {
    server.kill();
  }

  @AfterEach
  void stop() {
    pipelines.forEach(Pipeline::close);
    stopProducer();
  }

  private void stopProducer() {
    if (producer != null) {
      producer.shutdown();
    }
  }

  private Pipeline start(BrokerAccess broker) {
    Pipeline pipeline =
        Highwater.pipeline("test")
            .from(RocketMq.at(broker).topic(topic))
            .to(sink())
            .mirror("*.*")
            .start();
    pipelines.add(pipeline);
    return pipeline;
  }

  private void createTopic(BrokerAccess broker) throws Exception {
    createTopic(broker, 2);
  }

  private void createTopic(BrokerAccess broker, int queues) throws Exception {
    stopProducer();
    producer = new DefaultMQProducer("test", broker.hook());
    producer.setInstanceName(UUID.randomUUID().toString());
    // A broker that has just started can take longer than the default 3 seconds.
    producer.setSendMsgTimeout(20_000);
    producer.setMqClientApiTimeout(20_000);
    broker.configure(producer);
    producer.start();
    producer.createTopic(EmbeddedBroker.CLUSTER, topic, queues, Map.of());
  }

  /** Sends the ids in turn to the two queues. */
  private void send(int from, int to) throws Exception {
    List<MessageQueue> queues = producer.fetchPublishMessageQueues(topic);
    for (int id = from; id <= to; id++) {
      long number = ++sent[id % 2];
      Link link =
          new Link(
              new Sequence(1, number),
              number == 1 ? Sequence.NONE : new Sequence(1, number - 1),
              2);
      byte[] body =
          new MessageEncoder("test")
              .encode(new Envelope(new Event.Changed(items.upsert(Integer.toString(id))), link));
      producer.send(new Message(topic, "public.items", body), queues.get(id % 2));
    }
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(50)).ignoreExceptions();
  }

  private void awaitCount(int rows) {
    patiently().untilAsserted(() -> assertThat(target.query("select id from items")).hasSize(rows));
  }

  private static void awaitProblem(Pipeline pipeline, String words) {
    patiently()
        .untilAsserted(
            () ->
                assertThat(pipeline.status().problems())
                    .singleElement()
                    .asString()
                    .contains(words));
  }

  @Test
  void itWaitsForItsTopicAndReplaysWhatARestoredTargetLacks() throws Exception {
    BrokerAccess broker = BrokerAccess.at(server.nameServer());
    Pipeline pipeline = start(broker);
    awaitProblem(pipeline, "The topic " + topic + " is not on RocketMQ");
    createTopic(broker);
    send(1, 4);
    awaitCount(4);
    target.execute("create table backup as table highwater.checkpoints");
    send(5, 8);
    awaitCount(8);

    target.execute(
        "delete from items where id > 4; delete from highwater.checkpoints; insert into highwater.checkpoints table backup");
    send(9, 10);
    awaitCount(10);
  }

  @Test
  void twoPipelinesShareTheQueuesAndOneTakesOverFromTheOther() throws Exception {
    BrokerAccess broker = BrokerAccess.at(server.nameServer());
    createTopic(broker);
    send(1, 2);
    Pipeline first = start(broker);
    awaitCount(2);
    Pipeline second = start(broker);
    AtomicInteger last = new AtomicInteger(2);
    patiently()
        .until(
            () -> {
              send(last.get() + 1, last.addAndGet(2));
              return second.status().received() > 0;
            });
    first.close();
    send(last.get() + 1, last.addAndGet(2));
    awaitCount(last.get());
    patiently().until(() -> first.status().received() + second.status().received() == last.get());
  }

  @Test
  void aBrokerThatLostItsDiskIsReadFromItsNewStart() throws Exception {
    BrokerAccess broker = BrokerAccess.at(server.nameServer());
    createTopic(broker);
    send(1, 20);
    Pipeline pipeline = start(broker);
    awaitCount(20);
    server.kill();
    awaitProblem(pipeline, "does not answer");
    try (Stream<Path> files = Files.walk(store)) {
      files
          .filter(Files::isRegularFile)
          .forEach(file -> assertThat(file.toFile().delete()).isTrue());
    }
    server.restart();
    createTopic(broker);
    send(21, 24);
    awaitCount(24);
  }

  @Test
  void aclKeysAndTlsAreUsedAndWrongOnesAreExplained(@TempDir Path dir) throws Exception {
    LocalBroker guarded =
        LocalBroker.start(
            dir.resolve("broker"),
            BrokerOptions.defaults().withTls().withAcl("highwater", "s3cret-key"));
    try {
      BrokerAccess trusting = BrokerAccess.at(guarded.nameServer()).tls(guarded.certificate());
      BrokerAccess right = trusting.keys("highwater", "s3cret-key");
      createTopic(right);
      send(1, 2);

      try (Pipeline wrongKey = start(trusting.keys("highwater", "wr0ng-key"));
          Pipeline wrongTrust = start(right.tls(strangersCertificate(dir)))) {
        awaitProblem(wrongKey, "Check the access key");
        awaitProblem(wrongTrust, "a certificate that the trusted ones signed");
        assertThat(wrongKey.status().toString()).doesNotContain("wr0ng-key");
      }
      assertThat(target.query("select to_regclass('items')")).containsExactly("null");

      try (Pipeline unused = start(right)) {
        awaitCount(2);
      }
    } finally {
      guarded.kill();
    }
  }

  /** Any of the JDK's root certificates will do, since none of them signed the broker's. */
  private static Path strangersCertificate(Path dir) throws Exception {
    TrustManagerFactory roots = TrustManagerFactory.getInstance("PKIX");
    roots.init((KeyStore) null);
    byte[] encoded =
        ((X509TrustManager) roots.getTrustManagers()[0]).getAcceptedIssuers()[0].getEncoded();
    return Files.writeString(
        dir.resolve("stranger.pem"),
        "-----BEGIN CERTIFICATE-----\n"
            + Base64.getMimeEncoder().encodeToString(encoded)
            + "\n-----END CERTIFICATE-----\n");
  }

  /** Notes the number of each queue that it starts or gets a batch of, and waits at a gate. */
  private static final class Taker implements Feed.Receiver {
    final List<String> events = new CopyOnWriteArrayList<>();
    final CompletableFuture<Feed.Verdict> gate = new CompletableFuture<>();

    @Override
    public OptionalLong startOf(String queue, LongSupplier acknowledged) {
      events.add("start " + queue.charAt(queue.length() - 1));
      return OptionalLong.of(0);
    }

    @Override
    public Feed.Verdict receive(String queue, List<Delivery> batch) {
      batch.forEach(delivery -> events.add("offset " + delivery.offset()));
      return gate.join();
    }

    @Override
    public void trouble(String cause) {}
  }

  @Test
  void aQueueThatWasTooBusyToBeHandedOverIsReadAgainWhenItsTakerLeaves() throws Exception {
    BrokerAccess broker = BrokerAccess.at(server.nameServer());
    createTopic(broker, 4);
    List<MessageQueue> queues =
        producer.fetchPublishMessageQueues(topic).stream().sorted().toList();
    MessageQueue last = queues.get(3);
    Taker stays = new Taker();
    Taker leaves = new Taker();
    leaves.gate.complete(Feed.Verdict.DONE);
    try (Feed.Session first = new RocketMqSession(broker, List.of(topic), topic, "a")) {
      first.subscribe(stays, true);
      producer.send(new Message(topic, new byte[1]), last);
      patiently().until(() -> stays.events.containsAll(List.of("start 2", "offset 0")));
      try (Feed.Session second = new RocketMqSession(broker, List.of(topic), topic, "b")) {
        second.subscribe(leaves, true);
        patiently().until(() -> leaves.events.contains("start 2"));
        producer.send(new Message(topic, new byte[1]), queues.get(2));
        patiently().until(() -> leaves.events.contains("offset 0"));
        stays.events.clear();
      }
      patiently().until(() -> stays.events.contains("start 2"));

      stays.gate.complete(Feed.Verdict.DONE);
      producer.send(new Message(topic, new byte[1]), last);

      patiently().until(() -> stays.events.contains("offset 1"));
    } finally {
      stays.gate.complete(Feed.Verdict.DONE);
    }
  }
}
