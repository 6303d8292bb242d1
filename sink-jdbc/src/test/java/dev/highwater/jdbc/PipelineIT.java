package dev.highwater.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageEncoder;
import dev.highwater.formats.Parts;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline.State;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.spi.Sequence;
import dev.highwater.spi.Sink;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The runtime's policy, with this sink on a real target. */
class PipelineIT extends PipelineFixture {
  private void start(Sink sink, int maxParked) {
    start(Highwater.pipeline("test").to(sink).mirror("public.*").maxParked(maxParked));
  }

  @Test
  void anUnreadableMessageAndARefusedValueAreParkedAndTheRestOfTheirBatchLands() {
    target.execute("create table items (id integer primary key, n integer)");
    publish(0, items.upsert("1", "1"));
    feed.publishRaw(0, "not json \0".getBytes(UTF_8));
    publish(0, items.upsert("2", "3000000000"));
    publish(0, new SourceTable("other.ignored", "id:integer").upsert("1"));
    publish(0, items.upsert("3", "3"));
    start(sink(), 10);

    awaitRows("select id from items order by id", "1", "3");
    assertThat(
            target.query(
                "select queue_offset, source_table, cause, encode(body, 'escape') from highwater.parked order by 1"))
        .satisfiesExactly(
            row ->
                assertThat(row)
                    .startsWith("1|null|The message cannot be read: it is not valid JSON")
                    .endsWith("|not json \\000"),
            row ->
                assertThat(row)
                    .startsWith("2|public.items|")
                    .contains("out of range for type integer", "\"n\":3000000000"));
    assertThat(target.query("select to_regclass('other.ignored')")).containsExactly("null");

    target.execute("alter table items alter n type bigint");
    awaitRows("select n from items order by id", "1", "3000000000", "3");
    eventually(() -> assertThat(pipeline.status().parked()).isEqualTo(1));
  }

  @Test
  void aChildThatArrivesBeforeItsParentLandsAfterIt() {
    target.execute(
        "create table items (id integer primary key, n bigint)",
        "create table parts (id integer primary key, item integer references items)");
    Change<Row> parent = items.upsert("1", "1");
    publish(0, new SourceTable("public.parts", "id:integer", "item:integer").upsert("5", "1"));
    start(sink(), 10);
    awaitRows("select source_table from highwater.parked", "public.parts");
    publish(1, parent);
    awaitRows("select id, item, (select count(*) from highwater.parked) from parts", "5|1|0");
  }

  @Test
  void tooManyParkedStopsTheQueueAtThatChangeUntilTheCauseIsMended() {
    target.execute(
        "create table items (id integer primary key, n bigint constraint small check (n < 100))");
    for (int id = 1; id <= 6; id++) {
      publish(0, items.upsert(Integer.toString(id), id % 2 == 0 ? "100" : "1"));
    }
    publish(0, items.upsert("7", "1"));
    start(sink(), 2);
    awaitProblem(State.BLOCKED, "limit of 2 parked changes", "small");
    assertThat(target.query("select id from items order by id")).containsExactly("1", "3", "5");

    target.execute("alter table items drop constraint small");
    awaitRows("select count(*), (select count(*) from highwater.parked) from items", "7|0");
    eventually(() -> assertThat(pipeline.status().state()).isEqualTo(State.RUNNING));
  }

  @Test
  void aMissingPermissionStopsTheQueueUntilItIsGranted() {
    String user = "limited_" + target.name();
    target.execute(
        "create role " + user + " login", "create schema highwater authorization " + user);
    publish(0, items.upsert("1", "1"));
    start(JdbcSink.at(target.url()).user(user), 10);
    awaitProblem(State.BLOCKED, "permission denied for schema public", "CREATE TABLE");
    target.execute("grant usage, create on schema public to " + user);
    awaitRows("select id, (select count(*) from highwater.parked) from items", "1|0");
  }

  @Test
  void aTargetThatIsDownAtTheStartOrLaterIsWaitedForBehindTheBreaker(@TempDir Path dir) {
    try (LocalPostgres server = LocalPostgres.start(dir)) {
      LocalDatabase own = server.createDatabase("down");
      for (int outage = 1; outage <= 2; outage++) {
        server.kill();
        publish(0, items.upsert(Integer.toString(outage), "1"));
        if (outage == 1) {
          start(JdbcSink.of(own.dataSource()), 10);
        }
        Instant muchLater = clock.instant().plusSeconds(20);
        eventually(() -> assertThat(clock.instant()).isAfter(muchLater));
        awaitProblem(State.WAITING, "The target is not available");
        assertThat(feed.isDrained()).isFalse();
        server.restart();
        int rows = outage;
        eventually(() -> assertThat(own.query("select id from items")).hasSize(rows));
      }
      pipeline.close();
    }
  }

  @Test
  void aCommitWhoseReplyTheDriverLostIsNeitherLostNorParkedTwice() {
    AtomicInteger commits = new AtomicInteger();
    DataSource flaky =
        proxy(
            DataSource.class,
            target.dataSource(),
            (name, result) ->
                result instanceof Connection connection
                    ? proxy(
                        Connection.class,
                        connection,
                        (call, value) -> {
                          if (call.equals("commit") && commits.incrementAndGet() % 2 == 0) {
                            throw new SQLException("An I/O error occurred", "08006");
                          }
                          return value;
                        })
                    : result);
    start(JdbcSink.of(flaky), 10);
    for (int id = 1; id <= 4; id++) {
      publish(0, items.upsert(Integer.toString(id), "1"));
      feed.publishRaw(0, new byte[] {'?'});
      awaitDrained();
    }
    assertThat(target.query("select count(*), (select count(*) from highwater.parked) from items"))
        .containsExactly("4|4");
  }

  private interface After {
    Object call(String method, Object result) throws SQLException;
  }

  private static <T> T proxy(Class<T> type, T real, After after) {
    return type.cast(
        Proxy.newProxyInstance(
            PipelineIT.class.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              try {
                return after.call(method.getName(), method.invoke(real, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  @Test
  void aNewEpochsBackfillSweepsMissedDeletesAndTombstonesAreThenPurged() {
    feed.publish(items.upsert("1", "1"));
    feed.publish(items.upsert("2", "1"));
    feed.publish(items.delete("3"));
    backfill(1, () -> feed.publish(items.delete("4")), "1");
    start(sink(), 10);
    awaitDrained();
    awaitRows("select id from items", "1");
    assertThat(target.query("select convert_from(row_key, 'UTF8') from highwater.row_marks"))
        .containsExactly("4");
    beat();
    awaitRows("select count(*) from highwater.row_marks", "0");
    assertThat(pipeline.status().incomplete()).isEmpty();
  }

  @Test
  void theFloorStaysBelowAParkedChange() {
    target.execute("create table items (id integer primary key, n integer)");
    backfill(1, () -> {});
    feed.publish(items.delete("1"));
    feed.publish(items.upsert("2", "3000000000"));
    feed.publish(items.delete("3"));
    beat();
    start(sink(), 10);
    awaitDrained();
    awaitRows("select convert_from(row_key, 'UTF8') from highwater.row_marks", "3");
    target.execute("alter table items alter n type bigint");
    awaitRows("select n from items", "3000000000");
  }

  @Test
  void aBackfillWithAHoleSweepsNothingAndAnotherIsAskedFor() {
    feed.publish(items.upsert("1", "1"));
    backfill(1, () -> feed.loseOne(1), "2");
    start(sink(), 10);
    beatUntil(() -> assertThat(feed.requests()).isNotEmpty());
    assertThat(feed.requests().get(0).tables()).containsExactly(items.schema.name());
    assertThat(feed.requests().get(0).audience())
        .isEqualTo("test/" + target.query("select target_id from highwater.consumers").get(0));
    assertThat(pipeline.status().incomplete()).containsExactly(items.schema.name());
    awaitDrained();
    assertThat(pipeline.status().holes()).isEqualTo(1);
    assertThat(pipeline.highWaterMark(items.schema.name())).isEmpty();
    assertThat(target.query("select id from items order by id")).containsExactly("1", "2");

    backfill(2, () -> {}, "2");
    awaitRows("select id from items", "2");
    beatUntil(() -> assertThat(pipeline.status().incomplete()).isEmpty());
    assertThat(pipeline.highWaterMark(items.schema.name())).isPresent();
  }

  @Test
  void aTableThatWasDroppedIsNoticedWithoutAnyChangeOfIt() {
    backfill(1, () -> {}, "1");
    start(Highwater.pipeline("test").to(sink()).mirror("public.*").noAutomaticBackfill());
    beatUntil(() -> assertThat(pipeline.highWaterMark(items.schema.name())).isPresent());
    target.execute("drop table items");
    beatUntil(
        () -> assertThat(pipeline.status().incomplete()).containsExactly(items.schema.name()));
    assertThat(feed.requests()).isEmpty();
    backfill(2, () -> {}, "1");
    beatUntil(() -> assertThat(pipeline.highWaterMark(items.schema.name())).isPresent());
    assertThat(target.query("select id from items")).containsExactly("1");
  }

  @Test
  void awaitingAPositionEndsOnlyOnceNothingBelowItIsParkedOrUnread() throws Exception {
    target.execute("create table items (id integer primary key, n integer)");
    backfill(1, () -> {});
    Change<Row> change = items.upsert("1", "3000000000");
    feed.publish(change);
    beat();
    start(sink(), 10);
    eventually(
        () ->
            assertThat(pipeline.holdUps())
                .containsExactly("public.items is held back by a parked change."));
    assertThat(pipeline.awaitPosition(change.position(), Duration.ZERO)).isFalse();
    target.execute("alter table items alter n type bigint");
    assertThat(pipeline.awaitPosition(change.position(), Duration.ofSeconds(30))).isTrue();
    assertThat(target.query("select n from items")).containsExactly("3000000000");

    publish(0, items.upsert("2", "2"));
    Position later = SourceTable.now();
    feed.publish(0, heartbeat());
    awaitDrained();
    assertThat(pipeline.awaitPosition(later, Duration.ZERO)).isFalse();
  }

  @Test
  void aChangeInPartsLandsWholeAndNoOffsetIsCommittedInsideIt() {
    SourceTable docs = new SourceTable("public.docs", "id:integer", "body:text");
    Change<Row> large = docs.upsert("1", "x".repeat(3_000_000));
    List<Event.Part> parts =
        Parts.split(
            new MessageEncoder("test")
                .encode(
                    new Envelope(
                        new Event.Changed(large), new Link(Sequence.NONE, Sequence.NONE, 1))));
    publish(0, items.upsert("1", "1"));
    feed.publish(0, parts.get(0));
    publish(0, items.upsert("2", "1"));
    feed.publish(0, parts.get(0));
    feed.publishRaw(0, new byte[] {'?'});
    feed.publish(0, parts.get(1));
    start(sink(), 10);
    awaitDrained();
    assertThat(target.query("select max(next_offset) from highwater.checkpoints"))
        .containsExactly("3");

    pipeline.close();
    feed.publish(0, parts.get(2));
    start(sink(), 10);
    awaitRows(
        "select length(body), (select count(*) from highwater.parked) from docs", "3000000|1");
    assertThat(pipeline.status().holes()).isZero();
  }
}
