package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.servers.BrokerOptions;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.TopicConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class ClusterTrial {
  @Test
  void twoBrokersAndThreeConsumersEndEqualWithOneOfEachKilledAndQueuesAdded(@TempDir Path dir)
      throws Exception {
    try (LocalBroker first = LocalBroker.start(dir.resolve("first"));
        LocalBroker second =
            LocalBroker.start(dir.resolve("second"), BrokerOptions.defaults().joining(first));
        Plant plant = new Plant(dir, LocalPostgres.shared(), first);
        Commands commands = new Commands(dir)) {
      LocalDatabase source = plant.source;
      LocalDatabase target = plant.target;
      LocalDatabase ledger = plant.newTarget();
      source.execute(
          "CREATE TABLE steps (id int PRIMARY KEY, n int); INSERT INTO steps SELECT generate_series(1, 40), 0");
      Mirror mirror = new Mirror(source, target);
      String file = commands.file("a.yaml", mirror.yaml("public.*", first.nameServer()));
      List<ChildJvm> sinks =
          List.of(
              commands.start("sink", file),
              commands.start("sink", file),
              commands.start("sink", file));
      Map<String, List<Integer>> steps = new ConcurrentHashMap<>();
      Pipeline handlers;
      try (Load load = new Load(source, 2_000)) {
        plant.start(plant.capture().queues(6));
        handlers =
            plant.start(
                plant
                    .pipelineTo(ledger)
                    .handlers(
                        Handler.on("public.steps")
                            .each(
                                change ->
                                    steps
                                        .computeIfAbsent(
                                            change.key().text(),
                                            key -> new CopyOnWriteArrayList<>())
                                        .add(
                                            ((Change.Upsert<Row>) change)
                                                .row()
                                                .get("n", Integer.class)))));
        load.awaitFlowInto(target);
        assertThat(
                target.query(
                    "SELECT DISTINCT split_part(queue, '/', 2) FROM highwater.checkpoints"))
            .hasSize(2);
        step(source);

        addQueues(first, source.name());
        step(source);
        second.kill();
        sinks.get(0).kill();
        step(source);
        load.awaitMore();
        second.restart();
        step(source);
        load.awaitMore();
      }
      try (RemoteControl progress = plant.mirrorTo(target).attach()) {
        assertThat(progress.awaitCaughtUp(Duration.ofMinutes(6)))
            .withFailMessage(() -> progress.holdUps().toString())
            .isTrue();
      }
      plant.assertEqual(target, "accounts", "steps");
      Plant.catchUp(handlers);
      assertThat(steps)
          .hasSize(40)
          .allSatisfy((key, seen) -> assertThat(seen).containsExactly(1, 2, 3, 4));
      assertThat(handlers.status().holes()).isZero();
    }
  }

  private static void step(LocalDatabase source) {
    source.execute("UPDATE steps SET n = n + 1");
  }

  private static void addQueues(LocalBroker broker, String topic) throws Exception {
    DefaultMQProducer admin = new DefaultMQProducer("admin");
    admin.setInstanceName("admin");
    MQClientAPIImpl api =
        BrokerAccess.at(broker.nameServer()).configure(admin).getMQClientAPIImpl();
    admin.start();
    try {
      String address =
          api.getBrokerClusterInfo(60_000).getBrokerAddrTable().get("broker-a").selectBrokerAddr();
      api.createTopic(address, "TBW102", new TopicConfig(topic, 5, 5, 6), 60_000);
    } finally {
      admin.shutdown();
    }
  }
}
