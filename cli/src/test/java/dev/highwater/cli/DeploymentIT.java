package dev.highwater.cli;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.Ports;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What examples/deployment takes for granted of the command. .ci/deployment checks the rest. */
class DeploymentIT {
  private static final Path DEPLOYMENT = Path.of("../examples/deployment");

  @Test
  void eachContainerHasTheVariablesThatItsCommandReads() throws IOException {
    read("compose/highwater.yaml", "compose/compose.yaml", Need.SOURCE, Need.TARGET);
    read(
        "kubernetes/highwater.yaml",
        "kubernetes/tools.yaml",
        Need.SOURCE,
        Need.ROCKETMQ,
        Need.TARGET);
    Configuration capture =
        read("kubernetes/highwater.yaml", "kubernetes/capture.yaml", Need.SOURCE, Need.ROCKETMQ);
    Configuration sink =
        read("kubernetes/highwater.yaml", "kubernetes/sink.yaml", Need.ROCKETMQ, Need.TARGET);

    assertThat(text("kubernetes/capture.yaml"))
        .contains("{name: state, mountPath: " + capture.stateDir().getParent() + "}");
    assertThat(sink.broker().orElseThrow().instanceId()).contains("POD_NAME");
  }

  @Test
  void aScrapeHasEveryMetricThatTheAlertsAndTheDashboardName(@TempDir Path dir) throws IOException {
    String queries = text("prometheus/alerts.yaml") + text("grafana/dashboard.json");
    Set<String> metrics = found("\\b(highwater_\\w+)", queries);
    Set<String> probes =
        found("path: (/\\w+)", text("kubernetes/capture.yaml") + text("kubernetes/sink.yaml"));
    assertThat(metrics).hasSizeGreaterThan(10);
    assertThat(probes).hasSize(2);

    int port = Ports.free();
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("deployed");
        LocalDatabase target = LocalPostgres.shared().createDatabase("deployed");
        Commands commands = new Commands(dir)) {
      source.execute(text("compose/shop.sql"));
      Mirror mirror = new Mirror(source, target);
      String yaml = mirror.yaml("public.orders", LocalBroker.shared().nameServer());
      commands.start("run", commands.file("shop.yaml", yaml + "http: {port: " + port + "}\n"));
      mirror.awaitEqual("public.orders");

      Mirror.patiently()
          .untilAsserted(
              () -> {
                String scrape = get(port, "/metrics");
                assertThat(found("(?m)^(\\w+)\\{[^}]*\\bpipeline=", scrape)).containsAll(metrics);
                assertThat(scrape).containsPattern("(?m)^highwater_backlog\\{[^}]*\\bqueue=");
                // A quantile cannot exceed the highest bucket, and an alert asks for over 30 s.
                assertThat(found("highwater_latency_seconds_bucket\\{.*le=\"([0-9.]+)\"", scrape))
                    .anyMatch(bound -> Double.parseDouble(bound) > 30);
                for (String probe : probes) {
                  get(port, probe);
                }
              });
    }
  }

  /** Gives each variable that the manifest sets its own name as its value. */
  private static Configuration read(String file, String manifest, Need... needs)
      throws IOException {
    Map<String, String> environment =
        found("(?m)^ +(?:- name: )?([A-Z_]+)(?::|$)", text(manifest)).stream()
            .collect(Collectors.toMap(Function.identity(), Function.identity()));
    return Configuration.read(DEPLOYMENT.resolve(file), environment, Set.of(needs));
  }

  private static String get(int port, String path) throws IOException, InterruptedException {
    HttpResponse<String> response = new Scrapes(port).get(path);
    assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
    return response.body();
  }

  private static Set<String> found(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(toSet());
  }

  private static String text(String file) throws IOException {
    return Files.readString(DEPLOYMENT.resolve(file));
  }
}
