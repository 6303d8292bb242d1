package dev.highwater.cli;

import static dev.highwater.cli.Mirror.patiently;
import static dev.highwater.cli.PeerEvents.canal;
import static dev.highwater.cli.PeerEvents.debezium;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Notice;
import dev.highwater.jdbc.JdbcSink;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker loses another producer's messages. */
class PeerLossTrial {
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("peers");
  private final String topic = target.name();

  @Test
  void droppedMessagesAreToldUntilTheyAreMended(@TempDir Path dir) throws Exception {
    target.execute(PeerEvents.TABLE);
    try (target;
        LocalBroker own = LocalBroker.start(dir)) {
      BrokerAccess access = BrokerAccess.at(own.nameServer());
      DefaultMQProducer sender = new DefaultMQProducer("peer", access.hook());
      sender.setInstanceName(topic);
      sender.setSendMsgTimeout(30_000);
      access.configure(sender);
      sender.start();
      List<Notice> notices = new CopyOnWriteArrayList<>();
      Highwater described =
          Highwater.pipeline(topic)
              .to(JdbcSink.at(target.url()).user(target.user()))
              .mirror("*.*")
              .from(RocketMq.at(access))
              .handlers(Handler.on("shop.items").notices(notice -> notices.add(notice)));
      try {
        sender.createTopic(EmbeddedBroker.CLUSTER, topic, 1, Map.of());
        for (String id : List.of("1", "2", "3")) {
          sender.send(new Message(topic, canal("INSERT", id, "before").getBytes(UTF_8)));
        }
        try (Pipeline pipeline = described.start()) {
          Plant.catchUp(pipeline);
          assertThat(target.query(PeerEvents.ROWS)).hasSize(3);
          assertThat(pipeline.losses()).isEmpty();
        }
        own.loseMessages();
        patiently()
            .until(
                () ->
                    sender.send(new Message(topic, canal("UPDATE", "1", "after").getBytes(UTF_8)))
                        != null);
        try (Pipeline pipeline = described.start()) {
          awaitRows("1|after", "2|before", "3|before");
          patiently()
              .untilAsserted(
                  () -> {
                    assertThat(notices).containsExactly(new Notice.Hole());
                    assertThat(pipeline.status().problems())
                        .anyMatch(
                            text ->
                                text.contains("dropped them unread")
                                    && text.contains("verify --repair"));
                  });
          String chunk =
              debezium("r", 4, "chunk", 900, 1_700_000_001_000L)
                  .replace("\"true\"", "\"incremental\"");
          sender.send(new Message(topic, chunk.getBytes(UTF_8)));
          awaitRows("1|after", "2|before", "3|before", "4|chunk");
          assertThat(pipeline.losses()).isNotEmpty();
          pipeline.mended(Instant.now());
          assertThat(pipeline.losses()).isEmpty();
        }
      } finally {
        sender.shutdown();
        own.kill();
      }
    }
  }

  private void awaitRows(String... rows) {
    patiently()
        .untilAsserted(() -> assertThat(target.query(PeerEvents.ROWS)).containsExactly(rows));
  }
}
