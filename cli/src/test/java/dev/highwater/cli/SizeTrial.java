package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class SizeTrial {
  @TempDir Path dir;

  private static ChildJvm.Builder small(String... arguments) {
    return ChildJvm.of(Main.class)
        .jvmOptions("@jvm.options", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError")
        .arguments(arguments);
  }

  private static void assertEqualOnceCaughtUp(
      Commands commands, String file, Mirror mirror, String... queries) {
    ChildJvm wait = commands.start("wait", file, "--timeout", "200s");
    assertThat(wait.awaitExit(Duration.ofSeconds(220))).as(wait::output).isZero();
    for (String query : queries) {
      assertThat(mirror.target().query(query)).isEqualTo(mirror.source().query(query));
    }
  }

  private static String digest(String table, String row) {
    return "SELECT count(*), sum(hashtextextended(ROW("
        + row
        + ")::text, 0)::numeric) FROM "
        + table;
  }

  @Test
  void aBackfillOfTwoMillionRowsGoesOnFromItsLastChunk() {
    int rows = 2_000_000;
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("large");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      Mirror mirror = new Mirror(source, target);
      String file =
          commands.file(
              "a.yaml", mirror.yaml("public.accounts", LocalBroker.shared().nameServer()));
      commands.start(small("sink", file));
      try (Load load = new Load(source, rows)) {
        ChildJvm first = commands.start(small("capture", file));
        Mirror.patiently().atMost(Duration.ofMinutes(4)).until(() -> savedRows() >= rows / 2);
        first.kill();
        assertThat(savedRows()).isLessThan(rows * 3L / 4);
        load.awaitMore();
        ChildJvm second = commands.start(small("capture", file));
        String copied = "Copied public.accounts";
        Mirror.patiently()
            .atMost(Duration.ofMinutes(4))
            .until(() -> !second.isAlive() || second.output().contains(copied));
        assertThat(second.output()).contains(copied).doesNotContain("again");
      }
      assertEqualOnceCaughtUp(commands, file, mirror, digest("accounts", "id, balance, round"));
      assertThat(
              target.query(
                  "SELECT count(DISTINCT _hw_version) FROM accounts WHERE round = 0 AND id > 0 AND id < "
                      + rows))
          .as("the snapshots that the rows are from")
          .containsExactly("2");
    }
  }

  private long savedRows() {
    try {
      Matcher rows =
          Pattern.compile("\"rows\" : (\\d+)")
              .matcher(Files.readString(dir.resolve("state/capture.json")));
      return rows.find() ? Long.parseLong(rows.group(1)) : 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void aTransactionOfAMillionRowsAndRowsOfTwentyMegabytesPassInSmallHeaps() {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("large");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      String noise = "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, %s))";
      String text = noise.formatted(655_360);
      String bytes = "decode(" + noise.formatted(1_310_720) + ", 'hex')";
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE blobs (id int PRIMARY KEY, v text, b bytea, n int)",
          "INSERT INTO blobs (id, v) VALUES (1, " + text + ")");
      Mirror mirror = new Mirror(source, target);
      String file =
          commands.file("a.yaml", mirror.yaml("public.*", LocalBroker.shared().nameServer()));
      ChildJvm sink = commands.start(small("sink", file));
      ChildJvm agent = commands.start(small("capture", file));
      agent.awaitOutput("Copied public.t");
      source.execute(
          "UPDATE blobs SET n = 1",
          "INSERT INTO blobs (id, b) VALUES (2, " + bytes + ")",
          "INSERT INTO blobs (id, v) SELECT i, v || i FROM blobs, generate_series(3, 10) i WHERE id = 1",
          "INSERT INTO t SELECT i, i FROM generate_series(1, 1000000) i");
      Mirror.patiently()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofSeconds(2))
          .until(() -> !sink.isAlive() || !agent.isAlive() || Mirror.count(target, "t") > 0);
      assertThat(List.of(sink, agent)).allMatch(ChildJvm::isAlive);
      assertEqualOnceCaughtUp(
          commands,
          file,
          mirror,
          digest("t", "id, n"),
          "SELECT id, md5(v), md5(b), n FROM blobs ORDER BY id");
    }
  }

  @Test
  void aRowOfTwentyMegabytesPassesWithAgentBrokerAndSinkInOneSmallHeap() {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("large");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      String insert =
          "INSERT INTO blobs SELECT %s, string_agg(md5(random()::text), '') FROM generate_series(1, 655360)";
      source.execute("CREATE TABLE blobs (id int PRIMARY KEY, v text)", insert.formatted(1));
      Mirror mirror = new Mirror(source, target);
      String file =
          commands.file("a.yaml", mirror.yaml("public.*", "").replaceFirst("rocketmq.*\n", ""));
      ChildJvm run = commands.start(small("run", file));
      run.awaitOutput("The copy of public.blobs has arrived");
      source.execute(insert.formatted(2));
      Mirror.patiently().until(() -> !run.isAlive() || Mirror.count(target, "blobs") == 2);
      assertThat(run.isAlive()).isTrue();
      assertEqualOnceCaughtUp(commands, file, mirror, "SELECT id, md5(v) FROM blobs ORDER BY id");
    }
  }
}
