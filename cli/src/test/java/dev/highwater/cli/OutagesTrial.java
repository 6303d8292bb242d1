package dev.highwater.cli;

import static dev.highwater.cli.Commands.highwater;
import static dev.highwater.cli.Mirror.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.Ports;
import java.nio.file.Path;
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
      commands.start(highwater("capture", file).environment("PORT", "" + agent.port()));
      commands.start(highwater("sink", file).environment("PORT", "" + sink.port()));
      mirror.awaitEqual("public.t");
      insert(source, 100);
      patiently().until(() -> sink.sum("highwater_changes_applied_total") == 101);
      patiently().until(() -> agent.sum("highwater_changes_captured_total") == 101);
      patiently().until(() -> sink.status("/readyz") == 200 && agent.status("/readyz") == 200);
      patiently()
          .until(() -> sink.sum("highwater_backlog") + agent.sum("highwater_slot_lag_bytes") >= 0);
      System.out.println(sink.get("/metrics").body() + agent.get("/metrics").body());

      to.kill();
      insert(source, 500);
      patiently().until(() -> sink.sum("highwater_backlog") >= 500);
      patiently().until(() -> sink.sum("highwater_breaker_open") == 1);
      assertThat(sink.status("/readyz")).isEqualTo(503);
      assertThat(sink.status("/livez")).isEqualTo(200);
      to.restart();
      patiently().until(() -> sink.sum("highwater_changes_applied_total") == 601);

      broker.kill();
      patiently().until(() -> agent.status("/readyz") == 503 && sink.status("/readyz") == 503);
      double lag = agent.sum("highwater_slot_lag_bytes");
      double retained = agent.sum("highwater_slot_retained_bytes");
      insert(source, 10_000);
      patiently().until(() -> agent.sum("highwater_slot_lag_bytes") > lag + 500_000);
      assertThat(agent.sum("highwater_slot_retained_bytes")).isGreaterThan(retained + 500_000);
      assertThat(agent.status("/livez")).isEqualTo(200);
      assertThat(sink.status("/livez")).isEqualTo(200);
      broker.kill();
    }
  }

  private static void insert(LocalDatabase source, int rows) {
    source.execute("INSERT INTO t SELECT FROM generate_series(1, " + rows + ")");
  }
}
