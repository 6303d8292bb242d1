package dev.highwater.cli;

import static dev.highwater.cli.Mirror.patiently;
import static dev.highwater.cli.PeerEvents.canal;
import static dev.highwater.cli.PeerEvents.debezium;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.jdbc.JdbcSink;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.util.Map;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Other producers' messages on a real broker. */
@Execution(ExecutionMode.CONCURRENT)
class PeerTopicsIT {
  private static final long NOON = 1_700_000_000_000L;

  private final LocalDatabase target = LocalPostgres.shared().createDatabase("peers");
  private final String topic = target.name();
  private final BrokerAccess broker = BrokerAccess.at(LocalBroker.shared().nameServer());
  private final DefaultMQProducer producer = new DefaultMQProducer("peer", broker.hook());

  @BeforeEach
  void start() throws Exception {
    target.execute(PeerEvents.TABLE);
    producer.setInstanceName(topic);
    producer.setSendMsgTimeout(30_000);
    broker.configure(producer);
    producer.start();
    producer.createTopic(EmbeddedBroker.CLUSTER, topic, 2, Map.of());
  }

  @AfterEach
  void stop() {
    producer.shutdown();
    target.close();
  }

  private void send(String to, int queue, String key, String body) throws Exception {
    producer.send(
        new Message(to, null, key, body.getBytes(UTF_8)),
        producer.fetchPublishMessageQueues(to).get(queue));
  }

  private void send(int queue, String body) throws Exception {
    send(topic, queue, null, body);
  }

  private Highwater mirror(String... topics) {
    return Highwater.pipeline(topic)
        .from(RocketMq.at(broker).topics(topics))
        .to(JdbcSink.at(target.url()).user(target.user()))
        .mirror("*.*");
  }

  private void awaitRows(String query, String... rows) {
    patiently().untilAsserted(() -> assertThat(target.query(query)).containsExactly(rows));
  }

  @Test
  void readsSeveralTopicsOfWhichOneComesLateAndNamesNoTable() throws Exception {
    String late = topic + "_notes";
    target.execute("CREATE TABLE shop.notes (id int PRIMARY KEY, note text)");
    send(0, canal("INSERT", "1", "one"));
    try (Pipeline unused = mirror(topic, late).tableOfTopic(late, "shop.notes").start()) {
      awaitRows(PeerEvents.ROWS, "1|one");
      producer.createTopic(EmbeddedBroker.CLUSTER, late, 1, Map.of());
      send(late, 0, "{\"id\":1}", "{\"id\":1,\"note\":\"gone\"}");
      send(late, 0, "{\"id\":1}", "{\"schema\":null,\"payload\":null}");
      send(late, 0, "{\"id\":2}", "{\"id\":2,\"note\":\"kept\"}");
      awaitRows("SELECT id, note FROM shop.notes", "2|kept");
    }
  }

  @Test
  void aKeyThatMovesIsNotIgnoredAndATombstoneUndoesNothing() throws Exception {
    send(1, debezium("c", 1, "moved", 1200));
    send(0, debezium("r", 1, "copied", 1000));
    send(0, debezium("d", 1, null, 1100));
    send(topic, 0, "{\"id\":1}", "null");
    send(0, debezium("c", 2, "last", 1300));
    try (Pipeline unused = mirror(topic).start()) {
      awaitRows(PeerEvents.ROWS, "1|moved", "2|last");
    }
  }

  @Test
  void aFailoverIsToldAndASnapshotMendsEveryQueue() throws Exception {
    send(0, debezium("c", 1, "old primary", 9000, NOON));
    send(1, debezium("c", 2, "old primary", 9100, NOON));
    send(1, debezium("d", 2, null, 9200, NOON));
    send(0, debezium("u", 1, "new primary", 100, NOON + 60_000));
    try (Pipeline pipeline = mirror(topic).start()) {
      patiently()
          .untilAsserted(
              () -> assertThat(pipeline.holdUps()).anyMatch(text -> text.contains("jumped back")));
      // The other queue may be between its insert and its delete.
      patiently().until(() -> pipeline.status().received() >= 4);
      assertThat(target.query(PeerEvents.ROWS)).containsExactly("1|old primary");

      send(0, debezium("r", 1, "new primary", 200, NOON + 90_000));
      awaitRows(PeerEvents.ROWS, "1|new primary");
      // This queue has had no row of the snapshot.
      send(1, debezium("c", 2, "again", 300, NOON + 91_000));
      awaitRows(PeerEvents.ROWS, "1|new primary", "2|again");
      assertThat(pipeline.holdUps()).noneMatch(text -> text.contains("jumped back"));
    }
  }
}
