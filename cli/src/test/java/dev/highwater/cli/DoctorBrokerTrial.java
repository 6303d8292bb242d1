package dev.highwater.cli;

import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test breaks a topic or a broker in one way, and runs the fix that is printed. */
class DoctorBrokerTrial {
  private final String nameServer = LocalBroker.shared().nameServer();
  private final LocalDatabase database = LocalPostgres.shared().createDatabase("doctor");
  private final String topic = database.name();
  private final BrokerAdmin admin;
  @TempDir Path dir;

  DoctorBrokerTrial() throws Exception {
    admin = new BrokerAdmin(BrokerAccess.at(nameServer));
  }

  @AfterEach
  void close() {
    admin.close();
    database.close();
  }

  private Doctor doctor(String side, String brokerKeys) {
    return new Doctor(
        dir,
        """
        name: %s
        %s: {url: '%s', user: postgres, tables: ['*.*']}
        rocketmq: {name-server: '%s' %s}
        """
            .formatted(topic, side, database.url(), nameServer, brokerKeys));
  }

  @Test
  void topicThatNothingHereCreates() {
    doctor("target", "").visit().shows("warning", "RocketMQ topic " + topic, "does not exist");
  }

  @Test
  void eachTopicOfAnotherProducer() {
    admin.topic(topic + "_a", 1, 1, 6);
    doctor("target", ", topics: [%1$s_a, %1$s_b]".formatted(topic))
        .visit()
        .shows("ok", "RocketMQ topic " + topic + "_a")
        .shows("warning", "RocketMQ topic " + topic + "_b");
  }

  @Test
  void topicThatCannotBeWritten() {
    admin.topic(topic, 4, 4, 4);
    doctor("target", "").visit().isCleanIn("RocketMQ");
    doctor("source", "").cures("problem", "RocketMQ topic " + topic, admin::run);
  }

  @Test
  void queues() {
    String check = "RocketMQ queues of " + topic;
    admin.topic(topic, 2, 3, 6);
    doctor("target", "").cures("problem", check, admin::run, "written and not read");
    doctor("source", ", queues: 8").visit().shows("warning", check, "rocketmq.queues to 3");
    doctor("source", ", queues: 3").visit().isCleanIn("RocketMQ");
  }

  @Test
  void retention() {
    admin.set("fileReservedTime", "2");
    doctor("source", "").cures("warning", "RocketMQ retention", admin::run, "2 hour");
  }
}
