package dev.highwater.redis;

import static dev.highwater.redis.Samples.address;
import static dev.highwater.redis.Samples.assertRoundTrip;
import static dev.highwater.redis.Samples.marks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.highwater.servers.LocalRedis;
import dev.highwater.servers.RedisOptions;
import dev.highwater.spi.Dedupe.Session;
import dev.highwater.spi.SinkException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.RedisSentinelClient;

class SentinelIT {
  @TempDir Path dir;

  @Test
  void followsASentinelsFailoverAndLeavesTheClientOpen() {
    RedisOptions prompt = RedisOptions.DEFAULTS.with("repl-diskless-sync-delay", "0");
    try (LocalRedis primary = LocalRedis.start(dir.resolve("a"), prompt);
        LocalRedis replica = LocalRedis.start(dir.resolve("b"))) {
      replica.command("REPLICAOF", "127.0.0.1", Integer.toString(primary.port()));
      await().until(() -> replica.command("INFO").contains("master_link_status:up"));
      RedisOptions watching = RedisOptions.DEFAULTS.sentinelOf("main", primary);
      try (LocalRedis sentinel = LocalRedis.start(dir.resolve("c"), watching);
          RedisSentinelClient client =
              RedisSentinelClient.builder()
                  .masterName("main")
                  .sentinels(Set.of(address(sentinel)))
                  .build()) {
        try (Session session = RedisDedupe.of(client).open("shop")) {
          assertRoundTrip(session, marks(100, 1));
          await().until(() -> replica.command("DBSIZE").equals("100"));
          await()
              .until(
                  () ->
                      sentinel.command("SENTINEL", "REPLICAS", "main").contains("link-status\nok"));
          primary.kill();
          // Only now, or a primary that is slow for a second would be replaced too soon.
          sentinel.command("SENTINEL", "SET", "main", "down-after-milliseconds", "1000");
          await()
              .atMost(Duration.ofSeconds(60))
              .ignoreException(SinkException.class)
              .until(() -> session.read(marks(100, 1).keySet()).equals(marks(100, 1)));
          assertRoundTrip(session, marks(100, 2));
        }
        assertThat(client.dbSize()).isEqualTo(100);
      }
    }
  }
}
