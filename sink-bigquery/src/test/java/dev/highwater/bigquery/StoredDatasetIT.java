package dev.highwater.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Dedupe.RowId;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkTransaction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A session goes on in a dataset that an earlier build wrote. See stored-formats/README.md. */
class StoredDatasetIT extends SinkFixture {
  private static final Path SAMPLE = Path.of("../stored-formats/0.1/bookkeeping/bigquery.jsonl");
  private static final String QUEUE = "shop/broker-a/0";
  private static final Checkpoint CHECKPOINT = new Checkpoint("mirror", QUEUE, 42, "a state");
  private static final RowId ROW = new RowId("1 shop.orders", new Key(List.of("id"), List.of("7")));
  private static final Position HANDLED = new Position(1, 600, 2);

  private final TableSchema before =
      table("shop.orders", "id:INT64", "total:INT32", "note:TEXT", "tags:TEXT[]");
  private final TableSchema after =
      table("shop.orders", "id:INT64", "total:DECIMAL numeric(12,2)", "note:TEXT", "tags:TEXT[]");
  private final TableSchema carts = table("shop.carts", "id:INT64");

  // In the order of their positions.
  private final Change<Row> purged = put(before, "9", "9", "purged", null);
  private final Change<Row> purgedDelete = delete(before, "9");
  private final Position floor = next();
  private final Change<Row> outdated = put(before, "1", "1", "outdated", null);
  private final Change<Row> merged = put(before, "1", "5", "merged", List.of("a", "b"));
  private final Change<Row> deleted = put(before, "2", "2", "deleted", null);
  private final Change<Row> tombstone = delete(before, "2");
  private final Change<Row> early = put(before, "3", "3", "early", null);
  private final Change<Row> late = put(before, "3", "4", "late", null);
  private final Change<Row> unmerged = put(after, "3", "4.50", Row.UNCHANGED, List.of());
  private final Change<Row> truncated = put(carts, "1");
  private final Change<Row> truncate = truncate(carts);
  private final ParkedChange parked =
      new ParkedChange(
          "one",
          QUEUE,
          new Delivery(41, "the message".getBytes(UTF_8)),
          before.name(),
          next(),
          new ParkedChange.Line("billing", "7"),
          "It was refused.");

  StoredDatasetIT() {
    super("stored");
  }

  @Test
  void aSessionGoesOnFromIt() throws IOException {
    if (Boolean.getBoolean("record")) {
      record();
    }
    server.dump("stored").restore(SAMPLE);
    Session session = open(sink);
    assertThat(session.droppedTables()).isEmpty();
    try (SinkTransaction transaction = session.begin()) {
      Ledger ledger = transaction.ledger();
      assertThat(ledger.checkpoints()).containsExactly(CHECKPOINT);
      // Another id would mean another consumer group, or a backfill.
      assertThat(ledger.notes(""))
          .containsOnly(
              entry("target", session.targetId()), entry("table", session.prepare(after)));
      assertThat(ledger.handled(QUEUE, List.of(ROW))).containsOnly(entry(ROW, HANDLED));
      assertThat(ledger.parked(null)).singleElement().usingRecursiveComparison().isEqualTo(parked);
    }
    assertThat(session.describe(after.name()).orElseThrow().key()).containsExactly("id");

    write(
        session,
        purged,
        outdated,
        deleted,
        late,
        truncated,
        put(carts, "2"),
        put(after, "4", "0.25", "new", null));
    assertThat(reader.lines("carts", "id")).containsExactly("2");
    assertOrders();
    merge(session, after);
    assertThat(conditions.requests("follow highwater_merge")).last().asString().endsWith("_1");
    assertOrders();
  }

  private void assertOrders() {
    assertThat(reader.lines("orders", "id", "total", "note", "TO_JSON_STRING(tags)"))
        .containsExactly("1|5|merged|[\"a\",\"b\"]", "3|4.5|late|[]", "4|0.25|new|null");
  }

  private void record() throws IOException {
    try (Session session = (Session) sink.open("test")) {
      write(session, purged, purgedDelete, truncated, truncate);
      commit(session, transaction -> transaction.raiseFloor(before.name(), floor));
      write(session, merged, deleted, tombstone, early);
      merge(session, before);
      write(session, unmerged);
      String table = session.prepare(after);
      commit(session, transaction -> transaction.ledger().note("removed", "soon"));
      commit(
          session,
          transaction -> {
            Ledger ledger = transaction.ledger();
            ledger.save(CHECKPOINT);
            ledger.note("target", session.targetId());
            ledger.note("table", table);
            ledger.note("removed", null);
            ledger.markHandled(QUEUE, Map.of(ROW, HANDLED));
            ledger.park(List.of(parked));
          });
    }
    server.dump("stored").write(SAMPLE);
  }
}
