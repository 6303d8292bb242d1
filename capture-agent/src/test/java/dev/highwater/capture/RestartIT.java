package dev.highwater.capture;

import static dev.highwater.capture.Rig.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Position;
import dev.highwater.capture.spi.Outage;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.spi.Sequence;
import java.io.StringReader;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class RestartIT extends OnSharedServers {
  @BeforeEach
  void createTable() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (-1), (-2)");
  }

  private static boolean holdsChange(List<Queues.Outgoing> batch) {
    return Rig.decode(batch.get(0)) instanceof Event.Changed;
  }

  private void crashAfterTheFirstChange() {
    AtomicBoolean dead = new AtomicBoolean();
    Agent agent =
        rig.start(
            (broker, queue, batch) -> {
              if (holdsChange(batch)) {
                // The sends to the other queues are under way too.
                if (!dead.getAndSet(true)) {
                  broker.send(queue, batch.subList(0, 1));
                }
                throw new Rig.Crash();
              }
              broker.send(queue, batch);
            });
    assertThatThrownBy(agent::await).hasCauseInstanceOf(Rig.Crash.class);
  }

  /** Makes a change that the log will not bring, and expects one more epoch to heal it. */
  private void assertHealsInANewEpoch(int epochs) {
    db.execute("DELETE FROM t WHERE id = (SELECT min(id) FROM t)");
    rig.run();
    Mirror mirror = rig.assertMirrors("public.t");
    assertThat(mirror.signals(Event.EpochStart.class))
        .map(Event.EpochStart::epoch)
        .hasSize(epochs)
        .doesNotHaveDuplicates()
        .isSorted();
    assertThat(mirror.signals(Event.BackfillEnd.class))
        .last()
        .matches(end -> end.firstSnapshot().epoch() == rig.state().epoch());
  }

  @Test
  void aCopiedThousandAllArriveThoughTheAgentDiesAfterTheFirst() throws Exception {
    rig.run();
    rig.stop();
    try (Connection connection = db.connect()) {
      String lines = IntStream.range(0, 1000).mapToObj(i -> i + "\n").collect(joining());
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY t FROM STDIN", new StringReader(lines));
    }
    crashAfterTheFirstChange();
    rig.run();
    Mirror mirror = rig.assertMirrors("public.t");
    assertThat(mirror.changes()).hasSize(2 + 1001);
    assertThat(mirror.streamed())
        .hasSize(1000)
        .allMatch(change -> change.position().ordinal() == Long.parseLong(change.key().text()) + 1);
    assertThat(mirror.signals(Event.EpochStart.class)).hasSize(1);
  }

  @Test
  void aReplayKeepsItsPositionsWhenTheListOfTablesHasChanged() {
    db.execute("CREATE TABLE u (id int PRIMARY KEY)");
    rig.run();
    rig.stop();
    db.execute(
        "INSERT INTO t VALUES (1); UPDATE t SET id = 2 WHERE id = 1; INSERT INTO u VALUES (1)");
    crashAfterTheFirstChange();
    rig.run("public.u");
    assertThat(rig.caughtUp().streamed())
        .filteredOn(change -> change.table().name().equals("u"))
        .map(OnSharedServers::summary)
        .containsExactly("Insert 1 #4");
  }

  @Test
  void eachRunChainsFromTheLastStoredMessage() {
    rig.run();
    rig.stop();
    AgentState before = rig.state();
    rig.run();
    long run = rig.state().run();
    assertThat(run).isGreaterThan(before.run());
    await().until(() -> rig.state().queues().stream().allMatch(end -> end.last().run() == run));
    List<TopicTail.Received> messages = rig.stored().messages();
    for (int i = 0; i < Rig.QUEUES; i++) {
      int queue = i;
      List<Link> links =
          messages.stream()
              .filter(message -> message.queue() == queue)
              .map(TopicTail.Received::link)
              .toList();
      assertThat(links.get(0).previous()).isEqualTo(Sequence.NONE);
      for (int next = 1; next < links.size(); next++) {
        assertThat(links.get(next).previous()).isEqualTo(links.get(next - 1).sequence());
      }
      assertThat(links)
          .contains(new Link(new Sequence(run, 1), before.queues().get(queue).last(), Rig.QUEUES));
    }
  }

  @Test
  void nothingIsConfirmedOrClaimedWhileTheBrokerRefusesIt() {
    rig.run();
    AtomicBoolean refusing = new AtomicBoolean(true);
    Set<Long> runs = ConcurrentHashMap.newKeySet();
    rig.start(
        (broker, queue, batch) -> {
          if (refusing.get() && holdsChange(batch)) {
            runs.add(rig.state().run());
            throw new Outage("The broker is busy.");
          }
          broker.send(queue, batch);
        });
    db.execute(
        "INSERT INTO t VALUES (1)",
        "CREATE MATERIALIZED VIEW noise AS SELECT generate_series(1, 1000)");
    await().until(() -> runs.size() > 1);
    long confirmed = rig.confirmed();
    List<Event.Heartbeat> heartbeats = rig.topic().signals(Event.Heartbeat.class);
    refusing.set(false);
    Position insert = rig.caughtUp().streamed().get(0).position();
    assertThat(confirmed).isLessThanOrEqualTo(insert.commit());
    assertThat(heartbeats).isNotEmpty().allMatch(beat -> insert.isAfter(beat.position()));
  }

  @Test
  void aLostSlotStartsAnEpochThatNoCrashForgets() {
    rig.run();
    rig.stop();
    rig.awaitIdleSlot();
    db.execute("SELECT pg_drop_replication_slot(current_database())");
    Agent agent =
        rig.start(
            (broker, queue, batch) -> {
              throw new Rig.Crash();
            });
    assertThatThrownBy(agent::await).hasCauseInstanceOf(Rig.Crash.class);
    assertHealsInANewEpoch(2);
  }

  @Test
  void staleStateAndLostStateEachStartAnEpoch() throws Exception {
    rig.run();
    rig.stop();
    byte[] stale = Files.readAllBytes(rig.stateFile());
    db.execute("INSERT INTO t VALUES (1)");
    rig.run();
    rig.caughtUp();
    rig.stop();
    Files.write(rig.stateFile(), stale);
    assertHealsInANewEpoch(2);
    rig.stop();
    Files.delete(rig.stateFile());
    assertHealsInANewEpoch(3);
  }

  @Test
  @Since(10)
  void aSlotWithChangesFromBeforeItsPublicationIsReplaced() {
    db.execute(
        "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')",
        "INSERT INTO t VALUES (1)");
    rig.run();
    assertThat(rig.assertMirrors("public.t").backfilled()).hasSize(3);
  }

  @Test
  @Since(11)
  void changesThatThePublicationHidForAWhileAreHealed() {
    rig.run();
    rig.stop();
    String alter = "ALTER PUBLICATION " + rig.name() + " SET (publish = '%s')";
    db.execute(
        alter.formatted("insert"),
        "DELETE FROM t WHERE id = -1",
        alter.formatted("insert, update, delete, truncate"));
    rig.run();
    assertThat(rig.assertMirrors("public.t").rows("public.t")).hasSize(1);
  }

  @Test
  void anotherTopicGetsEverythingAndOneThatExistsIsNotResized() {
    rig.run(rig.capture().topic(rig.name() + "-first"));
    try (Queues other = new RocketMqQueues(rig.broker, rig.name(), 3)) {
      other.create();
    }
    try (Queues again = new RocketMqQueues(rig.broker, rig.name(), 1)) {
      assertThat(again.create()).hasSize(3);
    }
    rig.run();
    rig.assertMirrors("public.t");
    assertThat(rig.tail.read()).allMatch(message -> message.link().queues() == 3);
    assertThat(rig.tail.queues()).hasSize(3);
  }

  @Test
  void aSecondAgentWaitsForTheFolderOrTheSlotAndThenTakesOver() {
    rig.run();
    long epoch = rig.state().epoch();
    try (LogLines log = new LogLines();
        Agent sameFolder = rig.capture().start()) {
      try (Agent otherFolder = rig.capture().stateDir(dir.resolve("other")).start()) {
        await()
            .until(
                () ->
                    log.count("Another agent uses the state folder") == 1
                        && log.count("is in use by another agent") == 1);
        assertThat(dir.resolve("other/capture.json")).doesNotExist();
      }
      rig.stop();
      db.execute("INSERT INTO t VALUES (1)");
      assertThat(rig.assertMirrors("public.t").streamed())
          .singleElement()
          .matches(change -> change.position().epoch() == epoch);
      assertThat(log.count("Another agent uses the state folder")).isEqualTo(1);
    }
  }

  @Test
  @Since(16)
  void aLockedTableDelaysNoStartUnlessThePublicationMustBeExpandedAndThenIsNamed()
      throws Exception {
    db.execute("CREATE TABLE u (id int PRIMARY KEY)", "CREATE PUBLICATION every FOR ALL TABLES");
    rig.run();
    rig.stop();
    try (Connection locker = db.connect();
        LogLines log = new LogLines()) {
      execute(locker, "BEGIN", "LOCK t");
      db.execute("INSERT INTO u VALUES (1)");
      rig.start(rig.capture());
      await().until(() -> rig.topic().streamed().size() == 1);

      rig.start(rig.capture().from(rig.source().publication("every")));
      String named =
          "locked: public.t by the process " + locker.unwrap(PGConnection.class).getBackendPID();
      await().until(() -> log.count(named) == 1);
    }
  }

  @Test
  void closingEndsAWaitForOpenTransactionsAndLeavesNoSlot() throws Exception {
    String slots = "SELECT 1 FROM pg_replication_slots WHERE database = current_database()";
    try (Connection open = db.connect()) {
      execute(open, "BEGIN", "INSERT INTO t VALUES (1)");
      Agent agent = rig.start(rig.capture());
      await().until(() -> !db.query(slots).isEmpty());
      agent.close();
      agent.await();
      await().until(() -> db.query(slots).isEmpty());
    }
  }
}
