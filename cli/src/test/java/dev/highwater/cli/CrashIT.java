package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashIT {
  private static final int ROWS = 200_000;

  @Test
  void endsEqualAfterEveryPartWasKilledUnderLoad(@TempDir Path dir) {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("crash");
        LocalPostgres targetServer = LocalPostgres.start(dir.resolve("target"));
        LocalBroker broker = LocalBroker.start(dir.resolve("broker"));
        Commands commands = new Commands(dir)) {
      LocalDatabase target = targetServer.createDatabase("replica");
      Mirror mirror = new Mirror(source, target);
      String yaml = mirror.yaml("public.accounts", broker.nameServer());
      String file = commands.file("a.yaml", yaml);
      // At this rate the copy outlasts the test's patience, so the first kills come in its middle.
      String slow =
          commands.file("slow.yaml", yaml.replace("tables:", "backfill-rate: 2000, tables:"));

      ChildJvm sink = commands.start("sink", file);
      ChildJvm agent;
      try (Load load = new Load(source, ROWS)) {
        agent = commands.start("capture", slow);
        Mirror.patiently()
            .pollInterval(Duration.ofMillis(50))
            .until(() -> Mirror.count(target, "accounts WHERE round = 0 AND id > 0") > 0);
        agent.kill();
        sink.kill();
        assertThat(Mirror.count(target, "accounts")).as("the first copy").isLessThan(ROWS);

        load.awaitMore();
        agent = commands.start("capture", file);
        sink = commands.start("sink", file);
        load.awaitFlowInto(target);

        broker.kill();
        load.awaitMore();
        broker.restart();
        load.awaitFlowInto(target);

        targetServer.kill();
        load.awaitMore();
        targetServer.restart();
        load.awaitFlowInto(target);

        // The sink logs no sweep whose commit was stored just as the target died.
        Mirror.patiently()
            .until(() -> Mirror.count(target, "highwater.notes WHERE name ~ '^mirror swept '") > 0);
        agent.kill();
        load.awaitMore();
        agent = commands.start("capture", file);
        load.awaitFlowInto(target);

        sink.kill();
        sink = commands.start("sink", file);
        load.awaitFlowInto(target);
      }

      mirror.awaitEqual("public.accounts");
      assertThat(agent.stop()).isZero();
      assertThat(sink.stop()).isZero();
    }
  }
}
