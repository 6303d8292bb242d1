package dev.highwater.cli;

import static dev.highwater.cli.Mirror.patiently;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Target;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** An operator's commands on the targets that are not PostgreSQL. */
class OtherTargetsTrial {
  @TempDir Path dir;
  private UnaryOperator<Configuration> amendment = UnaryOperator.identity();
  private Path file;

  @Test
  void mySql() throws IOException {
    try (LocalMySqlDatabase target = LocalMySql.shared().createDatabase("target")) {
      parksDiscardsAndRepairs("{url: '%s', user: %s}".formatted(target.url(), target.user()));
    }
  }

  @Test
  void bigQuery() throws Exception {
    // It is among sink-bigquery's tests, which only -Ptrials puts on the class path.
    Class<?> type = Class.forName("dev.highwater.bigquery.local.LocalBigQuery");
    Object server = type.getMethod("shared").invoke(null);
    BigQuery jobs = (BigQuery) type.getMethod("rest").invoke(server);
    BigQueryWriteClient appends = (BigQueryWriteClient) type.getMethod("appends").invoke(server);
    amendment =
        read ->
            new Configuration(
                read.name(),
                read.source(),
                read.broker(),
                read.target().map(target -> withClients(target, jobs, appends)),
                read.redis(),
                read.http(),
                read.producer(),
                read.stateDir());

    parksDiscardsAndRepairs("{url: 'bigquery://local/operated', refresh-every: 1s}");
  }

  private static Target withClients(Target target, BigQuery jobs, BigQueryWriteClient appends) {
    return new Target(
        target.database(),
        target.bigQuery().map(sink -> sink.clients(jobs, appends)),
        target.tables(),
        target.renames(),
        target.softDeletes(),
        target.strictSchema(),
        target.asksForBackfills(),
        target.zeroDatesAsNull(),
        target.nulReplacement(),
        target.maxParked());
  }

  private void parksDiscardsAndRepairs(String target) throws IOException {
    try (Plant plant = new Plant(dir)) {
      plant.source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, day date, total numeric(9, 2), note text)",
          "INSERT INTO t VALUES (1, '2024-02-29', 1.50, 'é'), (2, NULL, NULL, ''), (3, NULL, 0, NULL)");
      String yaml =
          new Mirror(plant.source, plant.target)
              .yaml("public.t", LocalBroker.shared().nameServer());
      file =
          Files.writeString(
              dir.resolve("a.yaml"), yaml.replaceFirst("(?s)target:.*", "target: " + target));
      plant.start(plant.capture());
      plant.start(
          Wiring.of(amendment.apply(Configuration.read(file, Map.of(), Set.of(Need.TARGET))))
              .pipeline());

      run("wait", "--timeout=60s").shows(0, "Caught up.");
      patiently().untilAsserted(() -> run("status").shows(0, "Nothing is stuck."));
      run("verify").shows(0, "public.t: 3 rows, equal");

      // Neither target holds this day.
      plant.source.execute("UPDATE t SET day = 'infinity' WHERE id = 1");
      patiently().untilAsserted(() -> run("status").shows(1, "lacks 1 parked change."));
      run("parked list").shows(0, "an update of public.t (id=1)", "infinity", "1 parked change.");
      run("parked retry").shows(1, "0 landed, 1 still parked.");
      run("verify").shows(1, "public.t: 3 rows, 1 parked");
      run("parked discard", "--all").shows(0, "Discarded 1 change.");
      run("wait", "--timeout=60s").shows(0, "Caught up, but for 1 discarded change.");
      run("verify").shows(1, "different (id=1): day");

      plant.stopAgent();
      plant.source.execute(
          "UPDATE t SET day = NULL WHERE id = 1; UPDATE t SET id = 4 WHERE id = 2");
      run("verify", "--repair", "--timeout=1s")
          .shows(0, "1 missing, 1 extra, 1 different, 3 repaired");
      run("verify").shows(0, "public.t: 3 rows, equal");
      run("status", "--json", "--timeout=60s")
          .shows(1, "Stuck at the agent", "\"parked\":0,\"discarded\":0");
    }
  }

  private Answer run(String command, String... options) {
    CommandLine commands = Main.commandLine(new StopSignal());
    amend(commands.getCommandSpec());
    return Answer.from(
        commands,
        Stream.of(command.split(" ", -1), new String[] {file.toString()}, options)
            .flatMap(Stream::of)
            .toArray(String[]::new));
  }

  private void amend(CommandSpec spec) {
    if (spec.userObject() instanceof ConfigurationFile argument) {
      argument.amendment = amendment;
    }
    spec.mixins().values().forEach(this::amend);
    spec.subcommands().values().forEach(command -> amend(command.getCommandSpec()));
  }
}
