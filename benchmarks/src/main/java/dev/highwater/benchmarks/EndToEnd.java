package dev.highwater.benchmarks;

import static dev.highwater.benchmarks.Contender.DEBEZIUM;
import static dev.highwater.benchmarks.Contender.HIGHWATER;
import static dev.highwater.benchmarks.Contender.HIGHWATER_REDIS;
import static dev.highwater.benchmarks.Contender.SUBSCRIPTION;

import dev.highwater.benchmarks.shared.Topic;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalRedis;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A backlog goes from the source's log to the target, through processes that start cold. */
final class EndToEnd {
  private final Bench bench;
  private final Rig rig;
  private final Load load;
  private final Deque<Mirror> stoppedMirrors = new ArrayDeque<>();

  private EndToEnd(Bench bench, Load load) {
    this.bench = bench;
    this.rig = bench.rig;
    this.load = load;
  }

  static void measure(Bench bench) throws Exception {
    for (Workload workload : bench.plan.workloads(Workload.MIXED)) {
      List<Contender> contenders =
          bench.plan.among(HIGHWATER, HIGHWATER_REDIS, DEBEZIUM, SUBSCRIPTION);
      race(
          bench,
          Measure.END_TO_END,
          workload,
          bench.plan.size(Measure.END_TO_END, workload),
          contenders);
    }
  }

  /** Adds runs with a tenth of the changes, and repeats the whole ones only for another build. */
  static void measureGrowth(Bench bench) throws Exception {
    List<Contender> contenders = bench.plan.among(HIGHWATER);
    for (Workload workload : bench.plan.workloads(Workload.MIXED)) {
      int size = bench.plan.size(Measure.TEN_TIMES, workload);
      boolean known =
          bench
              .results
              .find(new Figure.Of(Measure.END_TO_END, workload, size, HIGHWATER, Metric.RATE))
              .filter(whole -> whole.build().equals(Checkout.BUILD))
              .filter(whole -> bench.plan.isRegular() || whole.started().equals(bench.started))
              .filter(whole -> whole.runs().size() >= bench.plan.series.runs)
              .isPresent();
      if (!known) {
        race(bench, Measure.END_TO_END, workload, size, contenders);
      }
      race(bench, Measure.TEN_TIMES, workload, size / 10, contenders);
    }
  }

  private static void race(
      Bench bench, Measure measure, Workload workload, int size, List<Contender> contenders)
      throws Exception {
    if (contenders.isEmpty()) {
      return;
    }
    try (Load load = new Load(bench.rig, workload, size, false);
        LocalDatabase existing = bench.rig.targetServer.createDatabase("existing")) {
      EndToEnd race = new EndToEnd(bench, load);
      long mirrors =
          contenders.stream().filter(List.of(HIGHWATER, HIGHWATER_REDIS)::contains).count();
      for (int i = 0; i < mirrors * bench.plan.series.runs; i++) {
        race.addMirror();
      }
      load.define(existing);
      Pipe.copy(load.source, "orders", existing, "orders");
      load.write();
      Expected expected = load.expected();
      bench.race(
          measure,
          workload,
          size,
          contenders,
          false,
          (contender, number, watch) -> race.run(contender, watch, existing, expected));
    }
  }

  private void addMirror() throws Exception {
    Mirror mirror = new Mirror(bench, load.source);
    mirror.makeFirstCopy(load.workload.tables().size());
    rig.stopAll();
    stoppedMirrors.add(mirror);
  }

  private Map<Metric, Double> run(
      Contender contender, Watch watch, LocalDatabase existing, Expected expected)
      throws Exception {
    LocalDatabase target;
    Map<Metric, Double> rates;
    if (contender == HIGHWATER || contender == HIGHWATER_REDIS) {
      Mirror mirror = stoppedMirrors.remove();
      target = mirror.target;
      try (LocalRedis redis = contender == HIGHWATER_REDIS ? rig.startRedis() : null) {
        rates = highwater(mirror, redis, watch);
        expected.requireIn(target);
        rig.killAll();
      }
    } else {
      target = rig.targetServer.createDatabase("peer");
      load.define(target);
      Pipe.copy(existing, "orders", target, "orders");
      load.copySlot(target.name());
      rates = contender == DEBEZIUM ? debezium(target, watch) : subscription(target, watch);
      expected.requireIn(target);
    }
    target.close();
    return rates;
  }

  private Map<Metric, Double> highwater(Mirror mirror, @Nullable LocalRedis redis, Watch watch)
      throws Exception {
    if (redis != null) {
      mirror.use(redis);
    }
    start(mirror.target, watch);
    watch.launched("capture", mirror.launch("capture"));
    watch.launched("sink", mirror.launch("sink"));
    if (redis == null) {
      return await(mirror.target, watch, () -> {});
    }
    watch.also("Redis", Rig.info(redis, "process_id"));
    return await(mirror.target, watch, () -> rig.awaitMarks(redis, load.changedRows()));
  }

  private Map<Metric, Double> debezium(LocalDatabase target, Watch watch) throws Exception {
    String name = target.name();
    new Topic(rig.nameServer, name).close();
    start(target, watch);
    watch.launched(
        "capture",
        bench.launchPeer(
            "engine", "EnginePeer", load.source.url(), rig.nameServer, name, rig.dir.toString()));
    ChildJvm sink =
        bench.launchPeer(
            "sink",
            "TopicSink",
            target.url(),
            rig.nameServer,
            name,
            load.workload.shape().name(),
            Boolean.toString(load.workload.rewrites()),
            Integer.toString(bench.plan.batch));
    watch.launched("sink", sink);
    Map<Metric, Double> rates = await(target, watch, () -> {});
    sink.stop();
    rig.killAll();
    return rates;
  }

  private Map<Metric, Double> subscription(LocalDatabase target, Watch watch) throws Exception {
    start(target, watch);
    target.execute(
        """
        CREATE SUBSCRIPTION %s CONNECTION 'host=127.0.0.1 port=%s dbname=%s user=postgres'
        PUBLICATION peers WITH (create_slot = false, copy_data = false, binary = true)"""
            .formatted(target.name(), rig.sourceServer.port(), load.source.name()));
    Map<Metric, Double> rates = await(target, watch, () -> {});
    target.execute("DROP SUBSCRIPTION " + target.name());
    return rates;
  }

  private void start(LocalDatabase target, Watch watch) throws Exception {
    if (load.workload.rewrites()) {
      target.execute("VACUUM ANALYZE orders");
    }
    target.execute("CHECKPOINT");
    watch.start(Map.of());
  }

  /** Queues are applied in order, and the last transaction has rows in each of them. */
  private Map<Metric, Double> await(LocalDatabase target, Watch watch, Runnable awaitRest)
      throws Exception {
    try (Probe probe = new Probe(target)) {
      rig.await("the first change", () -> probe.count(Load.OPENED) > 0);
      double first = watch.seconds();
      rig.await("the last change", () -> probe.count(Load.CLOSED) == Workload.STEP);
      awaitRest.run();
      double last = watch.stop();
      return Map.of(
          Metric.RATE, load.changes / (last - first), Metric.RATE_FROM_LAUNCH, load.changes / last);
    }
  }
}
