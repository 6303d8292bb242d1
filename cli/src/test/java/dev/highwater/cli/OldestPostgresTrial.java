package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** From PostgreSQL 9.5 to a target. */
@DisabledOnOs(architectures = "aarch64", disabledReason = "9.5.3 is built only for x86-64")
class OldestPostgresTrial {
  private static final int ROWS = 40_000;

  @TempDir Path dir;

  @Test
  void endsEqualAfterKillsWithWritesWhileTheAgentWasDown() {
    try (LocalPostgres server =
            LocalPostgres.start(
                LocalPostgres.OLDEST, dir.resolve("source"), Map.of("fsync", "off"));
        LocalDatabase target = LocalPostgres.shared().createDatabase("replica");
        Commands commands = new Commands(dir)) {
      LocalDatabase source = server.createDatabase("crash");
      source.execute("CREATE TABLE wide (id int PRIMARY KEY, v text)");
      Mirror mirror = new Mirror(source, target);
      String file =
          commands.file(
              "a.yaml",
              mirror.yaml("public.accounts, public.wide", LocalBroker.shared().nameServer()));
      ChildJvm.Builder capture = Commands.highwater("capture", file).jvmOptions("-Xmx96m");
      ChildJvm sink = commands.start("sink", file);
      ChildJvm agent;
      try (Load load = new Load(source, ROWS)) {
        agent = commands.start(capture);
        Mirror.patiently()
            .pollInterval(Duration.ofMillis(50))
            .until(() -> Mirror.count(target, "accounts WHERE round = 0 AND id > 0") > 0);
        agent.kill();
        assertThat(source.query("SELECT slot_name FROM pg_replication_slots"))
            .containsExactly(source.name());
        load.awaitMore();
        agent = commands.start(capture);
        sink.awaitOutput("The copy of public.wide has arrived");
        load.awaitFlowInto(target);
        agent.kill();
        load.awaitMore();
      }
      // One transaction whose text is larger than the agent's heap.
      source.execute(
          "INSERT INTO wide SELECT n, repeat('x', 50000) FROM generate_series(1, 2400) n; DELETE FROM wide WHERE id > 3");
      // A crash takes the slot back to what it last saved.
      server.kill();
      server.restart();
      agent = commands.start(capture);
      mirror.awaitEqual("public.accounts", "public.wide");
      assertThat(agent.stop()).isZero();
      assertThat(agent.output()).doesNotContain("Starting epoch", "again, because");
      assertThat(sink.stop()).isZero();
    }
  }

  @Test
  void ddlEndsEqual() throws Exception {
    Map<String, String> all = new TreeMap<>(SchemaChangeIT.UNLOGGED);
    all.putAll(SchemaChangeIT.HARMLESS);
    all.keySet().removeAll(SchemaChangeIT.PARTITIONED);
    all.values().removeIf(ddl -> ddl.contains("ALTER TYPE"));
    try (Plant plant =
        new Plant(dir, LocalPostgres.shared(LocalPostgres.OLDEST), LocalBroker.shared())) {
      plant.source.execute("CREATE EXTENSION pgcrypto");
      all.keySet().forEach(table -> plant.source.execute(SchemaChangeIT.creation(table)));
      plant.start(plant.capture());
      Pipeline pipeline = plant.start(plant.mirrorTo(plant.target));
      Plant.catchUp(pipeline);
      all.forEach((table, ddl) -> plant.source.execute(ddl.formatted(table)));
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, all.keySet().toArray(String[]::new));
    }
  }
}
