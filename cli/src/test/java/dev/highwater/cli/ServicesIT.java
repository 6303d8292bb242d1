package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.redis.RedisDedupe;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.LocalRedis;
import java.io.StringReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.postgresql.PGConnection;

/** Handlers behind a real source, agent, broker and Redis. */
@Execution(ExecutionMode.CONCURRENT)
class ServicesIT {
  private final LocalDatabase source = LocalPostgres.shared().createDatabase("payments");
  private final LocalDatabase target = LocalPostgres.shared().createDatabase("service");
  private final Mirror mirror = new Mirror(source, target);
  private final String nameServer = LocalBroker.shared().nameServer();
  private final String redis = LocalRedis.shared().url();
  private Commands commands;
  private String file;

  @BeforeEach
  void createTable(@TempDir Path dir) {
    source.execute("CREATE TABLE payments (id bigint PRIMARY KEY, amount bigint DEFAULT 0)");
    commands = new Commands(dir);
    file = commands.file("a.yaml", mirror.yaml("public.payments", nameServer));
  }

  @AfterEach
  void close() {
    commands.close();
    source.close();
    target.close();
  }

  @Test
  void everyRowOfOneCopyReachesAHandlerGuardedByRedis() throws Exception {
    commands.start("capture", file);
    List<Long> ids = LongStream.rangeClosed(1, 1_000).boxed().toList();
    Queue<Long> handled = new ConcurrentLinkedQueue<>();
    try (Pipeline pipeline =
            Highwater.pipeline(source.name())
                .from(RocketMq.at(nameServer))
                .dedupe(RedisDedupe.at(redis))
                .handlers(
                    Handler.on("public.payments")
                        .each(change -> handled.add(change.key().get("id", Long.class))))
                .start();
        Connection connection = source.connect()) {
      awaitAny(
          source,
          "pg_replication_slots WHERE database = current_database() AND NOT temporary"
              + " AND confirmed_flush_lsn IS NOT NULL");
      String lines = ids.stream().map(id -> id + "\n").collect(Collectors.joining());
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY payments (id) FROM STDIN", new StringReader(lines));
      Mirror.patiently().until(() -> handled.size() >= ids.size());
    }
    assertThat(handled).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void aCounterIsExactThoughAgentAndServiceAreKilled() throws Exception {
    target.execute("CREATE TABLE counter AS SELECT 0::bigint AS changes, 0::bigint AS total");
    ChildJvm agent = commands.start("capture", file);
    ChildJvm service = startService();
    service.awaitOutput("The copy of public.payments has arrived");

    try (Connection connection = target.connect();
        Statement gate = connection.createStatement()) {
      gate.execute("SELECT pg_advisory_lock(" + CounterService.GATE + ")");
      // One transaction, so that an agent that dies inside it sends all of it again.
      source.execute("INSERT INTO payments SELECT n, n FROM generate_series(1, 60000) n");
      awaitAny(target, "pg_locks WHERE NOT granted AND classid = 0 AND objid = 1");
      agent.kill();
      service.kill();
    }
    assertThat(target.query("TABLE counter")).containsExactly("0|0");
    agent = commands.start("capture", file);
    service = startService();

    source.execute("UPDATE payments SET amount = 7 WHERE id <= 30000");
    awaitAny(target, "counter WHERE changes > 30000");
    service.kill();
    source.execute("DELETE FROM payments WHERE id > 50000");
    agent.kill();
    commands.start("capture", file);
    startService();

    awaitAny(target, "counter WHERE changes >= 100000");
    // Whatever the agent sends twice lies before these, which reach every queue.
    source.execute("INSERT INTO payments SELECT generate_series(-100, -1)");
    awaitAny(target, "counter WHERE changes >= 100100");
    long total = 60_000L * 60_001 / 2 + 7 * 30_000;
    assertThat(target.query("TABLE counter")).containsExactly("100100|" + total);
    mirror.awaitEqual("public.payments");
  }

  private ChildJvm startService() {
    return commands.start(
        Commands.jvm(CounterService.class, source.name(), nameServer, target.url(), redis));
  }

  private static void awaitAny(LocalDatabase database, String rows) {
    Mirror.patiently()
        .pollInterval(Duration.ofMillis(50))
        .until(() -> Mirror.count(database, rows) > 0);
  }
}
