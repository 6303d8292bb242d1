package dev.highwater.cli;

import static dev.highwater.cli.FidelityIT.script;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.capture.TableRules;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(300)
class VerifyTrial {
  @TempDir Path dir;

  private Verification withNoBroker(LocalDatabase source, LocalDatabase target, String tables) {
    return Verification.of(
        dir, new Mirror(source, target).yaml(tables, "").replaceFirst("rocketmq: .*\n", ""));
  }

  @Test
  void noValueOfAnyTypeRaisesAnAlarmAndEachIsMissedWhenItIsGone() throws IOException {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("values");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target")) {
      source.execute(script("user-types.sql"), script("values.sql"), "CALL fill(0)");
      target.execute(
          "CREATE EXTENSION hstore; CREATE DOMAIN flag AS boolean; CREATE DOMAIN blob AS bytea");
      Verification verify = withNoBroker(source, target, "typed.*").copied();
      verify.run(0);

      List<String> tables =
          source.query("SELECT 'typed.' || tablename FROM pg_tables WHERE schemaname = 'typed'");
      target.execute(
          tables.stream()
              .map(table -> "UPDATE " + table + " SET v = NULL, a = NULL")
              .toArray(String[]::new));
      assertThat(verify.run(0, "--repair", "--show", "0").subList(0, tables.size()))
          .allMatch(line -> line.matches(".*: \\d+ rows, (\\d+) different, \\1 repaired"));
      new Mirror(source, target).awaitEqual(tables.toArray(String[]::new));
    }
  }

  @Test
  void aMillionRowsThatSortInOppositeOrdersFitASmallHeap() {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("large");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      source.execute(
          "CREATE TABLE wide AS SELECT n AS a, -n AS b, md5(n::text) AS v FROM generate_series(1, 1000000) n",
          "ALTER TABLE wide ADD PRIMARY KEY (a, b)");
      target.execute("CREATE TABLE wide (a int, b int, v text, PRIMARY KEY (b, a))");
      Verification verify = withNoBroker(source, target, "public.*").copied();
      target.execute("DELETE FROM wide WHERE a % 10 = 0", "UPDATE wide SET v = '' WHERE a = 777");

      ChildJvm run =
          commands.start(
              ChildJvm.of(Main.class)
                  .jvmOptions("@jvm.options", "-Xmx64m", "-XX:+ExitOnOutOfMemoryError")
                  .arguments("verify", verify.file().toString(), "--repair"));

      assertThat(run.awaitExit(Duration.ofSeconds(200))).as(run::output).isZero();
      assertThat(run.output())
          .contains(
              "1,000,000 rows, 100,000 missing, 1 different, 100,001 repaired", "and 99,981 more");
      verify.run(0);
    }
  }

  @Test
  void aTerminalShowsABarThatIsErasedBeforeTheResult() {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("slow");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 400)",
          "ANALYZE t");
      String file = withNoBroker(source, target, "public.*").copied().file().toString();
      ChildJvm.Builder verify = Commands.highwater("verify", file, "--rate", "100");

      ChildJvm piped = commands.start(verify);
      ChildJvm shown = commands.start(verify.jvmOptions("-Dpicocli.ansi=true"));

      assertThat(List.of(piped.awaitExit(), shown.awaitExit())).containsOnly(0);
      assertThat(piped.output()).startsWith("public.t: 400 rows, equal").doesNotContain("\r");
      assertThat(shown.output())
          .containsPattern("public\\.t \\[#+-+] \\d+% \\d+ rows\r")
          .contains("\r\033[K\rpublic.t: 400 rows, equal");
    }
  }

  @Test
  void repairsThatRaceWithTheStreamLeaveTheTargetEqual() throws InterruptedException, SQLException {
    try (Plant plant = new Plant(dir)) {
      String yaml =
          new Mirror(plant.source, plant.target)
              .yaml("public.*", LocalBroker.shared().nameServer());
      plant.source.execute("CREATE TABLE visits (n serial, at timestamptz DEFAULT now())");
      String rules = "tables: {public.visits: {append-only: true}}";
      // With no broker to ask, every change in flight is taken for damage and repaired.
      Verification hasty =
          Verification.of(
              dir,
              yaml.replaceFirst("rocketmq: .*\n", "")
                      .replace(plant.target.url(), plant.target.url() + "?ApplicationName=hasty")
                  + rules);
      AtomicBoolean writing = new AtomicBoolean(true);
      Pipeline pipeline;
      try (Load load = new Load(plant.source, 2000)) {
        CompletableFuture<Void> visitor =
            CompletableFuture.runAsync(
                () -> {
                  while (writing.get()) {
                    plant.source.execute(
                        "INSERT INTO visits DEFAULT VALUES", "SELECT pg_sleep(0.02)");
                  }
                });
        try {
          plant.start(plant.capture().table("public.visits", TableRules.DEFAULT.asAppendOnly()));
          pipeline = plant.start(plant.mirrorTo(plant.target));
          Plant.catchUp(pipeline);
          for (int round = 0; round < 20; round++) {
            assertThat(repairAsTheStreamResumes(hasty, load, plant.target).get(0))
                .endsWith("repaired");
          }
          load.awaitMore();
          Verification.of(dir, yaml + rules).run(0);
        } finally {
          writing.set(false);
          visitor.join();
        }
      }
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, "accounts");

      plant.stopAgent();
      plant.source.execute("UPDATE accounts SET balance = -1 WHERE id = 1");
      assertThat(String.join("\n", Verification.of(dir, yaml + rules).run(1, "--timeout", "2s")))
          .contains(
              "1 different, 1 not confirmed", "has not caught up within 2 s", "Could not tell");
    }
  }

  /** Holds the stream back until the repair waits to write too, and then lets both go at once. */
  private static List<String> repairAsTheStreamResumes(
      Verification hasty, Load load, LocalDatabase target) throws SQLException {
    CompletableFuture<List<String>> repair;
    try (Connection gate = target.connect();
        Statement statement = gate.createStatement()) {
      gate.setAutoCommit(false);
      statement.execute("LOCK TABLE accounts IN SHARE MODE");
      load.awaitMore();
      repair =
          CompletableFuture.supplyAsync(
              () -> hasty.run(0, "public.accounts", "--repair"), work -> new Thread(work).start());
      String waiting =
          "pg_stat_activity WHERE application_name = 'hasty' AND wait_event_type = 'Lock'";
      Mirror.patiently().until(() -> repair.isDone() || Mirror.count(target, waiting) == 1);
    }
    return repair.join();
  }

  @Test
  void aCommitThatWaitsForAStandbyIsNotUndone() {
    Map<String, String> settings =
        Map.of(
            "fsync", "off", "synchronous_standby_names", "absent", "synchronous_commit", "local");
    try (LocalPostgres server = LocalPostgres.start(dir.resolve("source"), settings);
        LocalDatabase target = LocalPostgres.shared().createDatabase("target")) {
      LocalDatabase source = server.createDatabase("waiting");
      source.execute(
          "CREATE TABLE items (id int PRIMARY KEY, price int); INSERT INTO items VALUES (1, 1)");
      Verification verify = withNoBroker(source, target, "public.*").copied();
      String change = "UPDATE items SET price = 2";
      String waiting = "pg_stat_activity WHERE wait_event = 'SyncRep'";
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(
              () -> source.execute("SET synchronous_commit = on", change),
              work -> new Thread(work).start());
      Mirror.patiently().until(() -> Mirror.count(source, waiting) == 1);
      target.execute(change);

      CompletableFuture<List<String>> repair =
          CompletableFuture.supplyAsync(
              () -> verify.run(0, "--repair"), work -> new Thread(work).start());
      Mirror.patiently()
          .until(
              () ->
                  repair.isDone()
                      || Mirror.count(
                              source,
                              "pg_stat_activity WHERE query LIKE 'SELECT DISTINCT virtual%'")
                          == 1);
      source.query("SELECT pg_cancel_backend(pid) FROM " + waiting);
      commit.join();

      assertThat(repair.join()).contains("public.items: 1 row, equal");
      assertThat(target.query("SELECT price FROM items")).containsExactly("2");
    }
  }
}
