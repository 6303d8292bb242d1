package dev.highwater.cli;

import static dev.highwater.cli.Commands.highwater;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RunIT {
  private static final String PASSWORD = "hunter2: #[${x}\\%&";

  @TempDir Path dir;

  @Test
  void embedsABrokerResumesAndPrintsNoPassword() throws IOException {
    try (LocalPostgres server = LocalPostgres.start(dir.resolve("postgres"));
        Commands commands = new Commands(dir)) {
      LocalDatabase source = server.createDatabase("source");
      LocalDatabase target = server.createDatabase("target");
      Files.writeString(
          dir.resolve("postgres/data/pg_hba.conf"),
          "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
      source.execute(
          "SELECT pg_reload_conf()",
          "CREATE ROLE cdc LOGIN SUPERUSER PASSWORD '" + PASSWORD + "'",
          "CREATE ROLE writer LOGIN SUPERUSER PASSWORD 'not yet'",
          "CREATE SCHEMA inventory",
          "CREATE TABLE inventory.products (id int PRIMARY KEY, title text)",
          "CREATE TABLE inventory.notes (id int PRIMARY KEY)",
          "INSERT INTO inventory.products VALUES (1, 'one'), (2, 'two')",
          "INSERT INTO inventory.notes VALUES (1)");
      String yaml =
          """
          name: My Shop.v2
          source:
            url: %s
            user: cdc
            password: ${PASSWORD}
            tables: [inventory.*]
            slot: own_slot
            publication: own_publication
          target:
            url: %s?password=hunter2-in-url
            user: writer
            tables: [inventory.products]
            deletes: soft
          tables:
            inventory.products: {target: public.products}
          """;
      ChildJvm.Builder run =
          highwater("run", commands.file("a.yaml", yaml.formatted(source.url(), target.url())))
              .environment("PASSWORD", PASSWORD);

      ChildJvm first = commands.start(run);
      first.awaitOutput("password authentication failed");
      target.execute("ALTER ROLE writer PASSWORD 'hunter2-in-url'");
      awaitProducts(target, "1|one|f", "2|two|f");
      assertThat(first.stop()).isZero();

      source.execute(
          "DELETE FROM inventory.products WHERE id = 1",
          "INSERT INTO inventory.products VALUES (3, 'three')");
      ChildJvm second = commands.start(run);
      awaitProducts(target, "1|one|t", "2|two|f", "3|three|f");
      assertThat(second.stop()).isZero();

      assertThat(first.output() + second.output()).doesNotContain("hunter2");
      assertThat(second.output().lines())
          .allMatch(line -> line.matches("\\d{4}-\\d\\d-\\d\\d \\S+ (INFO|WARN) .*"));
      assertThat(target.query("SELECT to_regclass('inventory.notes')")).containsExactly("null");
      assertThat(
              source.query("SELECT slot_name, pubname FROM pg_replication_slots, pg_publication"))
          .containsExactlyInAnyOrder(
              "own_slot|own_publication", "own_slot|own_publication_inserts");
      assertThat(dir.resolve("state/broker")).isNotEmptyDirectory();
    }
  }

  @Test
  void aTableWithNoKeyStopsBothSidesByName() {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("keyless");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        Commands commands = new Commands(dir)) {
      source.execute("CREATE TABLE besuche_größe (at timestamptz)");
      String yaml = new Mirror(source, target).yaml("public.*", LocalBroker.shared().nameServer());

      ChildJvm run =
          commands.start(
              highwater("run", commands.file("a.yaml", yaml)).environment("LC_ALL", "C"));

      assertThat(run.awaitExit()).isEqualTo(1);
      assertThat(run.output())
          .containsOnlyOnce("public.besuche_größe has no primary key")
          .doesNotContain("\tat ");
      assertThat(source.query("SELECT pubname FROM pg_publication")).isEmpty();
    }
  }

  private static void awaitProducts(LocalDatabase target, String... rows) {
    String query = "SELECT id, title, _hw_deleted FROM public.products ORDER BY id";
    Mirror.patiently().untilAsserted(() -> assertThat(target.query(query)).containsExactly(rows));
  }
}
