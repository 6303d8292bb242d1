package dev.highwater.cli;

import static dev.highwater.cli.Commands.highwater;
import static dev.highwater.cli.Mirror.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.BrokerOptions;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command asks of the machine and the broker that it is installed beside. */
class HostTrial {
  @TempDir Path dir;

  @Test
  void usesABrokerThatDemandsKeysAndTls() throws IOException {
    BrokerOptions secured = BrokerOptions.defaults().withTls().withAcl("mirror", "hunter2-key");
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("secured");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target");
        LocalBroker broker = LocalBroker.start(dir.resolve("broker"), secured);
        Commands commands = new Commands(dir)) {
      source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
      Mirror mirror = new Mirror(source, target);
      String keys =
          "rocketmq: {topic: own-topic, group: own-group, queues: 2, instance-id: host-1,"
              + " access-key: mirror, secret-key: hunter2-key, tls-ca: %s, "
                  .formatted(dir.toRealPath().relativize(broker.certificate()));
      String yaml = mirror.yaml("public.t", broker.nameServer()).replace("rocketmq: {", keys);

      ChildJvm run = commands.start("run", commands.file("a.yaml", yaml));

      mirror.awaitEqual("public.t");
      run.awaitOutput("The copy of public.t has arrived");
      assertThat(Mirror.count(target, "highwater.checkpoints")).isEqualTo(2);
      assertThat(run.stop()).isZero();
      assertThat(run.output()).contains("own-topic").doesNotContain("hunter2");
      assertThat(dir.resolve("state/broker")).doesNotExist();
    }
  }

  /** Uses RocketMQ's client as a service would, with none of the command's set-up. */
  static final class Service {
    public static void main(String[] arguments) {
      try (RemoteAgent agent =
          Highwater.pipeline("quiet").from(RocketMq.at(arguments[0])).agent()) {
        System.out.println("Heartbeat: " + agent.heartbeat().isPresent());
      }
    }
  }

  @Test
  void neitherTheLibraryNorTheCommandWritesIntoTheHomeFolder() throws Exception {
    Path home = Files.createDirectory(dir.resolve("home"));
    String nameServer = LocalBroker.shared().nameServer();
    try (Commands commands = new Commands(dir)) {
      String file =
          commands.file(
              "a.yaml", "name: quiet\nrocketmq: {name-server: '%s'}".formatted(nameServer));
      ChildJvm command =
          commands.start(
              highwater("backfill", file, "--timeout", "1s").jvmOptions("-Duser.home=" + home));

      // The local servers bring logging settings of their own, which a service does not have.
      String classPath =
          Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
              .filter(entry -> !entry.contains("local-servers"))
              .collect(Collectors.joining(File.pathSeparator));
      Process service =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-Duser.home=" + home,
                  "-cp",
                  classPath,
                  Service.class.getName(),
                  nameServer)
              .redirectErrorStream(true)
              .start();
      try {
        patiently().until(() -> !service.isAlive());
        assertThat(service.getInputStream())
            .asString(StandardCharsets.UTF_8)
            .isEqualToIgnoringNewLines("Heartbeat: false");
      } finally {
        service.destroyForcibly();
      }
      command.awaitOutput("No agent has answered");
      command.awaitExit();
    }
    assertThat(home).isEmptyDirectory();
  }
}
