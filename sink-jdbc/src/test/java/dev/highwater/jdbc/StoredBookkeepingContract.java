package dev.highwater.jdbc;

import static dev.highwater.jdbc.PipelineFixture.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.formats.Event;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.test.MemoryFeed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A pipeline resumes from a target that an earlier build wrote. See stored-formats/README.md. */
abstract class StoredBookkeepingContract {
  static final Path SAMPLES = Path.of("../stored-formats/0.1/bookkeeping");

  private final SourceTable items =
      new SourceTable("shop.items", "id:integer", "n:bigint", "note:text");
  private final SourceTable totals = new SourceTable("shop.totals", "id:integer", "n:bigint");

  abstract JdbcSink sink();

  abstract Path sample();

  /** Makes the database anew, with nothing in it. */
  abstract void empty();

  /** Runs SQL in which the mirrored tables have their plain names. */
  abstract void execute(String... sql);

  abstract List<String> query(String sql);

  abstract String dump() throws Exception;

  abstract void restore(String dump);

  /**
   * Returns the statement that makes a table {@code totals} which refuses an n of 3,000,000,000.
   */
  abstract String narrowTotals();

  abstract String widenTotals();

  abstract String parkedTable();

  /** Returns the handler's table by its full name. */
  abstract String journal();

  @Test
  void resumesFromTheDump() throws Exception {
    if (Boolean.getBoolean("record")) {
      record();
    }
    empty();
    restore(Files.readString(sample()));
    execute(widenTotals());

    // What lies below the stored offset would be parked if it were read again.
    MemoryFeed feed = new MemoryFeed(1, 100);
    for (int i = 0; i < history().size(); i++) {
      feed.loseOne(0);
      feed.publishRaw(0, new byte[] {0});
    }
    List.of(
            update(items, 5, "9", "5", "below the floor"),
            update(items, 27, "2", "27", "below the tombstone"),
            update(items, 28, "1", "28", "below the row's version"),
            update(items, 33, "3", "33", "supplied late"),
            update(items, 50, "5", "50", "new"))
        .forEach(feed::broadcast);

    try (Pipeline pipeline = start(feed)) {
      awaitRows(
          "select id, n, note from items order by id", "1|32|b", "3|35|supplied late", "5|50|new");
      awaitRows("select id, n from totals", "1|3000000000");
      awaitRows("select seen from " + journal() + " order by seen", "20", "30", "32", "35", "50");
      awaitRows("select cause from " + parkedTable());

      // The marks move only if both tables still count as wholly copied.
      feed.broadcast(heartbeat(60));
      eventually(() -> assertThat(pipeline.highWaterMark(items.schema.name())).contains(at(60, 0)));
      eventually(
          () -> assertThat(pipeline.highWaterMark(totals.schema.name())).contains(at(60, 0)));
      assertThat(pipeline.status().holes()).isZero();
      assertThat(feed.requests()).isEmpty();
    }
  }

  private List<Event> history() {
    return List.of(
        new Event.EpochStart(1),
        new Event.BackfillBegin(1, items.schema),
        new Event.Changed(items.backfilled(at(10, 0), "1", "10", "copied")),
        new Event.Changed(items.backfilled(at(10, 0), "2", "10", "copied")),
        new Event.Changed(items.backfilled(at(10, 0), "3", "10", "copied")),
        new Event.BackfillEnd(1, items.schema.name(), at(10, 0)),
        new Event.BackfillBegin(2, totals.schema),
        new Event.BackfillEnd(2, totals.schema.name(), at(10, 0)),
        update(items, 20, "1", "20", "a"),
        heartbeat(21),
        update(totals, 25, "1", "3000000000"),
        new Event.Changed(
            new Change.Delete<>(
                origin(new Row(items.schema, new Object[] {"2", null, null}), 30),
                Optional.empty())),
        update(items, 32, "1", "32", "b"),
        update(items, 35, "3", "35", Row.UNCHANGED));
  }

  private void record() throws Exception {
    empty();
    execute(narrowTotals(), "create table " + journal() + " (seen bigint)");
    MemoryFeed feed = new MemoryFeed(1, 100);
    history().forEach(feed::broadcast);
    try (Pipeline pipeline = start(feed)) {
      eventually(() -> assertThat(feed.isDrained()).isTrue());
      eventually(() -> assertThat(pipeline.highWaterMark(items.schema.name())).contains(at(21, 0)));
      eventually(() -> assertThat(pipeline.highWaterMark(totals.schema.name())).isPresent());
      awaitRows("select count(*) from " + parkedTable(), "1");
    }
    Files.createDirectories(SAMPLES);
    Files.writeString(sample(), dump());
  }

  private Pipeline start(MemoryFeed feed) {
    Handler journal =
        Handler.on("shop.items")
            .named("journal")
            .each(
                (change, transaction) -> {
                  try (PreparedStatement insert =
                      transaction.prepareStatement("insert into " + journal() + " values (?)")) {
                    insert.setLong(1, change.position().commit());
                    insert.execute();
                  }
                });
    return Highwater.pipeline("stored")
        .from(feed)
        .to(sink())
        .mirror("shop.*")
        .handlers(journal)
        .start();
  }

  private void awaitRows(String sql, String... rows) {
    eventually(() -> assertThat(query(sql)).containsExactly(rows));
  }

  private Event heartbeat(long commit) {
    return new Event.Heartbeat(
        at(commit, 0),
        at(commit, 0),
        Instant.EPOCH,
        List.of(items.schema.name(), totals.schema.name()),
        List.of(),
        List.of(),
        List.of());
  }

  private static Event update(SourceTable table, long commit, Object... values) {
    Row row = new Row(table.schema, values);
    return new Event.Changed(new Change.Update<>(origin(row, commit), row, Optional.empty()));
  }

  private static Origin origin(Row row, long commit) {
    return new Origin(row.schema(), row.key(), at(commit, 1), Instant.EPOCH);
  }

  private static Position at(long commit, long ordinal) {
    return new Position(1, commit, ordinal);
  }
}
