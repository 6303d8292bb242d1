package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlCrashIT {
  private static final int ROWS = 100_000;

  private final AtomicInteger round = new AtomicInteger();
  private final Queue<String> interjected = new ConcurrentLinkedQueue<>();
  private volatile boolean writing = true;

  @Test
  void endsEqualAfterAgentAndSinkWereKilledUnderLoadAndDdl(@TempDir Path dir) {
    try (LocalMySqlDatabase source = LocalMySql.shared().createDatabase("crash");
        LocalDatabase target = LocalPostgres.shared().createDatabase("replica");
        Commands commands = new Commands(dir)) {
      String table = source.name() + ".accounts";
      source.execute(
          "CREATE USER IF NOT EXISTS reader IDENTIFIED BY 'secret'",
          "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader",
          "CREATE TABLE d (n int)",
          "INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
          "CREATE TABLE accounts (id bigint PRIMARY KEY, balance decimal(12,2), round int)",
          "INSERT INTO accounts SELECT 1 + a.n + 10 * (b.n + 10 * (c.n + 10 * (e.n + 10 * f.n))), a.n, 0 FROM d a, d b, d c, d e, d f");
      String yaml =
          """
          name: %s
          source: {url: '%s', user: reader, password: secret, tables: [%s], backfill-rate: 25000}
          rocketmq: {name-server: '%s'}
          target: {url: '%s', user: postgres}
          """
              .formatted(
                  source.name(),
                  source.url(),
                  table,
                  LocalBroker.shared().nameServer(),
                  target.url());
      String file = commands.file("a.yaml", yaml);
      // So slow that the first copy outlasts the wait for its first row.
      String slow = commands.file("slow.yaml", yaml.replace("rate: 25000", "rate: 1000"));
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(() -> trade(source), work -> new Thread(work, "load").start());
      ChildJvm sink = commands.start("sink", file);
      ChildJvm agent = commands.start("capture", slow);
      try {
        Mirror.patiently()
            .pollInterval(Duration.ofMillis(50))
            .until(() -> Mirror.count(target, table + " WHERE round = 0 AND id > 0") > 0);
        agent.kill();
        sink.kill();
        assertThat(Mirror.count(target, table)).as("the first copy").isLessThan(ROWS);
        interject("ALTER TABLE accounts ADD note varchar(9) AFTER id");
        agent = commands.start("capture", file);
        sink = commands.start("sink", file);
        sink.awaitOutput("The copy of " + table + " has arrived");

        interject(
            "ALTER TABLE accounts ADD flags tinyint unsigned FIRST",
            "UPDATE accounts SET flags = 200, note = 'é' WHERE id < 20000",
            "FLUSH BINARY LOGS");
        agent.kill();
        agent = commands.start("capture", file);
        String later = table + " WHERE id = 1 AND round > " + (round.get() + 1);
        Mirror.patiently().until(() -> Mirror.count(target, later) == 1);
      } finally {
        writing = false;
        load.join();
      }

      String query = "SELECT id, balance, round, note, flags FROM " + table + " ORDER BY id";
      List<String> expected = source.query(query);
      Mirror.patiently().until(() -> target.query(query).equals(expected));
      assertThat(target.query("SELECT cause FROM highwater.parked")).isEmpty();
      assertThat(agent.output()).doesNotContain("Starting epoch", "debezium", "secret");
      assertThat(agent.stop()).isZero();
      assertThat(sink.stop()).isZero();
    }
  }

  private void interject(String... statements) {
    interjected.addAll(List.of(statements));
    Mirror.patiently().pollInterval(Duration.ofMillis(10)).until(interjected::isEmpty);
  }

  /** Updates, deletes, changes a key and inserts, in one transaction after another. */
  private void trade(LocalMySqlDatabase source) {
    Random random = new Random(1);
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (writing) {
        // On this connection, these cannot deadlock with the load.
        while (!interjected.isEmpty()) {
          statement.execute(interjected.element());
          connection.commit();
          interjected.remove();
        }
        int turn = round.incrementAndGet();
        int pick = 2 + random.nextInt(ROWS - 3);
        statement.execute(
            "UPDATE accounts SET balance = balance + 0.01, round = %s WHERE id IN (1, %s)"
                .formatted(turn, pick));
        statement.execute("DELETE FROM accounts WHERE id = " + (pick + 1));
        statement.execute("UPDATE accounts SET id = -" + turn + " WHERE id = " + (pick + 2));
        statement.execute(
            "INSERT INTO accounts (id, balance, round) VALUES (%s, 0, %s)"
                .formatted(ROWS + turn, turn));
        connection.commit();
        statement.execute("DO SLEEP(0.005)");
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
