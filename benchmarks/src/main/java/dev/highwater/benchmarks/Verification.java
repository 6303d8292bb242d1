package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.cli.Main;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code highwater verify} on equal tables of two sizes, with a heap far smaller than either. */
final class Verification {
  static final String HEAP = "-Xmx64m";

  private static final int EQUAL = 0;
  private static final int DIFFERENT = 1;

  private final Bench bench;
  private final Mirror mirror;

  private Verification(Bench bench, Mirror mirror) {
    this.bench = bench;
    this.mirror = mirror;
  }

  static void measure(Bench bench) throws Exception {
    List<Contender> contenders = bench.plan.among(Contender.HIGHWATER);
    if (contenders.isEmpty()) {
      return;
    }
    int rows = bench.plan.size(Measure.VERIFY, Workload.INSERTS);
    int tenth = rows / 10;
    LocalDatabase source = bench.rig.sourceServer.createDatabase("verified");
    source.execute(Orders.DEFINITION);
    Orders.fill(source, 0, tenth);
    Mirror mirror = new Mirror(bench, source);
    Verification verification = new Verification(bench, mirror);
    mirror.makeFirstCopy(1);
    verification.requireToFindDamage(tenth - 1);
    bench.rig.stopAll();

    List<Double> small = new ArrayList<>();
    verification.settle(source);
    for (int i = 0; i < bench.plan.series.runs; i++) {
      small.add(tenth / verification.seconds(EQUAL, ""));
    }
    verification.grow(source, tenth, rows);
    verification.settle(source);
    bench.race(
        Measure.VERIFY,
        Workload.INSERTS,
        rows,
        contenders,
        false,
        (contender, number, watch) -> {
          double seconds = verification.seconds(EQUAL, "", watch.recordingUntilExit("verify"));
          return Map.of(Metric.RATE, rows / seconds, Metric.RATE_AT_A_TENTH, small.get(number - 1));
        });
    mirror.close();
    source.close();
  }

  /** A command that compared nothing would be the fastest. */
  private void requireToFindDamage(long id) {
    mirror.target.execute("UPDATE orders SET quantity = -quantity WHERE id = " + id);
    seconds(DIFFERENT, "quantity");
    mirror.target.execute("UPDATE orders SET quantity = -quantity WHERE id = " + id);
  }

  /** Adds the rows to both sides directly, which is several times as fast as mirroring them. */
  private void grow(LocalDatabase source, int from, int to) throws Exception {
    Orders.fill(source, from, to - from);
    String version = mirror.target.query("SELECT _hw_version FROM orders WHERE id = 0").get(0);
    Pipe.copy(
        source,
        "(SELECT *, '%s'::bytea FROM orders WHERE id >= %s)".formatted(version, from),
        mirror.target,
        "orders (" + Orders.COLUMNS + ", _hw_version)");
  }

  private void settle(LocalDatabase source) throws Exception {
    mirror.target.execute("VACUUM ANALYZE orders", "CHECKPOINT");
    new Expected(source, List.of("orders"), Shape.NARROW).requireIn(mirror.target);
  }

  /** From launch to exit. */
  private double seconds(int expectedStatus, String expectedText, String... jvmOptions) {
    ChildJvm.Builder command =
        Rig.jvm(Main.class.getName(), "verify", mirror.file.toString())
            .jvmOptions(HEAP)
            .jvmOptions(jvmOptions)
            .jvmOptions(bench.plan.series.jvmOptions.toArray(String[]::new))
            .environment("PROCESS", "verify");
    long start = System.nanoTime();
    try (ChildJvm verify = command.start(bench.rig.dir.resolve("verify.log"))) {
      int status = verify.awaitExit(Duration.ofMinutes(15));
      double seconds = Rig.secondsSince(start);
      if (status != expectedStatus || !verify.output().contains(expectedText)) {
        throw new IllegalStateException(
            "verify was to exit with %s and print \"%s\". It exited with %s:\n%s"
                .formatted(expectedStatus, expectedText, status, verify.output()));
      }
      return seconds;
    }
  }
}
