package dev.highwater.cli;

import static dev.highwater.cli.BrokerAdmin.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.capture.Agent;
import dev.highwater.capture.Capture;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.BrokerOptions;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import dev.highwater.servers.LocalPostgres;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.rocketmq.remoting.protocol.body.AclInfo;
import org.apache.rocketmq.remoting.protocol.body.UserInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/** The checks that take a server of their own, with settings that no other test could live with. */
class DoctorTrial {
  @TempDir Path dir;

  private Doctor ofSource(String url, String user) {
    return new Doctor(
        dir, "name: shop\nsource: {url: '%s', user: %s, tables: ['*.*']}".formatted(url, user));
  }

  private Doctor ofMySql(LocalMySqlDatabase source) {
    return new Doctor(
        dir, ofSource(source.url(), "root").yaml().replace("*.*", source.name() + ".*"));
  }

  @Test
  void postgresSettings() throws Exception {
    Map<String, String> stock =
        Map.of(
            "wal_level", LocalPostgres.STOCK,
            "max_replication_slots", LocalPostgres.STOCK,
            "max_wal_senders", LocalPostgres.STOCK,
            "max_prepared_transactions", "1",
            "fsync", "off");
    try (LocalPostgres server = LocalPostgres.start(dir.resolve("postgres"), stock)) {
      LocalDatabase source = server.createDatabase("doctor");
      source.execute("CREATE TABLE orders (id int PRIMARY KEY)");
      Doctor doctor = ofSource(source.url(), "postgres");
      Consumer<String> andRestart =
          sql -> {
            source.execute(sql);
            server.restart();
          };
      assertThat(doctor.cures("problem", "Source wal_level", andRestart, "replica").status())
          .isZero();

      andRestart.accept("ALTER SYSTEM SET max_wal_senders = 1");
      doctor.cures("problem", "Source max_wal_senders", andRestart);

      andRestart.accept("ALTER SYSTEM SET max_wal_senders = 2");
      String replicating =
          "?user=postgres&replication=database&assumeMinServerVersion=10&preferQueryMode=simple";
      Connection one = DriverManager.getConnection(source.url() + replicating);
      Connection two = DriverManager.getConnection(source.url() + replicating);
      try (one;
          two) {
        Doctor.Visit full =
            doctor
                .visit()
                .shows("problem", "Source free senders", "0 of the source's 2")
                .shows("ok", "Source replication grant");
        assertThat(full.commands("Source free senders"))
            .containsExactly("ALTER SYSTEM SET max_wal_senders = 4;");
      }
      Mirror.patiently().untilAsserted(() -> doctor.visit().shows("ok", "Source free senders"));

      andRestart.accept("ALTER SYSTEM SET max_replication_slots = 1");
      doctor.cures("problem", "Source free slots", andRestart, "needs 2");
      source.execute(
          "SELECT pg_create_logical_replication_slot('shop', 'pgoutput')",
          "SELECT pg_create_physical_replication_slot('standby')");
      doctor.cures("warning", "Source slot for backfills", andRestart);
      doctor.cures("warning", "Source abandoned slots", source::execute, "standby");

      source.execute("BEGIN; INSERT INTO orders VALUES (1); PREPARE TRANSACTION 'it''s'");
      doctor.cures("warning", "Source open transactions", source::execute, "it's");

      for (int segment = 0; segment < 8; segment++) {
        source.execute("SELECT pg_logical_emit_message(true, '', '')", "SELECT pg_switch_wal()");
      }
      doctor.visit().shows("warning", "Source kept log", "No agent reads");
      doctor.cures("warning", "Source max_slot_wal_keep_size", andRestart);
      andRestart.accept("ALTER SYSTEM SET max_slot_wal_keep_size = '1MB'");
      source.execute("CHECKPOINT");
      doctor.visit().shows("warning", "Source kept log", "invalidated");
    }
  }

  @Test
  @EnabledOnOs(architectures = {"amd64", "x86_64"})
  void oldestPostgres() {
    try (LocalPostgres server =
        LocalPostgres.start(LocalPostgres.OLDEST, dir.resolve("postgres"), Map.of())) {
      LocalDatabase source = server.createDatabase("doctor");
      source.execute(
          "CREATE TABLE orders (id int PRIMARY KEY)",
          "SELECT pg_create_logical_replication_slot('shop', 'test_decoding')",
          "SELECT pg_create_physical_replication_slot('standby')",
          "INSERT INTO orders SELECT generate_series(1, 2000)");
      Doctor doctor = ofSource(source.url(), "postgres");
      doctor
          .cures("warning", "Source abandoned slots", source::execute, "standby")
          .isCleanIn("Source")
          .shows("skipped", "Source max_slot_wal_keep_size", "Before PostgreSQL 13");
      Capture capture = Wiring.capture(doctor.configuration());
      assertThat(capture.logUse().lagBytes().orElseThrow()).isGreaterThan(100_000);
    }
  }

  @Test
  void mySqlThatDoesNotLogTheDatabase() {
    String check = "Source binlog settings";
    try (LocalMySql server = LocalMySql.start(dir.resolve("mysql"), Map.of("log_bin", "OFF"))) {
      LocalMySqlDatabase source = server.createDatabase("doctor");
      source.execute("CREATE TABLE orders (id int PRIMARY KEY)");
      Doctor doctor = ofMySql(source);
      doctor.visit().shows("problem", check, "log_bin=binlog");
      server.restart(Map.of("log_bin", "binlog", "binlog_ignore_db", source.name()));
      doctor.visit().shows("problem", check, "binlog-ignore-db");
      server.restart(Map.of("binlog_ignore_db", "other"));
      doctor.visit().isCleanIn("Source");
    }
  }

  @Test
  void binlogThatWasPurgedWhileTheAgentWasStopped() {
    try (LocalMySql server = LocalMySql.start(dir.resolve("mysql"))) {
      LocalMySqlDatabase source = server.createDatabase("doctor");
      source.execute("CREATE TABLE orders (id int PRIMARY KEY)");
      Doctor doctor = ofMySql(source);
      Capture capture =
          Wiring.capture(doctor.configuration())
              .to(BrokerAccess.at(LocalBroker.shared().nameServer()));
      Agent agent = capture.start();
      try (agent) {
        Mirror.patiently().until(() -> capture.logUse().lagBytes().isPresent());
        assertThat(capture.logUse().active()).isTrue();
        doctor.visit().isCleanIn("Source");
      }
      long lag = capture.logUse().lagBytes().orElseThrow();
      source.execute("CREATE TABLE big (id int PRIMARY KEY, t longtext)", "FLUSH BINARY LOGS");
      source.execute("INSERT INTO big VALUES (1, REPEAT('x', 100000))");
      assertThat(capture.logUse().lagBytes().orElseThrow() - lag).isBetween(100_000L, 110_000L);
      // The server keeps a file until it has noticed that its reader has left.
      Mirror.patiently()
          .until(
              () -> {
                source.execute(
                    "FLUSH BINARY LOGS", "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
                return !capture.logUse().retained();
              });
      doctor.visit().shows("warning", "Source kept log", "no longer holds");
    }
  }

  @Test
  void brokerSettingsAndKeys() throws Exception {
    BrokerOptions secured = BrokerOptions.defaults().withAcl("admin", "hunter2");
    try (LocalBroker broker = LocalBroker.start(dir.resolve("broker"), secured);
        BrokerAdmin admin =
            new BrokerAdmin(BrokerAccess.at(broker.nameServer()).keys("admin", "hunter2"));
        LocalDatabase target = LocalPostgres.shared().createDatabase("doctor")) {
      String yaml =
          """
          name: shop
          target: {url: '%s', user: postgres}
          rocketmq: {name-server: '%s', access-key: admin, secret-key: hunter2}
          """
              .formatted(target.url(), broker.nameServer());
      Doctor wrongKey = new Doctor(dir, yaml.replace("hunter2", "hunter3"));
      wrongKey.visit().shows("problem", "RocketMQ connection", "secret key");
      admin.topic("shop", 4, 4, 6);
      wrongKey.visit().shows("problem", "RocketMQ connection", "secret key");

      admin.api.createUser(
          admin.address, UserInfo.of("reader", "hunter2", "Normal"), TIMEOUT_MILLIS);
      admin.api.createAcl(
          admin.address,
          AclInfo.of("User:reader", List.of("Topic:shop"), List.of("Sub"), List.of(), "Allow"),
          TIMEOUT_MILLIS);
      new Doctor(dir, yaml.replace("admin", "reader"))
          .visit()
          .isCleanIn("RocketMQ")
          .shows("skipped", "RocketMQ flush mode", "not shown")
          .shows("skipped", "RocketMQ retention", "not shown");

      Doctor doctor = new Doctor(dir, yaml);
      doctor.visit().isCleanIn("RocketMQ").shows("ok", "RocketMQ flush mode");
      admin.set("flushDiskType", "ASYNC_FLUSH");
      admin.set("autoCreateSubscriptionGroup", "false");
      doctor
          .visit()
          .shows("warning", "RocketMQ flush mode", "SYNC_FLUSH")
          .shows("warning", "RocketMQ consumer group", "updateSubGroup");
    }
  }

  @Test
  void nameServerWithNoBrokerOrNoMaster() throws Exception {
    try (BareNameServer nameServer = new BareNameServer(dir)) {
      Doctor doctor =
          new Doctor(
              dir, "name: shop\nrocketmq: {name-server: '%s'}".formatted(nameServer.address));
      String check = "RocketMQ connection";
      doctor
          .visit()
          .shows("problem", check, "No broker is registered", "namesrvAddr=" + nameServer.address);

      nameServer.registerReplica("broker-b");
      doctor
          .visit()
          .shows("problem", check, "broker-b cannot be used", "It has no master")
          .shows("skipped", "RocketMQ flush mode", "broker-b");
    }
  }

  @Test
  void serversThatAcceptAndNeverAnswer() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      Doctor.Visit visit =
          new Doctor(
                  dir,
                  """
                  name: shop
                  source: {url: 'jdbc:mysql://%1$s/shop', tables: [shop.*]}
                  rocketmq: {name-server: '%1$s'}
                  target: {url: 'jdbc:postgresql://%1$s/replica'}
                  redis: {url: 'redis://%1$s'}
                  """
                      .formatted("127.0.0.1:" + silent.getLocalPort()))
              .visit();
      visit.shows("problem", "Source connection");
      assertThat(visit.output()).endsWith("4 problems, 0 warnings.\n");
    }
  }
}
