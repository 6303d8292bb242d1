package dev.highwater.benchmarks;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.io.IOException;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * How fast one thread of the BigQuery sink encodes and appends, with a checkpoint after each batch.
 */
@Command(
    name = "bigquery",
    description = "Encode and append rows to a server that only acknowledges.")
final class Appends implements Callable<Integer> {
  private static final int BATCH = 1000;
  private static final TableSchema ORDERS = SessionWriter.schema("orders", Shape.NARROW);

  @Mixin Series series = new Series();

  @Option(names = "--changes", paramLabel = "N", description = "How many rows to append.")
  int changes = 1_000_000;

  @Override
  public Integer call() throws Exception {
    series.require(
        changes > 0 && changes % BATCH == 0, "--changes must be a multiple of " + BATCH + ".");
    series.report("Appends of " + changes + " rows", "%,.0f rows/s", unused -> measure());
    return 0;
  }

  private double measure() throws IOException {
    try (AckingBigQuery server = new AckingBigQuery();
        SinkSession session = server.sink().open("shop")) {
      session.prepare(ORDERS);
      long before = server.rows();
      long start = System.nanoTime();
      for (int first = 0; first < changes; first += BATCH) {
        try (SinkTransaction transaction = session.begin()) {
          transaction.write(
              IntStream.range(first, first + BATCH).mapToObj(Appends::order).toList());
          transaction.ledger().save(new Checkpoint("mirror", "0", first + BATCH, "state"));
          transaction.commit();
        }
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      long appended = server.rows() - before;
      if (appended != changes + changes / BATCH) {
        throw new IllegalStateException(
            appended + " rows arrived, which is not every change and checkpoint.");
      }
      return changes / seconds;
    }
  }

  private static Change<Row> order(int id) {
    Instant placed = Instant.ofEpochMilli(1_735_689_600_000L + id * 1001L);
    String token = new UUID(id * 2654435761L, id).toString();
    Row row =
        new Row(
            ORDERS,
            new Object[] {
              Integer.toString(id),
              Integer.toString(id % 50_000),
              "placed",
              Integer.toString(1 + id % 9),
              id % 1000 + ".95",
              "false",
              placed.toString(),
              token,
              "customer" + id % 50_000 + "@example.com",
              token + token
            });
    return new Change.Insert<>(new Origin(ORDERS, row.key(), new Position(1, id, 1), placed), row);
  }
}
