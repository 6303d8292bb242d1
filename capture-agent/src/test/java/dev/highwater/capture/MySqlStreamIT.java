package dev.highwater.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.capture.spi.LogEntry;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.formats.Event;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlStreamIT {
  private static final String TABLE = " (id int PRIMARY KEY, v varchar(20))";

  @TempDir Path dir;
  private final LocalMySql server = LocalMySql.shared();
  private MySqlRig rig;
  private LocalMySqlDatabase db;

  @BeforeEach
  void createRig() {
    rig = new MySqlRig(dir, server);
    db = rig.db;
  }

  @AfterEach
  void closeRig() {
    rig.close();
  }

  @Test
  void givesEachChangeThePositionOfItsTransactionAlsoInAReplay() {
    db.execute("CREATE TABLE t" + TABLE, "CREATE TABLE highwater_books" + TABLE);
    rig.run();
    rig.stop();
    AgentState before = new StateFile(rig.stateDir).peek();
    db.execute(
        "/*!80020 SET binlog_transaction_compression = ON */",
        "BEGIN",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO highwater_books VALUES (1, 'not captured')",
        "UPDATE t SET id = 3 WHERE id = 1",
        "UPDATE t SET v = 'c' WHERE id = 2",
        "DELETE FROM t WHERE id = 3",
        "COMMIT",
        "FLUSH BINARY LOGS",
        "TRUNCATE t",
        "ALTER TABLE t ADD w int FIRST",
        "INSERT INTO t VALUES (7, 4, 'd')");
    List<Change<Row>> changes = rig.run().streamed();

    assertThat(changes)
        .map(OnSharedServers::summary)
        .containsExactly(
            "Insert 1 #1",
            "Insert 2 #2",
            "Delete 1 #4",
            "Insert 3 #5",
            "Update 2 #6",
            "Delete 3 #8",
            "Truncate  #1",
            "Insert 4 #1");
    assertThat(changes.stream().map(change -> change.position().commit()).distinct()).hasSize(3);
    assertThat(rig.copiesOf("t")).isOne();

    // The schema history is now ahead of this position, as it is after a kill.
    rig.stop();
    List<Change<Row>> replayed = new ArrayList<>();
    try (SourceSession session =
        MySqlRig.source(db)
            .keepingStateIn(rig.stateDir.resolve("source"))
            .connect("other", Map.of())) {
      session.prepare();
      SourceLog log = session.stream(before.epoch(), before.position());
      Rig.await()
          .until(
              () -> {
                log.poll(
                    entry -> {
                      if (entry instanceof LogEntry.Changed changed) {
                        replayed.add(changed.change());
                      }
                    });
                return replayed.size() >= changes.size();
              });
    }
    assertThat(replayed).isEqualTo(changes);
  }

  @Test
  void readsEachRowWithTheSchemaOfItsTime() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, a int, b enum('x','y'))");
    rig.run();
    rig.stop();
    db.execute(
        "INSERT INTO t VALUES (1, -1, 'x')",
        "ALTER TABLE t DROP a",
        "INSERT INTO t VALUES (2, 'x')",
        "ALTER TABLE t ADD c int unsigned AFTER id, MODIFY b enum('y','x')",
        "INSERT INTO t VALUES (3, 4294967295, 'x')");
    rig.start(rig.capture());

    assertThat(rig.assertMirrors("t").streamed())
        .map(
            change ->
                OnSharedServers.rowOf(change).schema() + Mirror.text(OnSharedServers.rowOf(change)))
        .containsExactly(
            rig.named("t(id, a, b)1|-1|x"),
            rig.named("t(id, b)2|x"),
            rig.named("t(id, c, b)3|4294967295|x"));
    assertThat(
            db.query(
                "SELECT trx_id FROM information_schema.innodb_trx JOIN information_schema.processlist ON id = trx_mysql_thread_id WHERE user = 'cdc'"))
        .as("transactions that the agent leaves open")
        .isEmpty();
  }

  @Test
  void publishesAnXaTransactionOnlyWhereItCommitsAlsoAcrossARestart() throws Exception {
    db.execute("CREATE TABLE t" + TABLE);
    rig.run();
    try (Connection kept = db.connect();
        Connection undone = db.connect()) {
      OnSharedServers.execute(
          kept,
          "/*!80020 SET binlog_transaction_compression = ON */",
          "XA START 'k'",
          "INSERT INTO t VALUES (1, 'kept')",
          "XA END 'k'",
          "XA PREPARE 'k'");
      OnSharedServers.execute(
          undone, "XA START 'u'", "INSERT INTO t VALUES (2, 'no')", "XA END 'u'", "XA PREPARE 'u'");
      db.execute(
          "XA START 'o'",
          "INSERT INTO t VALUES (3, 'one')",
          "XA END 'o'",
          "XA COMMIT 'o' ONE PHASE");
      assertThat(rig.caughtUp().streamed())
          .map(OnSharedServers::summary)
          .containsExactly("Insert 3 #1");
      rig.stop();
      OnSharedServers.execute(undone, "XA ROLLBACK 'u'");
      OnSharedServers.execute(kept, "XA COMMIT 'k'");
    }
    rig.start(rig.capture());

    assertThat(rig.assertMirrors("t").streamed())
        .map(OnSharedServers::summary)
        .containsExactly("Insert 3 #1", "Insert 1 #1");
    assertThat(rig.copiesOf("t")).isOne();
    assertThat(rig.stateDir.resolve("source/xa")).isEmptyDirectory();
  }

  @Test
  void copiesAgainExactlyTheTablesWhoseRowsChangedUnlogged() {
    List<String> healed =
        List.of("filled", "swapped", "parted", "minimal", "stated", "hidden", "back");
    String[] tables =
        Stream.concat(healed.stream(), Stream.of("calm", "undone")).toArray(String[]::new);
    for (String table : tables) {
      db.execute(
          "CREATE TABLE " + table + TABLE, "INSERT INTO " + table + " VALUES (1, 'a'), (20, 'b')");
    }
    db.execute(
        "CREATE TABLE highwater_plain (id int) ENGINE=MyISAM",
        "ALTER TABLE parted PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (10), PARTITION q VALUES LESS THAN MAXVALUE)");
    rig.run();

    db.execute(
        "ALTER TABLE filled ADD w int DEFAULT 7",
        "CREATE TABLE highwater_next LIKE swapped",
        "INSERT INTO highwater_next VALUES (5, 'new')",
        "RENAME TABLE swapped TO highwater_old, highwater_next TO swapped",
        "INSERT INTO swapped VALUES (6, 'after')",
        "ALTER TABLE parted DROP PARTITION p",
        "ALTER TABLE back DROP v",
        "ALTER TABLE back ADD v varchar(20)",
        "CREATE INDEX i ON calm (v)",
        "/*!80018 CREATE INDEX computed ON calm ((id + 1)) */",
        "CREATE TABLE IF NOT EXISTS calm" + TABLE,
        "ALTER TABLE calm ADD w int",
        "UPDATE calm SET w = 1");
    db.execute("SET binlog_row_image = MINIMAL", "UPDATE minimal SET v = 'c'");
    db.execute("SET sql_log_bin = 0", "ALTER TABLE hidden ADD w int FIRST");
    db.execute("INSERT INTO hidden VALUES (8, 9, 'c')");
    // A logged statement after the hidden one has the catalog read by the next heartbeat.
    db.execute("SET binlog_format = STATEMENT", "DELETE FROM stated WHERE id = 1");
    db.execute(
        "BEGIN",
        "INSERT INTO undone VALUES (2, 'stays')",
        "SAVEPOINT s",
        "INSERT INTO undone VALUES (3, 'goes')",
        "INSERT INTO highwater_plain VALUES (1)",
        "ROLLBACK TO s",
        "COMMIT");

    rig.assertMirrors(tables);
    // Only MariaDB logs the row that was undone, so that table is judged by its rows alone.
    assertThat(healed).allMatch(table -> rig.copiesOf(table) > 1);
    assertThat(rig.copiesOf("calm")).isOne();

    // The history has been put right, so that a restart copies nothing.
    Path history = rig.stateDir.resolve("source/schema-history.jsonl");
    Rig.await().until(() -> Files.readString(history).contains("`hidden` (\\n  `w`"));
    int copies = rig.caughtUp().signals(Event.BackfillEnd.class).size();
    rig.stop();
    db.execute("INSERT INTO hidden VALUES (9, 10, 'd')");
    rig.start(rig.capture());
    rig.assertMirrors(tables);
    assertThat(rig.topic().signals(Event.BackfillEnd.class)).hasSize(copies);
    assertThat(rig.epochs()).hasSize(1);
  }

  @Test
  void findsAChangeOfATableThatNothingInTheLogTellsOf() {
    db.execute("CREATE TABLE t" + TABLE, "INSERT INTO t VALUES (1, 'a')");
    rig.run();

    db.execute("SET sql_log_bin = 0", "ALTER TABLE t ADD w int DEFAULT 7");

    // The catalog is read less often the longer that takes.
    Rig.await().atMost(Duration.ofMinutes(3)).until(() -> rig.copiesOf("t") > 1);
    rig.assertMirrors("t");
  }

  @Test
  void copiesInChunksByAnyKeyAndAnAppendOnlyTableExactlyOnceUnderLoad() {
    db.execute(
        "CREATE TABLE n (i int PRIMARY KEY)",
        IntStream.range(0, 40)
            .mapToObj(i -> "(" + i + ")")
            .collect(joining(",", "INSERT INTO n VALUES ", "")),
        "CREATE TABLE `odd ``key` (e enum('z','a'), s varchar(9) CHARACTER SET gbk, u bigint unsigned, secret int, PRIMARY KEY (e, s, u))",
        "INSERT INTO `odd ``key` SELECT 1 + a.i % 2, CONCAT(ELT(1 + a.i % 3, 'a', 'B', '中'), a.i), 18446744073709551615 - b.i, 1 FROM n a, n b",
        "CREATE TABLE visits (v int)",
        "INSERT INTO visits SELECT 0 FROM n a, n b");
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              while (writing.get()) {
                db.execute("INSERT INTO visits VALUES (1)", "INSERT INTO visits VALUES (1)");
              }
            },
            work -> new Thread(work, "load").start());
    try {
      rig.start(
          rig.capture()
              .table(rig.named("odd `key"), TableRules.DEFAULT.excluding("secret"))
              .table(rig.named("visits"), TableRules.DEFAULT.asAppendOnly()));
      Rig.await().until(() -> rig.copiesOf("visits") > 0);
    } finally {
      writing.set(false);
      writer.join();
    }

    Mirror topic = rig.caughtUp();
    assertThat(topic.rows(rig.named("visits"))).hasSize(db.query("SELECT * FROM visits").size());
    assertThat(
            topic.backfilled().stream()
                .filter(change -> change.table().name().equals("odd `key"))
                .map(change -> Mirror.text(OnSharedServers.rowOf(change)))
                .sorted())
        .isEqualTo(db.query("SELECT e, s, u FROM `odd ``key`").stream().sorted().toList());
  }

  @Test
  void holdsTheCopyOfATableWithBytesThatAreNoCharacterUntilTheyAreCorrected() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v varchar(9) CHARACTER SET cp1250)",
        "CREATE TABLE u" + TABLE,
        "INSERT INTO t VALUES (1, 'a')");
    rig.start(rig.capture());
    Rig.await().until(() -> rig.copiesOf("u") > 0 && rig.copiesOf("t") > 0);
    try (LogLines log = new LogLines()) {
      db.execute("SET sql_mode = ''", "INSERT INTO t VALUES (2, 0x4181), (3, 0x83), (4, '?')");
      Rig.await().until(() -> obstacles().findAny().isPresent());
      assertThat(log.count("a row was logged whose column v holds bytes")).isOne();
    }
    List<String> obstacle = obstacles().findFirst().orElseThrow().lines().toList();
    assertThat(obstacle.get(0))
        .isEqualTo(
            rig.named("t")
                + " has a row whose column v holds bytes that are no character in cp1250.");
    assertThat(db.query(obstacle.get(obstacle.size() - 1).replace("*", "id")))
        .containsExactly("2", "3");

    db.execute("INSERT INTO t VALUES (5, 'flows')", "INSERT INTO u VALUES (6, 'too')");
    Rig.await().until(() -> rig.topic().streamed().size() == 3);
    db.execute("UPDATE t SET v = 'ś' WHERE id IN (2, 3)");

    assertThat(rig.assertMirrors("t", "u").changes().toString()).doesNotContain("\uFFFD");
    assertThat(rig.epochs()).hasSize(1);
  }

  private Stream<String> obstacles() {
    return rig.topic().signals(Event.Heartbeat.class).stream()
        .flatMap(beat -> beat.backfilling().stream())
        .map(Event.Copy::obstacle)
        .filter(obstacle -> !obstacle.isEmpty());
  }

  @Test
  void refusesTablesThatWouldDriftAndHoldsOneThatComesTo() {
    db.execute(
        "CREATE TABLE parent" + TABLE,
        "CREATE TABLE child (id int PRIMARY KEY, p int, CONSTRAINT up FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)",
        "CREATE TABLE plain (id int PRIMARY KEY) ENGINE=MyISAM",
        "CREATE TABLE loose (id int)",
        "CREATE TABLE exotic (id int PRIMARY KEY, /*M! v inet6, */ e enum('😀'))");
    Capture withMissing =
        rig.capture().from(MySqlRig.source(db).tables(rig.named("*"), rig.named("gone")));
    assertThatThrownBy(rig.start(withMissing)::await)
        .isInstanceOf(CaptureRefusedException.class)
        .hasMessageContainingAll(
            "`up` of " + rig.named("child") + " has ON DELETE CASCADE",
            "tables.\"" + rig.named("child") + "\".accept-cascades",
            rig.named("plain") + " is stored by MyISAM",
            rig.named("loose") + " has no primary key",
            server.isMariaDb() ? "is inet6, which cannot be read" : "",
            "The column e of " + rig.named("exotic"),
            "no table " + rig.named("gone"));

    db.execute("DROP TABLE plain, loose, exotic");
    Capture accepting =
        rig.capture().table(rig.named("child"), TableRules.DEFAULT.acceptingCascades());
    rig.start(accepting);
    rig.caughtUp();
    try (LogLines log = new LogLines();
        Agent second = accepting.stateDir(dir.resolve("second")).start()) {
      Rig.await().until(() -> log.count("Another agent captures " + db.name()) > 0);
      db.execute(
          "ALTER TABLE parent ADD c int, ADD FOREIGN KEY (c) REFERENCES child (id) ON UPDATE SET NULL");
      Rig.await()
          .until(() -> obstacles().anyMatch(obstacle -> obstacle.contains("ON UPDATE SET NULL")));
      assertThat(rig.epochs()).hasSize(1);
    }
  }
}
