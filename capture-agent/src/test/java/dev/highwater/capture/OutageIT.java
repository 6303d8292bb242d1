package dev.highwater.capture;

import static dev.highwater.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.formats.Event;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.BrokerOptions;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that stop or reconfigure a server, and so have their own. */
class OutageIT {
  @TempDir static Path servers;
  private static LocalPostgres server;
  @TempDir Path dir;

  @BeforeAll
  static void startServer() {
    // Only a session that asks for it waits for the standby, which never comes.
    server =
        LocalPostgres.start(
            servers,
            Map.of(
                "fsync",
                "off",
                "synchronous_standby_names",
                "absent",
                "synchronous_commit",
                "local",
                "max_slot_wal_keep_size",
                "32MB",
                "wal_keep_size",
                "0"));
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  private Rig rig() {
    return new Rig(dir, server, BrokerAccess.at(LocalBroker.shared().nameServer()));
  }

  @Test
  void aLargeValueIsReadOnlyOnceItsTransactionIsVisible() {
    try (Rig rig = rig()) {
      rig.db.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int, doc text)",
          "INSERT INTO t VALUES (1, 0, 'old' || " + OnSharedServers.LARGE + ")");
      rig.run();
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(
              () ->
                  rig.db.execute(
                      "SET synchronous_commit = on",
                      "UPDATE t SET doc = 'new' || doc; UPDATE t SET n = 1"));
      await().until(() -> !rig.topic().streamed().isEmpty());
      int heartbeats = rig.topic().signals(Event.Heartbeat.class).size();
      await().until(() -> rig.topic().signals(Event.Heartbeat.class).size() > heartbeats);
      assertThat(rig.db.query("SELECT left(doc, 3) FROM t")).containsExactly("old");
      Mirror meanwhile = rig.topic();
      assertThat(meanwhile.streamed()).hasSize(1);
      assertThat(meanwhile.signals(Event.Heartbeat.class))
          .allMatch(beat -> meanwhile.streamed().get(0).position().isAfter(beat.position()));
      // The commit is streamed a moment before its session starts to wait.
      String release =
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
      await().until(() -> !rig.db.query(release).isEmpty());
      commit.join();
      assertThat(rig.assertMirrors("public.t").rows("public.t").get(0).readLater())
          .containsExactly("doc");
    }
  }

  @Test
  void theSourceMayStartLateShutDownCleanlyAndBeKilled() throws Exception {
    try (Rig rig = rig();
        LogLines log = new LogLines()) {
      rig.db.execute("CREATE TABLE t (id int PRIMARY KEY)");
      server.stop();
      rig.start(rig.capture());
      await().until(() -> log.count("refused") == 1);
      server.restart();
      await().until(rig::isCopied);
      rig.db.execute("INSERT INTO t VALUES (1)");
      rig.caughtUp();
      rig.db.execute("CREATE MATERIALIZED VIEW noise AS SELECT 1");
      server.restart();
      rig.db.execute("INSERT INTO t VALUES (2)");
      rig.caughtUp();
      assertThat(Files.readString(servers.resolve("postgres.log")))
          .doesNotContain("automatic recovery", "shutdown was interrupted");
      server.kill();
      server.restart();
      rig.db.execute("INSERT INTO t VALUES (3)");
      assertThat(rig.assertMirrors("public.t").signals(Event.EpochStart.class)).hasSize(1);
      assertThat(log.count("\tat ")).isZero();
    }
  }

  @Test
  void anInvalidatedSlotIsReplacedInANewEpoch() {
    try (Rig rig = rig()) {
      rig.db.execute("CREATE TABLE t (id int PRIMARY KEY)");
      rig.run();
      rig.stop();
      for (int i = 0; i < 4; i++) {
        rig.db.execute("INSERT INTO t VALUES (" + i + ")", "SELECT pg_switch_wal()");
      }
      rig.db.execute("CHECKPOINT");
      assertThat(rig.db.query("SELECT wal_status FROM pg_replication_slots"))
          .containsExactly("lost");
      rig.run();
      assertThat(rig.assertMirrors("public.t").signals(Event.EpochStart.class)).hasSize(2);
    }
  }

  @Test
  void outlastsAKilledBrokerThatDemandsTlsAndKeys() {
    try (LocalBroker broker =
            LocalBroker.start(
                dir.resolve("broker"),
                BrokerOptions.defaults().withTls().withAcl("agent", "s3cret"));
        LogLines log = new LogLines()) {
      BrokerAccess tls = BrokerAccess.at(broker.nameServer()).tls(broker.certificate());
      try (Rig rig = new Rig(dir, server, tls.keys("agent", "s3cret"))) {
        rig.db.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        rig.start(rig.capture().to(tls.keys("agent", "wr0ng")));
        await().until(() -> log.count("Check the access key") == 1);
        rig.run();
        broker.kill();
        rig.db.execute("INSERT INTO t VALUES (2)");
        long end = rig.logEnd();
        rig.awaitIdleSlot();
        assertThat(rig.confirmed()).isLessThan(end);
        broker.restart();
        assertThat(rig.assertMirrors("public.t").signals(Event.EpochStart.class)).hasSize(1);
        assertThat(log.count("s3cret") + log.count("wr0ng")).isZero();
      }
    }
  }
}
