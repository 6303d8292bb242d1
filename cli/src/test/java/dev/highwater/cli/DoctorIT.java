package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.TableName;
import dev.highwater.capture.Capture;
import dev.highwater.capture.LogUse;
import dev.highwater.capture.SourceTable;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalRedis;
import dev.highwater.servers.Ports;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command as a whole: on a healthy pipeline, and when no server answers. */
class DoctorIT {
  @TempDir Path dir;

  @Test
  void isCleanAndMakesNothingBeforeTheFirstStartAndWhileRunning() throws Exception {
    try (Plant plant = new Plant(dir);
        LocalRedis redis = LocalRedis.start(dir.resolve("redis"))) {
      String name = plant.source.name();
      plant.source.execute(
          "CREATE TYPE mood AS ENUM ('ok')",
          "CREATE TABLE orders (id int PRIMARY KEY, m mood, n numeric(9,2), v varchar(9), a int[])",
          "INSERT INTO orders VALUES (1)");
      String yaml =
          new Mirror(plant.source, plant.target)
              .yaml("public.*", LocalBroker.shared().nameServer());
      Doctor doctor = new Doctor(dir, yaml + "redis: {url: '" + redis.url() + "'}");

      for (int visit = 0; visit < 2; visit++) {
        assertHealthy(doctor.visit(), name).shows("ok", "RocketMQ topic " + name, "creates it");
      }
      assertThat(plant.source.query("SELECT 1 FROM pg_publication")).isEmpty();
      assertThat(plant.target.query("SELECT 1 FROM pg_class WHERE oid > 16383")).isEmpty();
      assertThat(plant.target.query("SELECT 1 FROM pg_namespace WHERE oid > 16383")).isEmpty();
      assertThat(redis.command("DBSIZE")).isEqualTo("0");
      assertThat(plant.capture().logUse().retained()).isFalse();
      assertThat(plant.capture().logUse().trouble()).isEmpty();
      assertThat(dir.resolve("state")).doesNotExist();

      plant.start(plant.capture());
      Plant.catchUp(plant.start(plant.mirrorTo(plant.target)));
      assertHealthy(doctor.visit(), name).shows("ok", "RocketMQ queues of " + name, ": 4");
      assertThat(plant.capture().logUse().active()).isTrue();
      new Doctor(dir, yaml.replaceFirst("source: .*\n", ""))
          .visit()
          .isCleanIn("RocketMQ", "Target")
          .shows("skipped", "Target columns and types");

      plant.stopAgent();
      plant.source.execute("INSERT INTO orders SELECT generate_series(2, 2000)");
      Mirror.patiently().until(() -> !plant.capture().logUse().active());
      LogUse stopped = plant.capture().logUse();
      assertThat(stopped.lagBytes().orElseThrow())
          .isBetween(100_000L, stopped.retainedBytes().orElseThrow());

      plant.source.execute("SELECT pg_drop_replication_slot('" + name + "')");
      doctor.visit().shows("warning", "Source kept log", name + " is gone");
      assertThat(plant.capture().logUse().lagBytes()).isEqualTo(OptionalLong.empty());
    }
  }

  private static Doctor.Visit assertHealthy(Doctor.Visit visit, String slot) {
    assertThat(visit.status()).as(visit.output()).isZero();
    assertThat(visit.of("Source abandoned slots")).doesNotContain(slot);
    // These two speak of the whole server, which other tests use too.
    List<String> serverWide = List.of("Source abandoned slots", "Source max_slot_wal_keep_size");
    visit.checks().keySet().removeAll(serverWide);
    return visit.isCleanIn("Source", "RocketMQ", "Target", "Redis");
  }

  @Test
  void goesOnAfterEachLegFailsAndShowsNoSecret() {
    Doctor.Visit visit =
        new Doctor(
                dir,
                """
                name: shop
                source: {url: 'jdbc:postgresql://%1$s/shop?password=hunter2', tables: [public.*]}
                rocketmq: {name-server: '%1$s', access-key: a, secret-key: hunter2}
                target: {url: 'jdbc:mysql://%1$s/replica', password: hunter2}
                redis: {url: 'redis://:hunter2@%1$s'}
                """
                    .formatted("127.0.0.1:" + Ports.free()))
            .visit();
    for (String leg : List.of("Source", "RocketMQ", "Target", "Redis")) {
      visit.shows("problem", leg + " connection", "Check");
    }
    assertThat(visit.output()).endsWith("4 problems, 0 warnings.\n").doesNotContain("hunter2");
  }

  @Test
  void aFileWithNothingToCheckIsWrongUsage() {
    Doctor.Visit visit = new Doctor(dir, "name: shop").visit();
    assertThat(visit.status()).isEqualTo(2);
    assertThat(visit.output()).contains("source: This is missing");
  }

  @Test
  void listsTablesThatCannotBeCapturedToo() {
    try (Plant plant = new Plant(dir)) {
      plant.source.execute("CREATE TABLE a (id int PRIMARY KEY)", "CREATE TABLE b (n int)");
      assertThat(Capture.named("any").from(plant.postgres()).tables())
          .containsExactly(
              new SourceTable(TableName.parse("public.a"), true, true),
              new SourceTable(TableName.parse("public.b"), false, true));
      PostgresSource absent = PostgresSource.at(plant.source.url() + "_not").user("postgres");
      assertThatThrownBy(Capture.named("any").from(absent)::tables)
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("does not exist");
    }
  }
}
