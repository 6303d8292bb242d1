package dev.highwater.cli;

import dev.highwater.cli.DebeziumRun.Form;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The forms and modes of the real Debezium that {@link DebeziumIT} leaves out. */
class DebeziumTrial {
  static List<Form> forms() {
    return List.of(
        new Form(true, false, false, "string", "adaptive"),
        new Form(true, true, true, "precise", "adaptive"),
        new Form(false, false, true, "precise", "adaptive_time_microseconds"),
        new Form(false, true, false, "string", "adaptive_time_microseconds"));
  }

  @ParameterizedTest
  @MethodSource("forms")
  void theTargetEndsEqual(Form form, @TempDir Path dir) throws Exception {
    DebeziumIT.restartsAndRepeats(form, dir);
  }

  static List<Form> modes() {
    List<Form> forms = new ArrayList<>();
    for (boolean schemas : List.of(true, false)) {
      for (boolean postgres : List.of(true, false)) {
        forms.add(new Form(postgres, false, schemas, "double", "connect"));
        forms.add(new Form(postgres, false, schemas, "string", "isostring"));
        forms.add(new Form(postgres, false, schemas, "double", "microseconds"));
        forms.add(new Form(postgres, false, schemas, "string", "nanoseconds"));
      }
      forms.add(new Form(true, false, schemas, "string", "adaptive_time_microseconds"));
    }
    return forms;
  }

  @ParameterizedTest
  @MethodSource("modes")
  void everyTypeArrivesBySnapshotAndByStream(Form form, @TempDir Path dir) throws Exception {
    try (DebeziumRun run = new DebeziumRun(dir, form, Map.of())) {
      run.pair.execute("INSERT INTO orders (id) VALUES (1)");
      run.addWideRows(10);
      run.start(run.mirror());
      run.startStreaming();
      run.addWideRows(20);
      run.debezium.awaitSent(run.mark());

      run.stopAndCompare();
    }
  }
}
