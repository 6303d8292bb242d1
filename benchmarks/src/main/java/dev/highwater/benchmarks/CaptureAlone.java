package dev.highwater.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.benchmarks.shared.Topic;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.rocketmq.common.message.MessageExt;

/** Each agent publishes a backlog to a topic of its own, from a warm JVM, with no consumer. */
final class CaptureAlone {
  private static final List<String> STOP = List.of("stop");

  private final Bench bench;
  private final Map<Contender, Bench.Remote> agents = new EnumMap<>(Contender.class);

  private CaptureAlone(Bench bench) {
    this.bench = bench;
  }

  static void measure(Bench bench) throws Exception {
    List<Contender> contenders = bench.plan.among(Contender.HIGHWATER, Contender.DEBEZIUM);
    if (contenders.isEmpty()) {
      return;
    }
    CaptureAlone capture = new CaptureAlone(bench);
    for (Contender contender : contenders) {
      capture.agents.put(
          contender,
          Bench.remote(
              port ->
                  contender == Contender.HIGHWATER
                      ? bench.launch("capture", Bench.HEAP, AgentWorker.class, port)
                      : bench.launchPeer("engine", "EnginePeer", port)));
    }
    boolean cold = true;
    for (Workload workload : bench.plan.workloads(Workload.values())) {
      try (Load load =
          new Load(bench.rig, workload, bench.plan.size(Measure.CAPTURE, workload), true)) {
        capture.race(load, contenders, cold);
      }
      cold = false;
    }
    bench.rig.killAll();
  }

  private void race(Load load, List<Contender> contenders, boolean cold) throws Exception {
    if (contenders.contains(Contender.HIGHWATER)) {
      for (int number = cold ? Bench.WARM_UP : 1; number <= bench.plan.series.runs; number++) {
        makeFirstCopy(load, name(load, Contender.HIGHWATER, number));
      }
    }
    load.write();
    Histories expected = Histories.traced(load);
    bench.race(
        Measure.CAPTURE,
        load.workload,
        load.changes,
        contenders,
        cold,
        (contender, number, watch) -> {
          String name = name(load, contender, number);
          if (contender == Contender.DEBEZIUM) {
            load.copySlot(name);
          }
          try (Topic topic = new Topic(bench.rig.nameServer, name)) {
            long[] offsets = topic.ends();
            long goal = LongStream.of(offsets).sum() + load.changes;
            watch.start(Map.of("capture", agent(contender).process()));
            start(contender, load, name);
            bench.rig.await("the backlog", () -> LongStream.of(topic.ends()).sum() >= goal);
            watch.stop();
            Published published = new Published(topic, offsets, load);
            // Heartbeats count as messages too, so the last changes may still be on their way.
            bench.rig.await("the last changes", () -> published.readOn() >= load.changes);
            agent(contender).ask(STOP);
            published.readOn();
            expected.requireSame(published.histories);
            return Map.of(Metric.RATE, published.rate());
          }
        });
  }

  /** A new agent copies every table. That has to be over before there is a backlog. */
  private void makeFirstCopy(Load load, String name) throws Exception {
    try (Topic topic = new Topic(bench.rig.nameServer, name)) {
      start(Contender.HIGHWATER, load, name);
      long[] offset = {0};
      int[] ended = {0};
      bench.rig.await(
          "the first copy",
          () -> {
            offset[0] =
                topic.readToEnd(0, offset[0], message -> ended[0] += endsCopy(message) ? 1 : 0);
            return ended[0] >= load.workload.tables().size();
          });
      agent(Contender.HIGHWATER).ask(STOP);
    }
  }

  private static boolean endsCopy(MessageExt message) {
    return Published.isSignal(message)
        && new String(message.getBody(), UTF_8).contains("\"backfill-end\"");
  }

  private void start(Contender contender, Load load, String name) throws IOException {
    Rig rig = bench.rig;
    agent(contender)
        .ask(List.of("start", load.source.url(), rig.nameServer, name, rig.dir.toString()));
  }

  private Bench.Remote agent(Contender contender) {
    return Objects.requireNonNull(agents.get(contender));
  }

  private static String name(Load load, Contender contender, int number) {
    return load.source.name() + "_" + contender + "_" + number;
  }
}
