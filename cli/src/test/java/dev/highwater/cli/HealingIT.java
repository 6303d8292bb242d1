package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.TableName;
import dev.highwater.capture.Capture;
import dev.highwater.capture.TableRules;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class HealingIT {
  private static final TableName T = TableName.parse("public.t");
  private static final String VERSIONS = "SELECT DISTINCT _hw_version FROM t";

  @TempDir Path dir;

  private static void fill(LocalDatabase source, String table) {
    source.execute(
        "CREATE TABLE "
            + table
            + " (id int PRIMARY KEY, n int); INSERT INTO "
            + table
            + " SELECT i, i FROM generate_series(1, 50) i");
  }

  @Test
  void aNewlyMirroredOrDroppedTableAsksForItsOwnBackfillWhichOthersIgnore() throws Exception {
    try (Plant plant = new Plant(dir)) {
      fill(plant.source, "t");
      fill(plant.source, "u");
      LocalDatabase second = plant.newTarget();
      plant.start(plant.capture());
      Pipeline first = plant.start(plant.mirrorTo(plant.target));
      try (Pipeline narrow = plant.pipelineTo(second).mirror("public.u").start()) {
        Plant.catchUp(narrow);
      }
      Plant.catchUp(first);
      List<String> versions = plant.target.query(VERSIONS);

      Pipeline wide = plant.start(plant.mirrorTo(second));
      plant.target.execute("DROP TABLE u");
      Plant.catchUp(wide);
      plant.assertEqual(second, "t", "u");
      Mirror.patiently().untilAsserted(() -> plant.assertEqual(plant.target, "u"));
      Plant.catchUp(first);
      assertThat(plant.target.query(VERSIONS)).isEqualTo(versions);
    }
  }

  @Test
  void lostMessagesHealOrMarkTheTableIncomplete() throws Exception {
    try (LocalBroker broker = LocalBroker.start(dir.resolve("broker"));
        Plant plant = new Plant(dir, LocalPostgres.shared(), broker)) {
      fill(plant.source, "t");
      fill(plant.source, "loaded");
      Capture capture =
          plant.capture().table("public.loaded", TableRules.DEFAULT.neverBackfilled());
      plant.start(capture);
      LocalDatabase manual = plant.newTarget();
      try (Pipeline one = plant.mirrorTo(plant.target).start();
          Pipeline two = plant.mirrorTo(manual).start()) {
        Plant.catchUp(one);
        Plant.catchUp(two);
        assertThat(Mirror.count(plant.target, "loaded")).as("a skipped copy").isZero();
      }
      plant.source.execute("DELETE FROM t WHERE id < 20; UPDATE t SET n = 0 WHERE id > 40");
      String end = plant.source.query("SELECT pg_current_wal_lsn()").get(0);
      Mirror.patiently()
          .until(
              () ->
                  Mirror.count(
                          plant.source,
                          "pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '"
                              + end
                              + "'")
                      == 1);
      plant.stopAgent();
      Instant beforeTheLoss = Instant.now();
      broker.loseMessages();

      plant.start(capture);
      LocalDatabase late = plant.newTarget();
      Pipeline healed = plant.start(plant.mirrorTo(plant.target));
      Pipeline switchedOff = plant.start(plant.mirrorTo(manual).noAutomaticBackfill());
      plant.start(plant.mirrorTo(late));
      TableName loaded = TableName.parse("public.loaded");
      Mirror.patiently()
          .untilAsserted(
              () -> {
                plant.assertEqual(plant.target, "t");
                plant.assertEqual(late, "t");
                assertThat(healed.status().incomplete()).containsExactly(loaded);
                assertThat(switchedOff.status().incomplete()).containsExactlyInAnyOrder(T, loaded);
              });
      assertThat(healed.status().holes()).isPositive();
      assertThatThrownBy(() -> healed.replay(beforeTheLoss))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("cannot replay from");
      assertThat(healed.highWaterMark(loaded)).isEmpty();
      assertThat(switchedOff.highWaterMark(T)).isEmpty();
      assertThat(Mirror.count(manual, "t")).isEqualTo(50);

      assertThat(plant.backfill()).containsExactly(T);
      plant.backfill("public.loaded");
      Plant.catchUp(switchedOff);
      plant.assertEqual(manual, "t", "loaded");
    }
  }

  @Test
  void aSourceRestoredWithItsSlotAndTheAgentsStateIsNotIgnored() throws Exception {
    try (LocalPostgres server = LocalPostgres.start(dir.resolve("source"), Map.of("fsync", "off"));
        Plant plant = new Plant(dir, server, LocalBroker.shared())) {
      fill(plant.source, "t");
      plant.start(plant.capture());
      Pipeline pipeline = plant.start(plant.mirrorTo(plant.target));
      Plant.catchUp(pipeline);
      plant.stopAgent();
      server.stop();
      shell("mkdir backup && cp -a source/data state backup");
      server.restart();
      plant.start(plant.capture());
      plant.source.execute(
          "INSERT INTO t SELECT i, i FROM generate_series(100, 5000) i", "UPDATE t SET n = -1");
      Plant.catchUp(pipeline);
      long epoch = pipeline.highWaterMark(T).orElseThrow().epoch();

      plant.stopAgent();
      server.stop();
      shell("rm -r source/data state && mv backup/data source && mv backup/state .");
      server.restart();
      plant.source.execute("UPDATE t SET n = -2 WHERE id = 1");
      plant.start(plant.capture());
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, "t");
      assertThat(pipeline.highWaterMark(T).orElseThrow().epoch()).isGreaterThan(epoch);
    }
  }

  private void shell(String command) throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", command).directory(dir.toFile()).start().waitFor())
        .isZero();
  }

  @Test
  void theCommandsFindAnEmbeddedBroker() {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("commands");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      fill(source, "t");
      String file =
          commands.file(
              "a.yaml",
              new Mirror(source, target).yaml("public.t", "").replaceFirst("rocketmq.*\n", ""));
      ChildJvm run = commands.start("run", file);
      Answer.to("wait", file).shows(0, "Caught up.");
      assertThat(Mirror.count(target, "t")).isEqualTo(50);

      target.execute("DELETE FROM t WHERE id < 10");
      Answer.to("backfill", file, "public.nope").shows(2, "the agent captures no such table");
      Answer.to("backfill", file).shows(0, "The agent copies public.t");
      Answer.to("replay", file, "--since", "1h", "--handler", "nope")
          .shows(2, "has no handler named nope");
      Answer.to("replay", file, "--since", "1h").shows(0, "are delivered again");
      Answer.to("wait", file).shows(0, "Caught up.");
      assertThat(Mirror.count(target, "t")).isEqualTo(50);

      assertExits(1, commands.start("drop", file), "Another agent uses");
      ChildJvm standby = commands.start("run", file);
      standby.awaitOutput("This one waits");
      run.kill();
      Answer.to("wait", file).shows(0, "Caught up.");
      assertThat(standby.stop()).isZero();
      ChildJvm replay = commands.start("replay", file, "--since", "1h");
      assertExits(
          1,
          commands.start("wait", file, "--timeout", "1s"),
          "has not caught up within 1 s. highwater run is not running");
      assertExits(1, replay, "highwater run is not running");
      Answer.to("drop", file).shows(0, "Dropped the replication slot");
      assertThat(
              source.query(
                  "SELECT pubname FROM pg_publication UNION ALL SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
          .isEmpty();
    }
  }

  private static void assertExits(int status, ChildJvm command, String output) {
    assertThat(command.awaitExit()).as(command::output).isEqualTo(status);
    assertThat(command.output()).contains(output).doesNotContain("\tat ");
  }
}
