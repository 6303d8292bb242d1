package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.highwater.formats.Event;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class TableRulesIT extends OnSharedServers {
  private void assertStops(Capture capture, String... texts) {
    assertThatThrownBy(rig.start(capture)::await)
        .isInstanceOf(CaptureRefusedException.class)
        .hasMessageContainingAll(texts);
  }

  @Test
  @Since(10)
  void rulesThatDoNotFitAreRefusedBeforeAnythingIsPublished() {
    db.execute(
        "CREATE TABLE users (id int PRIMARY KEY, pw text, team int); CREATE TABLE blind (code text); CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (id int PRIMARY KEY)");
    assertStops(
        rig.capture()
            .table("public.user", TableRules.DEFAULT.excluding("pw"))
            .table("public.users", TableRules.DEFAULT.excluding("PW"))
            .table("public.blind", TableRules.DEFAULT.withKey("code"))
            .table("public.a", TableRules.DEFAULT.routedBy("n"))
            .table("public.b", TableRules.DEFAULT.excluding("id")),
        "has no table public.user.",
        "public.users has no column PW",
        "does not cover its key [code]",
        "Name only key columns",
        "id is in the key of public.b");
    assertThat(db.query("SELECT 1 FROM pg_publication")).isEmpty();
  }

  @Test
  void aChosenKeyThatIsNotUniqueOrIsNullStopsTheCopy() {
    db.execute(
        "CREATE TABLE t (code text); ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES ('a'), ('b'), ('a')");
    Capture capture = rig.capture().table("public.t", TableRules.DEFAULT.withKey("code"));
    assertStops(capture, "Two rows of public.t have the key (code=a)");
    db.execute("UPDATE t SET code = NULL WHERE code = 'a'");
    assertStops(capture, "has NULL in its key");
  }

  @Test
  @Since(10)
  void anExcludedColumnNeedsNoGrantAndDoesNotLeakUnderAnotherName() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, pw text); INSERT INTO t VALUES (1, 'hunter2')",
        "CREATE ROLE " + rig.name() + " LOGIN REPLICATION; GRANT SELECT (id) ON t TO " + rig.name(),
        "CREATE PUBLICATION " + rig.name() + " FOR TABLE t");
    rig.run(
        rig.capture()
            .from(rig.source().user(rig.name()))
            .table("public.t", TableRules.DEFAULT.excluding("pw")));
    db.execute(
        "ALTER TABLE t RENAME pw TO secret",
        "INSERT INTO t VALUES (2, 'hunter2')",
        "ALTER TABLE t RENAME secret TO pw");
    Mirror mirror = rig.caughtUp();
    assertThat(mirror.rows("public.t")).map(Mirror::text).containsExactlyInAnyOrder("1", "2");
    assertThat(mirror.changes().toString()).doesNotContain("hunter2");
  }

  /** Stops in the copy of a table, at a rate that would take 25 seconds for it, and runs again. */
  private void restartInTheCopyOf(String table, Capture capture) {
    LongSupplier rows =
        () ->
            rig.state().tables().stream()
                .filter(copy -> copy.table().name().equals(table))
                .mapToLong(TableCopy::rows)
                .sum();
    rig.start(capture.backfillRate(20));
    await().until(() -> rows.getAsLong() > 0);
    rig.stop();
    assertThat(rows.getAsLong()).isBetween(5L, 250L);
    rig.run(capture);
  }

  @Test
  void aLimitedCopyComesInSmallChunksAndOnlyAKeyedOneGoesOnAfterARestart() {
    db.execute(
        "CREATE TABLE keyed (id int); ALTER TABLE keyed REPLICA IDENTITY FULL; INSERT INTO keyed SELECT generate_series(1, 500)");
    Capture capture = rig.capture().table("public.keyed", TableRules.DEFAULT.withKey("id"));
    restartInTheCopyOf("keyed", capture);
    rig.stop();
    db.execute("CREATE TABLE visits AS SELECT 1 AS n FROM generate_series(1, 500)");
    restartInTheCopyOf("visits", capture.table("public.visits", TableRules.DEFAULT.asAppendOnly()));
    Mirror mirror = rig.assertMirrors("public.keyed");
    assertThat(mirror.backfilled())
        .filteredOn(row -> row.table().name().equals("keyed"))
        .hasSize(500);
    assertThat(mirror.signals(Event.BackfillBegin.class))
        .map(begin -> begin.schema().name().name())
        .containsOnlyOnce("keyed")
        .endsWith("visits", "visits");
    assertThat(mirror.rows("public.visits")).hasSize(500);
  }

  @Test
  void anAppendOnlyTableLetsTheApplicationEditItAndSaysSo() {
    db.execute("CREATE TABLE visits AS SELECT 1 AS n");
    rig.run(rig.capture().table("public.visits", TableRules.DEFAULT.asAppendOnly()));
    try (LogLines log = new LogLines()) {
      db.execute("UPDATE visits SET n = 2; DELETE FROM visits");
      await().until(() -> log.count("public.visits is set to be append-only, but") == 1);
    }
  }

  @Test
  void anotherRouteStartsAnEpoch() {
    db.execute("CREATE TABLE t (a int, b int, PRIMARY KEY (a, b))");
    rig.run();
    long epoch = rig.state().epoch();
    rig.run(rig.capture().table("public.t", TableRules.DEFAULT.routedBy("a")));
    assertThat(rig.state().epoch()).isGreaterThan(epoch);
  }

  @Test
  @Since(10)
  void dropLeavesWhatAPersonMade() {
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY); CREATE PUBLICATION dba FOR TABLE t",
        "SELECT pg_create_logical_replication_slot('dba_' || current_database(), 'pgoutput')");
    for (String slot : List.of("dba_", "own_")) {
      Capture capture = rig.capture().from(rig.source().publication("dba").slot(slot + rig.name()));
      rig.run(capture);
      rig.stop();
      rig.awaitIdleSlot();
      assertThat(capture.drop())
          .hasSize(2)
          .last()
          .asString()
          .startsWith("Left the publication dba");
    }
    assertThat(
            db.query(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
        .containsExactly("dba_" + rig.name());
  }

  @Test
  void anAgentStopsOnceAnotherSourceWritesItsTopic() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Agent first = rig.start(rig.capture());
    await().until(rig::isCopied);
    try (Agent second =
        rig.capture()
            .from(rig.source().slot("second_" + rig.name()).publication("second"))
            .stateDir(dir.resolve("second"))
            .start()) {
      assertThatThrownBy(first::await)
          .hasMessageContaining("Another agent has started to write the topic");
    }
  }
}
