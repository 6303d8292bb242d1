package dev.highwater.benchmarks;

import static dev.highwater.benchmarks.Workload.STEP;

import dev.highwater.servers.LocalDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A source database whose backlog is written once, for all contenders and runs. The first and the
 * last transaction insert rows with ids below 0, enough to reach every queue.
 */
final class Load implements AutoCloseable {
  static final long FIRST_ID = -2L * STEP;

  /** Counts the rows of the first transaction. */
  static final String OPENED = "SELECT count(*) FROM orders WHERE id BETWEEN -" + STEP + " AND -1";

  /** Counts the rows of the last transaction. */
  static final String CLOSED = "SELECT count(*) FROM orders WHERE id < -" + STEP;

  final LocalDatabase source;
  final Workload workload;
  final int changes;

  private final Writes writes;
  private final Path trace;
  private final @Nullable PrintWriter tracing;

  /** Creates the tables with the rows that exist beforehand. */
  Load(Rig rig, Workload workload, int changes, boolean traced) throws IOException, SQLException {
    this.workload = workload;
    this.changes = changes;
    source = rig.sourceServer.createDatabase("load");
    trace = rig.dir.resolve(source.name() + ".trace");
    tracing = traced ? new PrintWriter(trace.toFile(), StandardCharsets.UTF_8) : null;
    define(source);
    writes = new Writes(source, workload, tracing == null ? null : tracing::println);
    writes.insert(0, 0, workload.existingRows(changes));
    writes.commit();
  }

  /** Creates the workload's tables, empty. */
  void define(LocalDatabase database) {
    database.execute(
        String.join(";", workload.tables().stream().map(workload.shape()::definition).toList()));
  }

  /** Writes the backlog. Whatever is to read it with a slot of its own must have that by now. */
  void write() throws SQLException {
    source.execute(
        "CREATE PUBLICATION peers FOR ALL TABLES",
        "SELECT pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(source.name()));
    int existing = workload.existingRows(changes);
    writes.insert(0, -STEP, STEP);
    writes.commit();
    for (long step = 0; step < changes / STEP - 2; step++) {
      workload.write(writes, step, existing);
    }
    writes.insert(0, FIRST_ID, STEP);
    writes.commit();
    if (tracing != null) {
      tracing.close();
    }
    source.execute("VACUUM ANALYZE", "CHECKPOINT");
  }

  /** Gives a peer a slot at the backlog's start. Its publication is {@code peers}. */
  void copySlot(String name) {
    source.execute(
        "SELECT pg_copy_logical_replication_slot('%s', '%s')".formatted(source.name(), name));
  }

  Path trace() {
    return trace;
  }

  int changedRows() {
    return writes.changedRows();
  }

  Expected expected() {
    return new Expected(source, workload.tables(), workload.shape());
  }

  @Override
  public void close() throws IOException, SQLException {
    writes.close();
    source.close();
    Files.deleteIfExists(trace);
  }
}
