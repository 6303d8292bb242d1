package dev.highwater.benchmarks;

import static dev.highwater.benchmarks.Bench.LARGE_HEAP;

import dev.highwater.benchmarks.shared.Replay;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalDatabase;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Each sink writes ready-made records into an empty database, from a warm JVM of its own. */
final class SinkAlone {
  private SinkAlone() {}

  static void measure(Bench bench) throws Exception {
    List<Contender> contenders =
        bench.plan.among(Contender.HIGHWATER, Contender.DEBEZIUM, Contender.UNNEST);
    if (contenders.isEmpty()) {
      return;
    }
    Map<Contender, Bench.Remote> sinks = new EnumMap<>(Contender.class);
    for (Contender contender : contenders) {
      sinks.put(contender, Bench.remote(port -> launch(bench, contender, port)));
    }
    boolean cold = true;
    for (Workload workload : bench.plan.workloads(Workload.values())) {
      try (Load load =
          new Load(bench.rig, workload, bench.plan.size(Measure.SINK, workload), true)) {
        load.write();
        Expected expected = load.expected();
        bench.race(
            Measure.SINK,
            workload,
            load.changes,
            contenders,
            cold,
            (contender, number, watch) -> {
              Bench.Remote sink = Objects.requireNonNull(sinks.get(contender));
              LocalDatabase target = bench.rig.targetServer.createDatabase("sink");
              if (contender == Contender.DEBEZIUM) {
                load.define(target);
              }
              Replay replay =
                  new Replay(
                      target.url(),
                      load.trace(),
                      workload.shape(),
                      workload.rewrites(),
                      Rig.QUEUES,
                      bench.plan.batch);
              watch.start(Map.of("sink", sink.process()));
              double seconds = Double.parseDouble(sink.ask(replay.request()));
              watch.saveRecordings();
              expected.requireIn(target);
              target.close();
              return Map.of(Metric.RATE, load.changes / seconds);
            });
      }
      cold = false;
    }
    bench.rig.killAll();
  }

  private static ChildJvm launch(Bench bench, Contender contender, String port) throws IOException {
    return switch (contender) {
      case DEBEZIUM -> bench.launchPeer("sink", "ReplayedSink", port);
      case UNNEST -> bench.launch("unnest", LARGE_HEAP, BareUpsert.class, port);
      default -> bench.launch("sink", LARGE_HEAP, SessionWriter.class, port);
    };
  }
}
