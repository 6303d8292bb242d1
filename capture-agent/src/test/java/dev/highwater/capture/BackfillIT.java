package dev.highwater.capture;

import static dev.highwater.capture.Rig.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.formats.Event;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BackfillIT extends OnSharedServers {
  private static boolean holdsBackfilled(List<Queues.Outgoing> batch) {
    return Rig.decode(batch.get(0)) instanceof Event.Changed changed
        && changed.change() instanceof Change.Backfilled;
  }

  /** Runs {@code action} once, when the first chunk has been read and the second has not. */
  private void startAndAfterFirstChunk(Runnable action) {
    AtomicBoolean done = new AtomicBoolean();
    rig.start(
        (broker, queue, batch) -> {
          if (holdsBackfilled(batch) && !done.getAndSet(true)) {
            action.run();
          }
          broker.send(queue, batch);
        });
    await().until(rig::isCopied);
  }

  /** Crashes once the state holds a cursor, by holding the first chunk back until a save is due. */
  private TableCopy crashInsideTheBackfill() {
    Agent agent =
        rig.start(
            (broker, queue, batch) -> {
              if (holdsBackfilled(batch)) {
                if (!rig.state().tables().get(0).cursor().isEmpty()) {
                  throw new Rig.Crash();
                }
                await().pollDelay(Duration.ofMillis(300)).until(() -> true);
              }
              broker.send(queue, batch);
            });
    assertThatThrownBy(agent::await).hasCauseInstanceOf(Rig.Crash.class);
    return rig.state().tables().get(0);
  }

  @Test
  @Since(10)
  void anUpdateWrittenBeforeTheSnapshotAndCommittedAfterItWins() throws Exception {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "INSERT INTO t VALUES (1, 'old')",
        "CREATE TABLE other (id int PRIMARY KEY)");
    rig.run("public.other");
    rig.stop();
    String waitsFor =
        "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'transactionid' AND transactionid IN (SELECT backend_xid FROM pg_stat_activity WHERE datname = current_database() AND query = '%s')";
    long writtenAt;
    // A snapshot waits for two generations of open transactions, and the third may outlive it.
    try (Connection first = db.connect();
        Connection second = db.connect();
        Connection late = db.connect()) {
      execute(first, "BEGIN", "INSERT INTO other VALUES (1)");
      rig.start(rig.capture());
      await().until(() -> !db.query(waitsFor.formatted("INSERT INTO other VALUES (1)")).isEmpty());
      execute(second, "BEGIN", "INSERT INTO other VALUES (2)");
      execute(first, "COMMIT");
      await().until(() -> !db.query(waitsFor.formatted("INSERT INTO other VALUES (2)")).isEmpty());
      execute(late, "BEGIN", "UPDATE t SET v = 'new'");
      writtenAt = Long.parseLong(db.query("SELECT pg_current_wal_insert_lsn() - '0/0'").get(0));
      execute(second, "COMMIT");
      await().until(rig::isCopied);
      execute(late, "COMMIT");
    }
    Change<Row> copied = rig.assertMirrors("public.t", "public.other").backfilled().get(0);
    assertThat(Mirror.text(rowOf(copied))).isEqualTo("1|old");
    assertThat(copied.position().commit()).isGreaterThan(writtenAt);
  }

  @Test
  void goesOnFromItsLastChunkInTheKeysOwnOrder() {
    db.execute(
        "CREATE EXTENSION citext",
        "CREATE TABLE t (name citext, n int, PRIMARY KEY (n, name))",
        "INSERT INTO t SELECT CASE i % 2 WHEN 0 THEN 'a' ELSE 'A' END || i, i % 3 FROM generate_series(1, 3000) i");
    TableCopy interrupted = crashInsideTheBackfill();
    db.execute("DELETE FROM t WHERE name LIKE '%7'", "INSERT INTO t VALUES ('0', 0), ('z', 9)");
    rig.run();
    Mirror mirror = rig.assertMirrors("public.t");
    assertThat(mirror.signals(Event.BackfillBegin.class))
        .singleElement()
        .matches(begin -> begin.id() == interrupted.backfill());
    assertThat(mirror.signals(Event.BackfillEnd.class))
        .singleElement()
        .matches(end -> end.firstSnapshot().commit() == interrupted.firstSnapshot());
    assertThat(mirror.backfilled()).map(Change::key).doesNotHaveDuplicates();
    assertThat(mirror.backfilled().stream().map(Change::position).distinct()).hasSize(2);
  }

  @Test
  void startsAgainIfTheKeyWasRewrittenBetweenSnapshots() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT generate_series(1, 3000)");
    crashInsideTheBackfill();
    db.execute("ALTER TABLE t ALTER id TYPE text");
    rig.run();
    assertThat(rig.assertMirrors("public.t").signals(Event.BackfillBegin.class))
        .map(Event.BackfillBegin::id)
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void startsAgainIfTheTableWasRewrittenAfterTheSnapshot() {
    db.execute(
        "CREATE TABLE a (id int PRIMARY KEY)", "INSERT INTO a SELECT generate_series(1, 2000)",
        "CREATE TABLE b (id int PRIMARY KEY, n int)",
            "INSERT INTO b SELECT i, i FROM generate_series(1, 10) i");
    startAndAfterFirstChunk(() -> db.execute("ALTER TABLE b ALTER n TYPE bigint USING n * 2"));
    Mirror mirror = rig.assertMirrors("public.a", "public.b");
    List<Event.BackfillBegin> begins = mirror.signals(Event.BackfillBegin.class);
    // The reader and a heartbeat each find the rewrite. A late heartbeat starts one more copy.
    assertThat(begins.stream().map(begin -> begin.schema().name().name()).collect(joining()))
        .isIn("abb", "abbb");
    assertThat(mirror.signals(Event.BackfillEnd.class))
        .map(Event.BackfillEnd::id)
        .hasSizeGreaterThan(1)
        .containsOnlyOnce(begins.get(0).id())
        .doesNotContain(begins.get(1).id());
  }

  @Test
  @Since(13)
  void readsWideRowsAndCollatedKeysBesideWrites() {
    db.execute(
        "CREATE TYPE mood AS ENUM ('sad', 'happy'); CREATE DOMAIN feeling AS mood",
        "CREATE TABLE t (f feeling, id varchar(9) COLLATE \"und-x-icu\", v text, PRIMARY KEY (f, id))",
        "INSERT INTO t SELECT (enum_range(NULL::mood))[1 + i % 2], chr(65 + i % 3 * 32 % 64) || i, 'x' FROM generate_series(1, 600) i",
        "UPDATE t SET v = repeat('y', 1000000) WHERE id LIKE '%7' AND f::text = 'happy' AND length(id) = 4 AND substr(id, 2, 1) < '4'");
    startAndAfterFirstChunk(
        () ->
            db.execute(
                "UPDATE t SET f = 'sad' WHERE id LIKE '%3'", "DELETE FROM t WHERE id LIKE '%4'"));
    assertThat(rig.assertMirrors("public.t").backfilled()).hasSize(600);
  }

  @Test
  void manyTablesShareASnapshotAndReferencedOnesComeFirst() {
    db.execute(
        "CREATE TABLE z (id int PRIMARY KEY); CREATE TABLE a (id int PRIMARY KEY REFERENCES z)",
        "CREATE SCHEMA highwater; CREATE TABLE highwater.notes (n int)",
        IntStream.range(0, 198)
            .mapToObj(i -> "CREATE TABLE t" + i + " (id int PRIMARY KEY)")
            .collect(joining(";")));
    rig.run();
    List<Event.BackfillEnd> ends = rig.stored().signals(Event.BackfillEnd.class);
    assertThat(ends).hasSize(200).map(end -> end.table().name()).startsWith("z", "a");
    assertThat(ends.stream().map(Event.BackfillEnd::firstSnapshot).distinct()).hasSize(1);
    assertThat(
            db.query(
                "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()"))
        .containsExactly("1");
  }

  @Test
  @Since(10)
  void thePublicationFollowsTheListAndATableThatComesBackIsCopiedAgain() {
    db.execute(
        "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE heir () INHERITS (a); INSERT INTO heir VALUES (9)",
        "CREATE TABLE b (id int PRIMARY KEY); INSERT INTO b VALUES (1), (2)");
    rig.run("public.a", "public.b");
    rig.run("public.a");
    assertThat(db.query("SELECT tablename FROM pg_publication_tables")).containsExactly("a");
    db.execute("UPDATE heir SET id = 8", "DELETE FROM b WHERE id = 1");
    rig.run("public.a", "public.b");
    db.execute("INSERT INTO b VALUES (3)");
    Mirror mirror = rig.assertMirrors("public.b");
    assertThat(mirror.rows("public.a")).isEmpty();
    assertThat(mirror.signals(Event.BackfillBegin.class))
        .map(begin -> begin.schema().name().name())
        .containsExactly("a", "b", "b");
    assertThat(mirror.signals(Event.EpochStart.class)).hasSize(1);
  }
}
