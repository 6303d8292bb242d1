package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.TableName;
import dev.highwater.capture.Agent;
import dev.highwater.cli.config.Need;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitIT {
  @TempDir Path dir;

  @Test
  void listsEveryNameSoThatTheFileRuns() throws Exception {
    List<String> names =
        List.of(
            "orders",
            "It's: #1",
            "v1.2",
            "a\"b\\",
            "${HOME}",
            "$${x",
            "two\nlines",
            "[é, 😀] ",
            "x*");
    try (Plant plant = new Plant(dir)) {
      for (String name : names) {
        plant.source.execute(
            "CREATE TABLE " + inSql(name) + " (id int PRIMARY KEY)",
            "INSERT INTO " + inSql(name) + " VALUES (1)");
      }
      plant.source.execute(
          "CREATE TABLE \"no\n    - key\" (id int)",
          "CREATE TABLE \"n*\" (id int PRIMARY KEY)",
          "CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY)",
          "CREATE VIEW recent AS SELECT * FROM orders");

      Init init =
          Init.with(
              plant.source.url().replace("jdbc:postgresql://", "postgres://postgres:hunter2@"),
              plant.target.url(),
              "--target-user=postgres",
              "--rocketmq=" + LocalBroker.shared().nameServer());

      Map<String, String> environment = Map.of("SOURCE_PASSWORD", "hunter2");
      assertThat(init.status()).as(init.err()).isZero();
      assertThat(init.out())
          .contains("append-only: true", "# - \"public.no", "SET LOGGED", "# - public.scratch")
          .doesNotContain("hunter2");
      assertThat(init.tables(dir, environment))
          .containsExactlyInAnyOrderElementsOf(
              names.stream().map(name -> new TableName("public", name).toString()).toList());
      Wiring wiring = Wiring.of(init.read(dir, environment, Need.values()));
      try (Agent agent = wiring.startAgent();
          Pipeline pipeline = wiring.pipeline().start()) {
        Plant.catchUp(pipeline);
      }
      for (String name : names) {
        assertThat(plant.target.query("SELECT id FROM " + inSql(name))).containsExactly("1");
      }
    }
  }

  @Test
  void logsInToMySqlWithThePasswordOfTheUrl() throws Exception {
    try (LocalMySqlDatabase source = LocalMySql.shared().createDatabase("init")) {
      String name = source.name();
      source.execute(
          "CREATE TABLE visits (at int)",
          "CREATE USER " + name + "@'127.0.0.1' IDENTIFIED BY 'p@ss+w/rd%'",
          "GRANT SELECT ON " + name + ".* TO " + name + "@'127.0.0.1'");
      String url =
          source.url().replace("jdbc:mysql://", "mysql://" + name + ":p@ss+w%2Frd%@")
              + "?allowPublicKeyRetrieval=true";

      Init keyless = Init.with(url);
      source.execute("CREATE TABLE orders (id int PRIMARY KEY)");
      Init init = Init.with("--source", url);

      assertThat(keyless.status()).isEqualTo(1);
      assertThat(keyless.err()).contains("No table could be listed");
      assertThat(init.out()).contains("# - " + name + ".visits").doesNotContain("p@ss");
      assertThat(init.tables(dir, Map.of("SOURCE_PASSWORD", ""))).containsExactly(name + ".orders");
      assertThat(Init.with(url.replace("p@ss", "wrong"))).isEqualTo(new Init(1, "", ""));
    }
  }

  private static String inSql(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
