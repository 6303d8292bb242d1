package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.TableReader;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What takes a server of the test's own. MySQL runs with GTIDs here, and without them elsewhere.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MySqlServerChangeIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v int)";

  @TempDir static Path home;
  private static LocalMySql server;

  @TempDir Path dir;

  @BeforeAll
  static void startServer() {
    server =
        LocalMySql.start(
            home,
            Map.of(
                "loose_gtid_mode", "ON", "loose_enforce_gtid_consistency", "ON", "server_id", "2"));
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void keepsItsEpochThroughRotationsAndACrashAndEndsItWithThePurgedOrTheForeignLog()
      throws Exception {
    try (MySqlRig rig = new MySqlRig(dir, server)) {
      LocalMySqlDatabase db = rig.db;
      // The server numbers a new file above all that are in its folder.
      Path decoy = Files.createFile(home.resolve("data/binlog.999998"));
      server.kill();
      server.restart();
      Files.delete(decoy);
      db.execute(TABLE);
      rig.run();
      db.execute("INSERT INTO t VALUES (1, 1), (2, 1)", "FLUSH BINARY LOGS", "UPDATE t SET v = 2");
      assertThat(db.query("SHOW BINARY LOGS")).last().asString().startsWith("binlog.1000000|");
      rig.assertMirrors("t");
      server.kill();
      server.restart();
      db.execute("UPDATE t SET v = 3");
      rig.assertMirrors("t");
      assertThat(rig.epochs()).hasSize(1);

      rig.stop();
      db.execute("DELETE FROM t WHERE id = 1", "FLUSH BINARY LOGS");
      Rig.await().until(() -> purge(db).size() == 1);
      rig.start(rig.capture());
      rig.assertMirrors("t");
      assertThat(rig.epochs()).hasSize(2);

      rig.stop();
      LocalMySqlDatabase promoted = LocalMySql.shared().database(db.name());
      LocalMySql.shared().database("").execute("CREATE DATABASE " + db.name());
      MySqlRig.addUser(promoted);
      promoted.execute(TABLE, "INSERT INTO t VALUES (3, 4)");
      rig.start(rig.capture().from(MySqlRig.source(promoted)));
      rig.caughtUp(promoted);
      promoted.execute("INSERT INTO t VALUES (2, 5)");
      assertThat(rig.caughtUp(promoted).rows(rig.named("t")))
          .map(Mirror::text)
          .containsExactlyInAnyOrder("2|5", "3|4");
      assertThat(rig.epochs()).hasSize(3).isSorted();
    }
  }

  private static List<String> purge(LocalMySqlDatabase db) {
    List<String> files = db.query("SHOW BINARY LOGS");
    db.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).split("\\|", 2)[0] + "'");
    return db.query("SHOW BINARY LOGS");
  }

  @Test
  void noticesABinlogThatWasResetAndHasGrownPastTheSavedPosition() {
    try (MySqlRig rig = new MySqlRig(dir, server)) {
      LocalMySqlDatabase db = rig.db;
      boolean renamed = !server.isMariaDb() && db.query("SELECT VERSION() >= '8.2'").contains("1");
      String reset = renamed ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER";
      db.execute(TABLE, "INSERT INTO t VALUES (0, 0)", reset, "INSERT INTO t VALUES (1, 1)");
      String first = db.query("SHOW BINARY LOGS").get(0);
      rig.run();
      rig.stop();
      db.execute("DELETE FROM t WHERE id = 0", reset, "INSERT INTO t VALUES (2, 2)");
      assertThat(db.query("SHOW BINARY LOGS")).containsExactly(first);
      db.execute("INSERT INTO t VALUES (3, 3)");

      rig.start(rig.capture());
      Rig.await().until(() -> rig.epochs().size() == 2);
      rig.assertMirrors("t");
    }
  }

  /** MariaDB holds the longer commit past the reader's patience, which then takes row locks. */
  @ParameterizedTest
  @CsvSource({"true, 1000", "false, 3000"})
  void copiesACommitThatIsLoggedButNotYetVisible(boolean own, int millis) {
    LocalMySql chosen = own ? server : LocalMySql.shared();
    LocalMySqlDatabase db = chosen.createDatabase("late");
    MySqlRig.addUser(db);
    db.execute(TABLE, "INSERT INTO t VALUES (1, 1)");
    String synced = db.query("SELECT @@sync_binlog").get(0);
    try (SourceSession session =
        MySqlRig.source(db).keepingStateIn(dir).connect("late", Map.of())) {
      session.prepare();
      SourceLog log = session.stream(1, session.retainLog());
      db.execute(
          chosen.isMariaDb()
              ? "SET GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC, GLOBAL rpl_semi_sync_master_timeout = "
                  + millis
                  + ", GLOBAL rpl_semi_sync_master_enabled = ON"
              : "SET GLOBAL sync_binlog = 1, GLOBAL binlog_group_commit_sync_delay = 1000000");
      long before = log.end();
      CompletableFuture<Void> commit =
          inBackground(() -> db.execute("INSERT INTO t VALUES (2, 2)"));
      Rig.await().until(() -> log.end() > before);

      List<Row> rows = new ArrayList<>();
      CompletableFuture<Void> copy =
          inBackground(
              () -> {
                try (TableReader.Snapshot snapshot = session.reader().snapshot()) {
                  assertThat(snapshot.position()).isGreaterThan(before);
                  TableName table = new TableName(db.name(), "t");
                  rows.addAll(snapshot.read(table, List.of(), 10).orElseThrow().rows());
                }
              });
      Rig.await()
          .until(
              () -> {
                log.poll(entry -> {});
                return copy.isDone();
              });
      commit.join();
      copy.join();
      assertThat(rows).map(Mirror::text).containsExactly("1|1", "2|2");
    } finally {
      db.execute(
          chosen.isMariaDb()
              ? "SET GLOBAL rpl_semi_sync_master_enabled = OFF"
              : "SET GLOBAL binlog_group_commit_sync_delay = 0, GLOBAL sync_binlog = " + synced);
    }
  }

  private static CompletableFuture<Void> inBackground(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task, "background").start());
  }

  @Test
  @Order(Order.DEFAULT + 1) // It leaves the server with no binlog.
  void refusesWrongSettingsAndGrantsWithTheStatementsThatFixThem() {
    try (MySqlRig rig = new MySqlRig(dir, server)) {
      LocalMySqlDatabase db = rig.db;
      db.execute(
          TABLE,
          "CREATE USER weak",
          "GRANT SELECT (id) ON t TO weak",
          "SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image = MINIMAL");
      Capture weak = rig.capture().from(MySqlRig.source(db).user("weak").password(""));
      assertThatThrownBy(rig.start(weak)::await)
          .hasMessageContainingAll(
              "binlog_format = 'ROW';",
              "binlog_row_image = 'FULL';",
              "GRANT REPLICATION SLAVE ON *.* TO `weak`@`%`;",
              "GRANT REPLICATION CLIENT ON *.* TO `weak`@`%`;",
              "GRANT SELECT ON `" + db.name() + "`.`t` TO `weak`@`%`;");
      assertThatThrownBy(
              rig.start(rig.capture().from(MySqlRig.source(db).password("wr0ng")))::await)
          .isInstanceOf(CaptureRefusedException.class)
          .hasMessageNotContaining("wr0ng");

      server.kill();
      server.restart(Map.of("log_bin", "OFF", "loose_gtid_mode", "OFF"));
      assertThatThrownBy(rig.start(rig.capture())::await).hasMessageContaining("log_bin is OFF");
    }
  }
}
