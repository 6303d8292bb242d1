package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.LocalRedis;
import dev.highwater.servers.Ports;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test breaks a Redis in one way. */
class DoctorRedisIT {
  @TempDir Path dir;
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("doctor");
  private LocalRedis redis;

  @BeforeEach
  void start() {
    redis = LocalRedis.start(dir.resolve("redis"));
  }

  @AfterEach
  void stop() {
    redis.close();
    target.close();
  }

  private Doctor doctor(String login) {
    return new Doctor(
        dir,
        """
        name: shop
        target: {url: '%s', user: postgres}
        redis: {url: 'redis://%s127.0.0.1:%s'}
        """
            .formatted(target.url(), login, redis.port()));
  }

  private void run(String command) {
    redis.command(command.split(" ", -1));
  }

  @Test
  void loginAndPermissions() {
    run("ACL SETUSER sink on >hunter2 ~highwater:* +hgetall +select +ping");
    Doctor.Visit wrong = doctor("sink:hunter3@").visit();
    assertThat(wrong.shows("problem", "Redis connection", "refused the login").output())
        .doesNotContain("hunter");
    String fix =
        doctor("sink:hunter2@").visit().shows("problem", "Redis writes").of("Redis writes");
    run("ACL SETUSER sink " + fix.replaceFirst("(?s).*Allow the user (.*)\\.\n", "$1"));
    doctor("sink:hunter2@").visit().isCleanIn("Redis").shows("skipped", "Redis eviction");
  }

  @Test
  void replica() {
    run("REPLICAOF 127.0.0.1 " + Ports.free());
    doctor("").visit().shows("problem", "Redis writes", "read-only replica");
  }

  @Test
  void memoryThatIsFull() {
    run("CONFIG SET maxmemory 1");
    doctor("")
        .visit()
        .shows("problem", "Redis writes", "out of memory")
        .shows("warning", "Redis eviction", "refuses new marks");
  }

  @Test
  void eviction() {
    run("CONFIG SET maxmemory-policy allkeys-lru");
    doctor("").visit().isCleanIn("Redis");
    run("CONFIG SET maxmemory 100mb");
    doctor("").cures("warning", "Redis eviction", this::run, "allkeys-lru");
    assertThat(redis.command("DBSIZE")).isEqualTo("0");
  }
}
