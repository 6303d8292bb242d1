package dev.highwater.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class RedisIT {
  @TempDir Path dir;

  @Test
  void comesBackEmptyOnTheSamePort() {
    try (LocalRedis redis = LocalRedis.start(dir, RedisOptions.DEFAULTS.password("a \"b\""))) {
      assertThat(redis.url()).isEqualTo("redis://:a%20%22b%22@127.0.0.1:" + redis.port());
      redis.command("SET", "k", "é\r\n");
      assertThat(redis.command("GET", "k")).isEqualTo("é\r\n");
      redis.kill();
      assertThatThrownBy(redis::flush).hasMessageContaining("does not answer");
      redis.restart();
      assertThat(redis.command("DBSIZE")).isEqualTo("0");
    }
  }

  @Test
  void saysWhyItDidNotStart() {
    assertThatThrownBy(() -> LocalRedis.start(dir, RedisOptions.DEFAULTS.with("no-such", "1")))
        .hasMessageContainingAll("Redis did not start", "no-such");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aClusterListensOnLoopbackOnly() throws Exception {
    try (LocalRedisCluster cluster = LocalRedisCluster.start(dir)) {
      assertThat(cluster.nodes()).hasSize(3);
      for (LocalRedis node : cluster.nodes()) {
        String pid = node.command("INFO").replaceAll("(?s).*\nprocess_id:(\\d+).*", "$1");
        assertThat(Listeners.of(Long.parseLong(pid)))
            .containsExactlyInAnyOrder(
                "127.0.0.1:" + node.port(), "127.0.0.1:" + (node.port() + 10_000));
        assertThat(Ports.reserve(node.port() + 10_000, 1)).as("the bus is unreserved").isFalse();
      }
    }
  }

  @Test
  void endsWithAJvmThatRunsNoExitHook() throws Exception {
    Process parent =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Parent.class.getName(),
                dir.toString())
            .start();
    assertThat(parent.waitFor()).isZero();
    int port = Integer.parseInt(Files.readString(dir.resolve("port")));
    await().until(() -> Ports.isFree(port));
  }

  static final class Parent {
    private Parent() {}

    public static void main(String[] arguments) throws Exception {
      Path dir = Path.of(arguments[0]);
      Files.writeString(dir.resolve("port"), Integer.toString(LocalRedis.start(dir).port()));
      Runtime.getRuntime().halt(0);
    }
  }
}
