package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.servers.LocalDatabase;
import java.sql.Connection;
import java.util.List;
import java.util.Map;

/** A table goes into an empty target, which has its primary key from the start. */
final class FirstCopy {
  private FirstCopy() {}

  static void measure(Bench bench) throws Exception {
    List<Contender> contenders = bench.plan.among(Contender.HIGHWATER, Contender.COPY);
    if (contenders.isEmpty()) {
      return;
    }
    int rows = bench.plan.size(Measure.FIRST_COPY, Workload.INSERTS);
    LocalDatabase source = bench.rig.sourceServer.createDatabase("whole");
    source.execute(Orders.DEFINITION);
    Orders.fill(source, 0, rows);
    Expected expected = new Expected(source, List.of("orders"), Shape.NARROW);
    bench.race(
        Measure.FIRST_COPY,
        Workload.INSERTS,
        rows,
        contenders,
        false,
        (contender, number, watch) -> {
          double seconds =
              contender == Contender.COPY
                  ? pipe(bench, source, expected, watch)
                  : mirror(bench, source, expected, watch);
          return Map.of(Metric.RATE, rows / seconds);
        });
    source.close();
  }

  private static double mirror(Bench bench, LocalDatabase source, Expected expected, Watch watch)
      throws Exception {
    Mirror mirror = new Mirror(bench, source);
    mirror.target.execute("CHECKPOINT");
    watch.start(Map.of());
    watch.launched("capture", mirror.launch("capture"));
    mirror.awaitCopies(watch.launched("sink", mirror.launch("sink")), 1);
    double seconds = watch.stop();
    bench.rig.killAll();
    expected.requireIn(mirror.target);
    mirror.close();
    return seconds;
  }

  private static double pipe(Bench bench, LocalDatabase source, Expected expected, Watch watch)
      throws Exception {
    LocalDatabase target = bench.rig.targetServer.createDatabase("piped");
    target.execute(Orders.DEFINITION, "CHECKPOINT");
    double seconds;
    try (Connection from = source.connect();
        Connection to = target.connect()) {
      watch.start(Map.of());
      Pipe.copy(from, "orders", to, "orders");
      seconds = watch.stop();
    }
    expected.requireIn(target);
    target.close();
    return seconds;
  }
}
