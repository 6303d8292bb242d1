package dev.highwater.redis;

import static dev.highwater.redis.Samples.address;
import static dev.highwater.redis.Samples.assertFails;
import static dev.highwater.redis.Samples.assertRoundTrip;
import static dev.highwater.redis.Samples.marks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.highwater.servers.LocalRedis;
import dev.highwater.servers.LocalRedisCluster;
import dev.highwater.spi.Dedupe.Session;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkException.Kind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.params.MigrateParams;

class ClusterIT {
  @TempDir Path dir;

  @Test
  void followsASlotAcrossACluster() {
    try (LocalRedisCluster cluster = LocalRedisCluster.start(dir);
        RedisClusterClient client = RedisClusterClient.create(address(cluster.nodes().get(0)));
        Session session = RedisDedupe.of(client).open("shop")) {
      assertRoundTrip(session, marks(1_000, 1));
      session.write(Map.of(), Map.of("a", "1"));
      assertThat(session.notes()).containsOnlyKeys("a");
      assertThat(cluster.nodes()).noneMatch(node -> node.command("DBSIZE").equals("0"));

      LocalRedis from = cluster.nodes().get(0);
      LocalRedis to = cluster.nodes().get(1);
      String slot = from.command("CLUSTER", "KEYSLOT", "{3}");
      to.command("CLUSTER", "SETSLOT", slot, "IMPORTING", from.command("CLUSTER", "MYID"));
      from.command("CLUSTER", "SETSLOT", slot, "MIGRATING", to.command("CLUSTER", "MYID"));
      migrate(from, to, slot, 20);
      assertThat(session.read(marks(1_000, 1).keySet())).isEqualTo(marks(1_000, 1));
      assertRoundTrip(session, marks(1_200, 2));

      migrate(from, to, slot, 1_000);
      for (LocalRedis node : List.of(to, from, cluster.nodes().get(2))) {
        node.command("CLUSTER", "SETSLOT", slot, "NODE", to.command("CLUSTER", "MYID"));
      }
      assertRoundTrip(session, marks(1_200, 3));

      // Nothing is redirected any more, and each bucket takes one command.
      cluster.nodes().forEach(node -> node.command("CONFIG", "RESETSTAT"));
      session.write(marks(1_200, 4), Map.of());
      assertThat(from.command("INFO", "errorstats")).doesNotContain("MOVED");
      assertThat(cluster.nodes().stream().mapToInt(ClusterIT::scriptCalls).sum()).isEqualTo(16);

      try (Session oneNode = RedisDedupe.at(cluster.nodes().get(2).url()).open("shop")) {
        assertFails(oneNode, Kind.BLOCKING, cluster.nodes().get(2).port(), "RedisDedupe.of");
      }

      failsWhileDownAndRecovers(to);
    }
  }

  /** By default the client would try for up to ten seconds before it reports the failure. */
  private static void failsWhileDownAndRecovers(LocalRedis node) {
    try (RedisClusterClient client =
            RedisClusterClient.builder()
                .nodes(Set.of(address(node)))
                .maxTotalRetriesDuration(Duration.ofMillis(300))
                .build();
        Session session = RedisDedupe.of(client).open("shop")) {
      assertRoundTrip(session, marks(100, 5));
      node.kill();
      assertThatThrownBy(() -> session.write(marks(100, 6), Map.of()))
          .isInstanceOfSatisfying(
              SinkException.class, e -> assertThat(e.kind()).isEqualTo(Kind.PASSING));
      node.restart();
      await()
          .ignoreException(SinkException.class)
          .untilAsserted(() -> assertRoundTrip(session, marks(100, 7)));
    }
  }

  private static int scriptCalls(LocalRedis node) {
    String statistics = node.command("INFO", "commandstats");
    return Integer.parseInt(statistics.replaceAll("(?s).*cmdstat_eval:calls=(\\d+).*", "$1"));
  }

  private static void migrate(LocalRedis from, LocalRedis to, String slot, int count) {
    try (Jedis source = new Jedis(address(from))) {
      byte[][] keys =
          source.clusterGetKeysInSlotBinary(Integer.parseInt(slot), count).toArray(byte[][]::new);
      assertThat(keys).isNotEmpty();
      source.migrate("127.0.0.1", to.port(), 0, 10_000, new MigrateParams(), keys);
    }
  }
}
