package dev.highwater.cli;

import static dev.highwater.cli.Mirror.patiently;
import static dev.highwater.cli.PeerEvents.canal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Behind a producer that sends no heartbeats and no positions. */
@Timeout(300)
class VerifyPeersTrial {
  @Test
  void aRepairEndsALossAndLaterMessagesStillWin(@TempDir Path dir) throws Exception {
    try (LocalBroker broker = LocalBroker.start(dir.resolve("broker"));
        Plant plant = new Plant(dir, LocalPostgres.shared(), broker)) {
      String topic = plant.source.name();
      BrokerAccess access = BrokerAccess.at(broker.nameServer());
      DefaultMQProducer producer = new DefaultMQProducer("peer", access.hook());
      producer.setSendMsgTimeout(30_000);
      access.configure(producer);
      producer.start();
      Highwater mirror = plant.mirrorTo(plant.target);
      try {
        producer.createTopic(EmbeddedBroker.CLUSTER, topic, 1, Map.of());
        for (String id : new String[] {"1", "2", "3"}) {
          send(producer, message(topic, "INSERT", id, "first"));
        }
        try (Pipeline pipeline = mirror.start()) {
          Plant.catchUp(pipeline);
        }
        broker.loseMessages();
        plant.source.execute(
            PeerEvents.TABLE,
            "INSERT INTO shop.items (id, name) VALUES (1, 'kept'), (2, 'lost'), (4, 'lost')");
        patiently().untilAsserted(() -> send(producer, message(topic, "UPDATE", "1", "kept")));

        try (Pipeline pipeline = mirror.start()) {
          patiently().until(() -> !pipeline.losses().isEmpty());
          Verification verify =
              Verification.of(
                  dir, new Mirror(plant.source, plant.target).yaml("shop.*", broker.nameServer()));
          assertThat(verify.run(1)).contains("shop.items: 3 rows, 1 missing, 1 extra, 1 different");
          verify.run(0, "--to", "1");
          assertThat(pipeline.losses()).isNotEmpty();

          verify.run(0, "--repair");

          assertThat(pipeline.losses()).isEmpty();
          assertThat(plant.target.query(PeerEvents.ROWS))
              .containsExactly("1|kept", "2|lost", "4|lost");
          send(producer, message(topic, "UPDATE", "2", "later"));
          send(producer, message(topic, "INSERT", "3", "later"));
          send(producer, message(topic, "DELETE", "4", "lost"));
          Answer.to("wait", verify.file().toString())
              .shows(0, "Caught up.", "only what the broker holds");
          assertThat(plant.target.query(PeerEvents.ROWS))
              .containsExactly("1|kept", "2|later", "3|later");
        }
      } finally {
        producer.shutdown();
        broker.kill();
      }
    }
  }

  /**
   * Returns once the queue's end is past the message, which the broker indexes after it answers.
   */
  @SuppressWarnings("deprecation") // Its successor is in the admin tools.
  private static void send(DefaultMQProducer producer, Message message) throws Exception {
    SendResult sent = producer.send(message);
    patiently()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> producer.maxOffset(sent.getMessageQueue()) > sent.getQueueOffset());
  }

  private static Message message(String topic, String type, String id, String name) {
    return new Message(topic, canal(type, id, name).getBytes(UTF_8));
  }
}
