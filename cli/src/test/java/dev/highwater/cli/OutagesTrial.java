package dev.highwater.cli;

import static dev.highwater.cli.Commands.highwater;
import static dev.highwater.cli.Mirror.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees while each part of a pipeline is down in turn. */
class OutagesTrial {
  @TempDir Path dir;

  @Test
  void metricsAndChecksFollowEachOutage() throws Exception {
    Scrapes agent = new Scrapes(Ports.free());
    Scrapes sink = new Scrapes(Ports.free());
    try (LocalPostgres from = LocalPostgres.start(dir.resolve("source"));
        LocalPostgres to = LocalPostgres.start(dir.resolve("target"));
        LocalBroker broker = LocalBroker.start(dir.resolve("broker"));
        Commands commands = new Commands(dir)) {
      LocalDatabase source = from.createDatabase("shop");
      Mirror mirror = new Mirror(source, to.createDatabase("replica"));
      source.execute("CREATE TABLE t (id serial PRIMARY KEY)", "INSERT INTO t DEFAULT VALUES");
      String file =
          commands.file(
              "a.yaml", mirror.yaml("public.t", broker.nameServer()) + "http:\n  port: ${PORT}\n");
      ChildJvm capture =
          commands.start(highwater("capture", file).environment("PORT", "" + agent.port()));
      commands.start(highwater("sink", file).environment("PORT", "" + sink.port()));
      mirror.awaitEqual("public.t");
      insert(source, 100);
      patiently().until(() -> sink.sum("highwater_changes_applied_total") == 101);
      patiently().until(() -> agent.sum("highwater_changes_captured_total") == 101);
      patiently().until(() -> sink.status("/readyz") == 200 && agent.status("/readyz") == 200);
      patiently()
          .until(() -> sink.sum("highwater_backlog") + agent.sum("highwater_slot_lag_bytes") >= 0);
      awaitStatus(file, 0, "Nothing is stuck.");
      ChildJvm watch = commands.start("status", file, "--watch");
      watch.awaitOutput("peak");

      to.kill();
      insert(source, 500);
      patiently().until(() -> sink.sum("highwater_backlog") >= 500);
      patiently().until(() -> sink.sum("highwater_breaker_open") == 1);
      patiently().until(() -> sink.status("/readyz") == 503);
      assertThat(sink.status("/livez")).isEqualTo(200);
      awaitStatus(file, 1, "Stuck at the target");
      watch.awaitOutput("Stuck at the target");
      to.restart();
      patiently().until(() -> sink.sum("highwater_changes_applied_total") == 601);

      from.kill();
      awaitStatus(file, 1, "Stuck at the source");
      patiently()
          .until(
              () ->
                  agent.status("/readyz") == 503
                      && Double.isNaN(agent.sum("highwater_slot_lag_bytes")));
      assertThat(agent.status("/livez")).isEqualTo(200);
      from.restart();
      awaitStatus(file, 0, "Nothing is stuck.");
      patiently().until(() -> agent.sum("highwater_slot_lag_bytes") >= 0);

      int logged = capture.output().length();
      broker.kill();
      awaitStatus(file, 1, "Stuck at the broker");
      patiently().until(() -> agent.status("/readyz") == 503 && sink.status("/readyz") == 503);
      double lag = agent.sum("highwater_slot_lag_bytes");
      double retained = agent.sum("highwater_slot_retained_bytes");
      insert(source, 10_000);
      patiently().until(() -> agent.sum("highwater_slot_lag_bytes") > lag + 500_000);
      assertThat(agent.sum("highwater_slot_retained_bytes")).isGreaterThan(retained + 500_000);
      assertThat(agent.status("/livez")).isEqualTo(200);
      assertThat(sink.status("/livez")).isEqualTo(200);
      watch.awaitOutput("Stuck at the broker");
      patiently()
          .untilAsserted(
              () ->
                  assertThat(capture.output().substring(logged)).containsOnlyOnce("WARN RocketMQ"));
      broker.restart();
      patiently().until(() -> sink.sum("highwater_changes_applied_total") == 10_601);
      awaitStatus(file, 0, "Nothing is stuck.");
      patiently()
          .until(
              () ->
                  watch.output().lastIndexOf("Nothing is stuck")
                      > watch.output().lastIndexOf("Stuck at"));

      assertThat(capture.stop()).isZero();
      assertThat(capture.output()).containsOnlyOnce("Capture has stopped.");
      broker.kill();
    }
  }

  @Test
  void aStoppedRunIsNotBlamedOnRocketMq() throws Exception {
    Path home = Files.createDirectory(dir.resolve("home"));
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("shop");
        LocalDatabase target = LocalPostgres.shared().createDatabase("replica");
        Commands commands = new Commands(dir)) {
      for (int i = 1; i <= 7; i++) {
        source.execute("CREATE TABLE t" + i + " (id int PRIMARY KEY)");
      }
      String yaml =
          new Mirror(source, target).yaml("public.*", "").replaceAll("rocketmq: .*\n", "");
      String file = commands.file("a.yaml", yaml);
      Answer.toStatus(file).shows(1, "highwater run has not been started");
      ChildJvm run = commands.start(highwater("run", file).jvmOptions("-Duser.home=" + home));
      awaitStatus(file, 0, "Nothing is stuck.");

      for (int i = 1; i <= 7; i++) {
        target.execute("ALTER TABLE t" + i + " ADD CHECK (id > 1)");
        source.execute("INSERT INTO t" + i + " VALUES (1)");
      }
      awaitStatus(file, 1, "The target lacks 7 parked changes.");
      patiently()
          .untilAsserted(
              () -> {
                ChildJvm held = commands.start("wait", file, "--timeout", "1s");
                assertThat(held.awaitExit()).isOne();
                assertThat(held.output())
                    .contains("and 3 more tables are held back")
                    .hasLineCount(1);
              });

      assertThat(run.stop()).isZero();
      assertThat(home).isEmptyDirectory();
      Answer.toStatus(file).shows(1, "highwater run is not running");
      ChildJvm wait = commands.start("wait", file, "--timeout", "1s");
      assertThat(wait.awaitExit()).isOne();
      assertThat(wait.output()).contains("highwater run is not running").doesNotContain("RocketMQ");
    }
  }

  @Test
  void aKeptDemoAnswersItsCommandsAndCleansUp() throws Exception {
    try (Commands commands = new Commands(dir)) {
      ChildJvm demo = commands.start("demo", "--keep");
      demo.awaitOutput("Press Ctrl-C");
      String file = demo.output().replaceAll("(?s).*highwater doctor (.*?)\\R.*", "$1");
      awaitStatus(file, 0, "Nothing is stuck.");
      Answer.to("parked", "list", file).shows(0, "Nothing is parked.");
      List<ProcessHandle> parts = ProcessHandle.of(demo.pid()).orElseThrow().descendants().toList();
      assertThat(demo.stop()).isZero();
      assertThat(Path.of(file).getParent()).doesNotExist();
      patiently().until(() -> parts.stream().noneMatch(ProcessHandle::isAlive));
    }
  }

  @Test
  void aNameServerWithNoBrokerIsNotBlamedOnTheAgent() throws Exception {
    try (BareNameServer nameServer = new BareNameServer(dir);
        LocalDatabase target = LocalPostgres.shared().createDatabase("replica");
        Commands commands = new Commands(dir)) {
      String yaml = new Mirror(target, target).yaml("public.t", nameServer.address);
      String file = commands.file("a.yaml", yaml.replaceAll("source: .*\n", ""));

      Answer.toStatus(file).shows(1, ": Stuck at the broker", "no broker is registered");
    }
  }

  @Test
  void theDelayRisesWhileTheAgentSendsHeartbeatsAndItsStreamStandsStill() throws Exception {
    try (Plant plant = new Plant(dir)) {
      plant.source.execute(
          "CREATE TABLE docs (id int PRIMARY KEY, n int, body text)",
          "ALTER TABLE docs ALTER body SET STORAGE EXTERNAL",
          "INSERT INTO docs VALUES (1, 0, repeat('x', 9000))");
      plant.start(plant.capture());
      Pipeline pipeline = plant.start(plant.mirrorTo(plant.target));
      Plant.catchUp(pipeline);

      Duration late = Duration.ofSeconds(5);
      try (Connection migration = plant.source.connect();
          Statement locking = migration.createStatement();
          Connection writer = plant.source.connect();
          Statement writing = writer.createStatement();
          RemoteAgent agent = plant.mirrorTo(plant.target).agent()) {
        // The lock passes straight from the writer to the migration, before the agent reads the
        // body.
        writer.setAutoCommit(false);
        migration.setAutoCommit(false);
        writing.execute("UPDATE docs SET n = 1");
        FutureTask<Boolean> lock = new FutureTask<>(() -> locking.execute("LOCK TABLE docs"));
        new Thread(lock).start();
        String waiting = "SELECT 1 FROM pg_locks WHERE relation = 'docs'::regclass AND NOT granted";
        patiently().until(() -> !plant.source.query(waiting).isEmpty());
        writer.commit();
        lock.get();
        patiently()
            .until(
                () -> {
                  Instant beat = agent.heartbeat().orElseThrow().sentAt();
                  return pipeline.backlog().stream()
                      .allMatch(
                          queue -> Instant.now().minus(queue.delay()).plus(late).isBefore(beat));
                });
      }
      Plant.catchUp(pipeline);
      patiently()
          .until(
              () ->
                  pipeline.backlog().stream().allMatch(queue -> queue.delay().compareTo(late) < 0));
    }
  }

  private static void awaitStatus(String file, int status, String sentence) {
    patiently().untilAsserted(() -> Answer.to("status", file).shows(status, ": " + sentence));
  }

  private static void insert(LocalDatabase source, int rows) {
    source.execute("INSERT INTO t SELECT FROM generate_series(1, " + rows + ")");
  }
}
