package dev.highwater.cli;

import static dev.highwater.cli.Mirror.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.jdbc.JdbcSink;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.Ports;
import dev.highwater.test.MemoryFeed;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsIT {
  private static final String[] FIXED_NAMES =
      """
      changes_applied_total changes_stale_total changes_deduplicated_total changes_refused_total
      changes_parked
      batch_seconds_bucket latency_seconds_bucket backlog breaker_open blocked tables_incomplete
      holes_total slot_lag_bytes slot_retained_bytes changes_captured_total agent_publishing"""
          .split("\\s+", -1);

  @TempDir Path dir;

  @Test
  void statusMetricsAndParkedChangesAgreeWithAndWithoutASink() throws Exception {
    Scrapes http = new Scrapes(Ports.free());
    try (Plant plant = new Plant(dir);
        Commands commands = new Commands(dir)) {
      plant.source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int, note text)", "INSERT INTO t VALUES (0, 0)");
      String yaml =
          new Mirror(plant.source, plant.target)
              .yaml("public.t", LocalBroker.shared().nameServer());
      String file = commands.file("a.yaml", yaml + "http: {port: " + http.port() + "}");

      Answer.toStatus(file).shows(1, "Stuck at the agent, which has not written");
      assertThat(dir.resolve("state")).doesNotExist();
      assertThat(
              plant.source.query(
                  "SELECT 1 FROM pg_replication_slots WHERE database = current_database()"))
          .isEmpty();

      Configuration configuration = Configuration.read(Path.of(file), Map.of(), Set.of(Need.HTTP));
      try (Endpoints endpoints = Endpoints.open(configuration);
          Pipeline pipeline = endpoints.start(plant.mirrorTo(plant.target))) {
        endpoints.watch(plant.start(plant.capture()));
        assertThat(http.status("/readyz")).isEqualTo(503);
        assertThat(http.status("/livez")).isEqualTo(200);
        assertThatThrownBy(() -> Endpoints.open(configuration)).hasMessageContaining("http.port");
        endpoints.started();
        Plant.catchUp(pipeline);
        Answer.toStatus(file).shows(0, "Nothing is stuck.", "1 running", "/3  ok");
        for (String side : List.of("source: .*\n", "(?s)target:.*")) {
          Answer.toStatus(commands.file("b.yaml", yaml.replaceAll(side, "")))
              .shows(0, "not checked: the file has no");
        }

        assertThat(http.sum("highwater_agent_publishing")).isOne();

        plant.target.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (n < 10)");
        plant.source.execute(
            "INSERT INTO t VALUES (1, 1, ''), (2, 20, ''), (3, 30, ''), (4, 400, E'\\033[2J\\u009b')");
        // Several threads count these, in no fixed order.
        patiently()
            .untilAsserted(
                () -> {
                  assertThat(http.sum("highwater_changes_parked")).isEqualTo(3);
                  assertThat(http.sum("highwater_changes_applied_total")).isEqualTo(2);
                  assertThat(http.sum("highwater_changes_refused_total")).isEqualTo(3);
                  assertThat(http.sum("highwater_changes_captured_total")).isEqualTo(5);
                  assertThat(http.sum("highwater_latency_seconds_count")).isPositive();
                });
        for (String name : FIXED_NAMES) {
          patiently().alias(name).until(() -> http.sum("highwater_" + name) >= 0);
        }
        assertThat(http.status("/readyz")).isEqualTo(200);
        assertThat(http.status("/metrics/more")).isEqualTo(404);
        Answer.toStatus(file, "--json").shows(1, "\"parked\":3", "\"level\":\"warning\"");
      }

      plant.source.execute("INSERT INTO t SELECT n, 0 FROM generate_series(100, 1099) n");
      patiently()
          .untilAsserted(
              () ->
                  assertThat(Answer.to("status", file).shows(1, "Stuck at the sink").output())
                      .containsPattern("backlog 1,\\d{3} messages"));
      plant.stopAgent();
      patiently()
          .untilAsserted(
              () ->
                  Answer.to("status", file)
                      .shows(1, ": Stuck at the agent", "Also: Stuck at the sink"));

      handleParked(
          plant.target, commands.file("c.yaml", yaml.replaceAll("(source|rocketmq): .*\n", "")));
    }
  }

  @Test
  void statusAnswersWhileEveryServerHangs() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Commands commands = new Commands(dir)) {
      String yaml =
          """
          name: silent
          source: {url: 'jdbc:postgresql://HERE/a', tables: [public.t]}
          rocketmq: {name-server: 'HERE'}
          target: {url: 'jdbc:postgresql://HERE/b'}
          """;
      String file =
          commands.file("a.yaml", yaml.replace("HERE", "127.0.0.1:" + silent.getLocalPort()));
      Answer.to("status", file, "--timeout", "1s")
          .shows(
              1,
              "The source gave no answer",
              "RocketMQ gave no answer",
              "The target gave no answer");
    }
  }

  @Test
  void aServiceReleasesAHandlersLineAndRestartsOnOneRegistry() {
    MeterRegistry registry = new SimpleMeterRegistry();
    MemoryFeed feed = new MemoryFeed(1, 10);
    Handler picky =
        Handler.on("public.items")
            .parkFailures()
            .each(
                change -> {
                  if (change.position().commit() == 1) {
                    throw new IllegalArgumentException("not this one");
                  }
                });
    try (LocalDatabase target = LocalPostgres.shared().createDatabase("service")) {
      Highwater service =
          Highwater.pipeline("service")
              .from(feed)
              .to(JdbcSink.at(target.url()).user(target.user()))
              .handlers(picky)
              .meters(registry);
      try (Pipeline first = service.start()) {
        feed.publish(RedisFixture.item(1, 1));
        feed.publish(RedisFixture.item(1, 2));
        patiently().until(() -> first.parked().count() == 2);
        List<ParkedChanges.Entry> gone = new ArrayList<>();
        first
            .parked()
            .discard(entry -> entry.change().orElseThrow().position().commit() == 1, gone::add);
        assertThat(gone)
            .singleElement()
            .extracting(ParkedChanges.Entry::cause)
            .asString()
            .contains("not this one");
        first.parked().retry(entry -> true);
        assertThat(first.parked().count()).isZero();
      }
      try (Pipeline second = service.start()) {
        IntStream.rangeClosed(3, 5).forEach(version -> feed.publish(RedisFixture.item(1, version)));
        patiently().until(() -> second.status().handled() == 3);
        assertThat(registry.get("highwater.changes.handled").functionCounter().count())
            .isEqualTo(3);
        assertThat(registry.get("highwater.state").tag("state", "running").gauge().value()).isOne();
      }
    }
  }

  /** With no sink, no agent, and no broker in the file. */
  private static void handleParked(LocalDatabase target, String file) {
    String listed =
        Answer.to("parked", "list", file)
            .shows(0, "an insert of public.t (id=2)", "small", "\"n\":400", "3 parked changes.")
            .output();
    assertThat(listed).doesNotContain("\033", "\u009b");
    String third =
        listed
            .lines()
            .filter(line -> line.endsWith("(id=3)"))
            .findFirst()
            .orElseThrow()
            .split(" ", 2)[0];

    Answer.to("parked", "discard", file).shows(2, "--all");
    Answer.to("parked", "discard", file, third, "--all").shows(2, "do not combine");
    Answer.to("parked", "discard", file, third, "slip").shows(2, "the id slip");
    Answer.to("parked", "discard", file, "--table", "public.other")
        .shows(0, "Nothing is parked for");
    Answer.to("parked", "retry", file).shows(1, "0 landed, 3 still parked.");

    target.execute("ALTER TABLE t DROP CONSTRAINT small, ADD CONSTRAINT larger CHECK (n < 100)");
    Answer.to("parked", "retry", file, third).shows(0, "1 landed, 0 still parked.");
    assertThat(target.query("SELECT id FROM t ORDER BY id")).containsExactly("0", "1", "3");
    Answer.to("parked", "retry", file, "--table", "public.t")
        .shows(1, "larger", "1 landed, 1 still parked.");
    Answer.to("parked", "discard", file, "--all")
        .shows(
            0,
            "The target now lacks an insert of public.t (id=4).",
            "add a source section to the file, and run: highwater verify");
    Answer.to("parked", "list", file).shows(0, "Nothing is parked.");
    assertThat(target.query("SELECT id FROM t ORDER BY id")).containsExactly("0", "1", "2", "3");
    Answer.toStatus(file).shows(0, "0 parked changes, 1 discarded change");
  }
}
