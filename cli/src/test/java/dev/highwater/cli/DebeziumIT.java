package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.cli.DebeziumRun.Form;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real Debezium produces and is restarted. {@link DebeziumTrial} has its other modes. */
class DebeziumIT {
  static List<Form> forms() {
    return List.of(
        new Form(true, false, true, "precise", "adaptive"),
        new Form(true, true, false, "string", "adaptive"),
        new Form(false, false, false, "string", "adaptive_time_microseconds"),
        new Form(false, true, true, "precise", "connect"));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void theTargetEndsEqual(Form form, @TempDir Path dir) throws Exception {
    restartsAndRepeats(form, dir);
  }

  static void restartsAndRepeats(Form form, Path dir) throws Exception {
    // A slot that is never advanced can be read again from older offsets.
    try (DebeziumRun run = new DebeziumRun(dir, form, Map.of("lsn.flush.mode", "manual"))) {
      DebeziumPair pair = run.pair;
      Debezium debezium = run.debezium;
      String large = "'" + "0123456789".repeat(300) + "'";
      pair.execute(
          "INSERT INTO orders (id) VALUES (1), (2), (3), (4)",
          "INSERT INTO orders VALUES (5, 'large', %1$s, '[\"%2$s\"]', %1$s)"
              .formatted(large, "x".repeat(3000)),
          "INSERT INTO items VALUES ('a b', 1, 1), ('é\"', 1, 2)");
      run.addWideRows(10);
      run.start(run.mirror());
      run.startStreaming();
      run.stopAndCompare();
      debezium.saveOffsets();

      pair.execute(
          "INSERT INTO orders (id) VALUES (6), (7)",
          "UPDATE orders SET status = 'paid'",
          "DELETE FROM orders WHERE id = 2",
          "UPDATE orders SET id = 30 WHERE id = 3",
          "UPDATE items SET code = 'c d' WHERE code = 'a b'");
      String halfway = run.mark();
      pair.execute(
          "UPDATE orders SET status = 'sent' WHERE id IN (1, 5)",
          "UPDATE orders SET status = NULL WHERE id = 4",
          "DELETE FROM orders WHERE id = 6",
          "INSERT INTO orders (id, status) VALUES (2, 'back')",
          "UPDATE orders SET id = 300 WHERE id = 30");
      run.addWideRows(20);
      debezium.start();
      debezium.awaitSent(run.mark());
      run.stopAndCompare();

      // The repeat ends before the later changes, so only the mirror keeps the rows from going
      // back.
      debezium.restoreOffsets();
      debezium.start(halfway);
      debezium.awaitSent(halfway);
      run.stopAndCompare();

      pair.execute("UPDATE orders SET status = 'done'", "DELETE FROM wide WHERE id = 12");
      debezium.start();
      debezium.awaitSent(run.mark());
      run.stopAndCompare();

      assertThat(debezium.bodies())
          .contains("null")
          .anyMatch(body -> body.matches(".*\\{\"ts_ms\":\\d+}}?"))
          .anyMatch(body -> body.contains("\"status\":\"END\""))
          .anyMatch(body -> body.contains(form.postgres() ? "unavailable_value" : "\"ddl\":"))
          .filteredOn(body -> body.contains(halfway))
          .hasSizeGreaterThan(1);
    }
  }
}
