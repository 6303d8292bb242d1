package dev.highwater.cli;

import static dev.highwater.cli.Commands.highwater;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.Ports;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedTopicTrial {
  @Test
  void twoSinksShareOneTargetAndAnotherTargetGetsEverything(@TempDir Path dir) {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("shared");
        LocalDatabase first = LocalPostgres.shared().createDatabase("first");
        LocalDatabase second = LocalPostgres.shared().createDatabase("second");
        Commands commands = new Commands(dir)) {
      int port = Ports.freeRange(EmbeddedBroker.PORT_COUNT);
      String nameServer = "127.0.0.1:" + port;
      // The target notes which process inserted each row.
      first.execute(
          "CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint, round int,"
              + " writer text DEFAULT current_setting('application_name'))");
      String file =
          commands.file(
              "first.yaml",
              new Mirror(source, first)
                  .yaml("public.accounts", nameServer)
                  .replace(first.url(), first.url() + "?ApplicationName=${WRITER}"));
      String otherFile =
          commands.file("second.yaml", new Mirror(source, second).yaml("public.*", nameServer));

      List<ChildJvm> parts;
      ChildJvm one = commands.start(highwater("sink", file).environment("WRITER", "one"));
      ChildJvm broker;
      try (Load load = new Load(source, 2_000)) {
        ChildJvm two = commands.start(highwater("sink", file).environment("WRITER", "two"));
        one.awaitOutput(nameServer);
        two.awaitOutput(nameServer);
        ChildJvm agent = commands.start("capture", file);
        agent.awaitOutput(nameServer);
        broker = commands.start("broker", "--port", "" + port, "--dir", dir + "/broker");

        String latestWriters =
            "SELECT DISTINCT writer FROM (TABLE accounts ORDER BY id DESC LIMIT 100) a ORDER BY 1";
        Mirror.patiently()
            .untilAsserted(
                () -> assertThat(first.query(latestWriters)).containsExactly("one", "two"));

        parts = List.of(two, commands.start("sink", otherFile), agent);
        assertThat(one.stop()).isZero();
        load.awaitFlowInto(first);
      }

      new Mirror(source, first).awaitEqual("public.accounts");
      new Mirror(source, second).awaitEqual("public.accounts");

      ChildJvm rival = commands.start("broker", "--port", "" + port, "--dir", dir + "/other");
      assertThat(rival.awaitExit()).isEqualTo(1);
      assertThat(rival.output()).contains("Port " + port).hasLineCount(1);
      for (ChildJvm part : parts) {
        assertThat(part.stop()).isZero();
        assertThat(part.output()).doesNotContain("Hikari", "\tat ");
      }
      assertThat(broker.stop()).isZero();
    }
  }
}
