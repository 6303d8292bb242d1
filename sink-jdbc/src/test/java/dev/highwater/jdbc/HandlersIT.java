package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.formats.Event;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline.State;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handlers, with this sink's transactions. */
class HandlersIT extends PipelineFixture {
  record Item(int id, long n) {}

  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final Set<String> failOn = ConcurrentHashMap.newKeySet();

  @BeforeEach
  void createLog() {
    target.execute("create table log (place serial, entry text)");
    beat();
  }

  private void start(Object... handlers) {
    start(Highwater.pipeline("test").to(sink()).handlers(handlers));
  }

  private static Handler.Builder<Item> onItems() {
    return Handler.on("public.items").as(Item.class);
  }

  private static String entry(Change<Item> change) {
    return change instanceof Change.Upsert<Item> upsert
        ? upsert.row().id() + "=" + upsert.row().n()
        : change.operation() + change.key().text();
  }

  private void log(Change<Item> change, Connection transaction) throws SQLException {
    try (PreparedStatement insert =
        transaction.prepareStatement("insert into log (entry) values (?)")) {
      insert.setString(1, entry(change));
      insert.execute();
    }
    if (failOn.contains(entry(change))) {
      throw new IllegalStateException("no " + entry(change));
    }
  }

  private void logAll(List<Change<Item>> changes, Connection transaction) throws SQLException {
    for (Change<Item> change : changes) {
      log(change, transaction);
    }
  }

  private void awaitLog(String... entries) {
    awaitRows("select entry from log order by place", entries);
  }

  @Test
  void everyChangeComesOnceInOrderAndUncollapsedThroughResendsRestartsAndRewinds() {
    List<Change<Row>> changes =
        List.of(
            items.upsert("1", "1"),
            items.upsert("1", "2"),
            items.delete("1"),
            items.upsert("1", "3"));
    changes.subList(0, 3).forEach(change -> publish(0, change));
    start(
        Highwater.pipeline("test")
            .to(sink())
            .mirror("public.*")
            .handlers(onItems().each(this::log)));
    awaitLog("1=1", "1=2", "DELETE1");
    pipeline.close();

    target.execute("update highwater.checkpoints set next_offset = 0");
    changes.forEach(change -> publish(0, change));
    start(onItems().each(this::log));
    awaitLog("1=1", "1=2", "DELETE1", "1=3");
    eventually(() -> assertThat(pipeline.status().deduplicated()).isEqualTo(6));
  }

  @Test
  void handlersThatJoinARunningMirrorStartWhereItIs() {
    publish(0, items.upsert("1", "1"));
    start(Highwater.pipeline("test").to(sink()).mirror("public.*"));
    awaitDrained();
    pipeline.close();
    publish(0, items.upsert("1", "2"));
    start(
        Highwater.pipeline("test")
            .to(sink())
            .mirror("public.*")
            .handlers(onItems().each(this::log)));
    awaitLog("1=2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHandlerThatThrowsHoldsItsQueueAtThatRowAndRepeatsNoOtherHandlersWork(boolean batch) {
    failOn.add("3=1");
    IntStream.rangeClosed(1, 5).forEach(id -> publish(0, items.upsert(Integer.toString(id), "1")));
    Handler.Builder<Item> billing = onItems().named("billing");
    start(
        onItems().each(change -> calls.add(entry(change))),
        batch ? billing.batch(this::logAll) : billing.each(this::log));
    awaitProblem(
        State.BLOCKED,
        "The handler billing failed on the update of public.items (id=3): java.lang.IllegalStateException: no 3=1");
    awaitLog("1=1", "2=1");

    failOn.clear();
    awaitLog("1=1", "2=1", "3=1", "4=1", "5=1");
    assertThat(calls).containsExactly("1=1", "2=1", "3=1", "4=1", "5=1");
    eventually(() -> assertThat(pipeline.status().state()).isEqualTo(State.RUNNING));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aParkedChangeHoldsOnlyItsRowAndATruncate(boolean batch) {
    failOn.add("1=1");
    Stream.of("1=1", "2=1", "1=2", "2=2")
        .map(entry -> entry.split("=", 2))
        .forEach(row -> publish(0, items.upsert(row[0], row[1])));
    Handler.Builder<Item> parking = onItems().parkFailures();
    start(batch ? parking.batch(this::logAll) : parking.each(this::log));
    awaitLog("2=1", "2=2");
    publish(0, items.delete("1"));
    feed.publish(items.truncate());
    eventually(
        () ->
            assertThat(pipeline.status().problems())
                .anyMatch(problem -> problem.contains("parked changes to be handled")));
    assertThat(target.query("select cause from highwater.parked order by position"))
        .satisfiesExactly(
            first -> assertThat(first).contains("(id=1)", "no 1=1"),
            second -> assertThat(second).contains("waits behind"),
            third -> assertThat(third).contains("waits behind"));

    failOn.clear();
    awaitLog("2=1", "2=2", "1=1", "1=2", "DELETE1", "TRUNCATE");
  }

  @Test
  void aTruncateComesOnceBetweenEarlierAndLaterChangesOfAllQueues() {
    Change<Row> slowEarlier = items.upsert("2", "1");
    Change<Row> truncate = items.truncate();
    publish(0, truncate);
    publish(0, items.upsert("1", "2"));
    start(onItems().each(this::log));
    eventually(
        () ->
            assertThat(pipeline.status().problems())
                .singleElement()
                .asString()
                .contains("TRUNCATE of public.items", "other queues"));
    assertThat(target.query("select entry from log")).isEmpty();

    publish(1, slowEarlier);
    publish(1, truncate);
    awaitLog("2=1", "TRUNCATE", "1=2");

    // The second queue's copy of this one is lost, and a later heartbeat stands in for it.
    publish(0, items.truncate());
    publish(0, truncate);
    feed.publish(1, heartbeat());
    awaitLog("2=1", "TRUNCATE", "1=2", "TRUNCATE");
  }

  @Test
  void aNewEpochWaitsForEveryQueueSoThatARowThatChangesQueueStaysInOrder() {
    Change<Row> old = items.upsert("1", "1");
    Row row = new Row(items.schema, new Object[] {"1", "2"});
    feed.publish(0, new Event.EpochStart(2));
    publish(
        0,
        new Change.Insert<>(
            new Origin(items.schema, row.key(), new Position(2, 1, 1), Instant.EPOCH), row));
    start(
        onItems().each(this::log),
        Handler.on("public.items").notices(notice -> calls.add(notice.toString())));
    eventually(
        () ->
            assertThat(pipeline.status().problems())
                .singleElement()
                .asString()
                .contains("new epoch"));
    publish(1, old);
    feed.publish(1, new Event.EpochStart(2));
    awaitLog("1=1", "1=2");
    assertThat(calls).isNotEmpty().containsOnly("Hole[]");
  }

  @Test
  void backfilledRowsReachOnlyThoseWhoAskAndNeverUndoANewerChange() {
    backfill(
        1,
        () -> {
          feed.publish(items.upsert("1", "5"));
          feed.publish(items.delete("2"));
        },
        "1",
        "2",
        "3");
    List<String> cache = new CopyOnWriteArrayList<>();
    start(
        onItems().each(change -> calls.add(entry(change))),
        onItems().withBackfill().each(change -> cache.add(entry(change))),
        Handler.on("public.*").notices(notice -> cache.add(notice.getClass().getSimpleName())));
    eventually(
        () ->
            assertThat(cache)
                .endsWith("BackfillFinished")
                .containsExactlyInAnyOrder("1=5", "DELETE2", "3=0", "BackfillFinished"));
    assertThat(calls).containsExactlyInAnyOrder("1=5", "DELETE2");

    // The first heartbeat, which no backfill precedes, may have caused a request of its own.
    int earlier = feed.requests().size();
    feed.loseOne(0);
    publish(0, items.upsert("4", "4"));
    beatUntil(() -> assertThat(feed.requests()).hasSizeGreaterThan(earlier));
    assertThat(cache).endsWith("BackfillFinished", "Hole", "4=4");
    assertThat(target.query("select * from highwater.handled_rows")).isEmpty();
  }

  @Test
  void aReplayGoesPastTheMarksOfOneHandlerOnly() {
    Change<Row> first = items.upsert("1", "1");
    publish(0, first);
    publish(0, first);
    feed.publish(items.truncate());
    publish(1, items.upsert("2", "1"));
    start(
        onItems().named("index").each(this::log),
        onItems().named("billing").each(change -> calls.add(entry(change))));
    awaitLog("1=1", "TRUNCATE", "2=1");
    awaitDrained();

    assertThatThrownBy(() -> pipeline.replay(Instant.EPOCH, "indx"))
        .hasMessageContaining("It has [index, billing]");
    pipeline.replay(Instant.EPOCH, "index");
    beatUntil(
        () -> assertThat(target.query("select entry from log")).hasSizeGreaterThanOrEqualTo(6));
    publish(1, items.upsert("2", "2"));
    awaitLog("1=1", "TRUNCATE", "2=1", "1=1", "TRUNCATE", "2=1", "2=2");
    eventually(() -> assertThat(calls).containsExactly("1=1", "TRUNCATE", "2=1", "2=2"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"commit", "rollback", "autoCommit", "statement", "sql", "hiddenSql", "swallow"})
  void aHandlerCannotEndItsTransaction(String way) {
    AtomicBoolean misbehave = new AtomicBoolean(true);
    AtomicReference<Connection> kept = new AtomicReference<>();
    publish(0, items.upsert("1", "1"));
    start(
        onItems()
            .each(
                (change, transaction) -> {
                  kept.set(transaction);
                  log(change, transaction);
                  transaction.close();
                  try (Statement statement = transaction.createStatement()) {
                    switch (misbehave.get() ? way : "") {
                      case "commit" -> transaction.unwrap(Connection.class).commit();
                      case "rollback" -> transaction.rollback();
                      case "autoCommit" -> transaction.setAutoCommit(true);
                      case "statement" ->
                          statement
                              .executeQuery("select 1")
                              .getStatement()
                              .getConnection()
                              .commit();
                      case "sql" -> statement.execute(" COMMIT");
                      case "hiddenSql" -> statement.execute("select 1; rollback");
                      case "swallow" ->
                          assertThatThrownBy(() -> statement.execute("select 1/0"))
                              .isInstanceOf(SQLException.class);
                      default -> statement.execute("savepoint mine; rollback to mine");
                    }
                  }
                }));
    awaitProblem(
        State.BLOCKED,
        way.equals("swallow")
            ? "handler broke its transaction: it caught the failure of a statement (division by zero)"
            : "transaction");
    assertThat(target.query("select entry from log")).isEmpty();
    misbehave.set(false);
    awaitLog("1=1");
    assertThatThrownBy(() -> kept.get().createStatement())
        .hasMessageContaining("transaction is over");
  }

  @Test
  void aHandlerThatHangsIsReportedWithItsRow() {
    CountDownLatch release = new CountDownLatch(1);
    publish(0, items.upsert("7", "1"));
    start(
        Highwater.pipeline("test")
            .to(sink())
            .hangAfter(Duration.ofSeconds(2))
            .handlers(onItems().named("slow").each(change -> release.await())));
    awaitProblem(
        State.BLOCKED, "The handler slow has not returned from the update of public.items (id=7)");
    release.countDown();
    awaitDrained();
    assertThat(pipeline.status().problems()).isEmpty();
  }

  @Test
  void aTableThatIsNotCapturedFailsTheStart() {
    assertThatThrownBy(
            () -> start(Handler.on("public.Items").named("Billing.invoice").each(change -> {})))
        .hasMessageContainingAll(
            "The handler Billing.invoice takes public.Items",
            "It captures public.items",
            "Correct the name");
  }
}
