package dev.highwater.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.highwater.benchmarks.shared.Worker;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.Ports;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * One invocation: it launches contenders on its rig, lets them take turns, and keeps the figures.
 */
final class Bench {
  /** The heap of the agent and the sink. */
  static final String HEAP = "-Xmx256m";

  /** For peers, and for whatever holds ready-made records. One that had to grow would slow them. */
  static final String LARGE_HEAP = "-Xms2g -Xmx2g";

  /** The fastest that were tried for Debezium. They undo the launcher's collector and inlining. */
  private static final String[] PEER_OPTIONS = {
    "-XX:-UseSerialGC",
    "-XX:+UseParallelGC",
    "-XX:FreqInlineSize=325",
    "-XX:InlineSmallCode=2500",
    "-XX:MaxInlineLevel=15",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
  };

  /** The number of the run that is not counted. */
  static final int WARM_UP = 0;

  /** One run of one contender, which it has checked when it returns. */
  interface Run {
    Map<Metric, Double> measure(Contender contender, int number, Watch watch) throws Exception;
  }

  /** A process that answers requests. */
  record Remote(ChildJvm process, int port) {
    String ask(List<String> request) throws IOException {
      return Worker.ask(port, request);
    }
  }

  /** Launches a process that takes a port as its argument. */
  interface Launch {
    ChildJvm on(String port) throws IOException;
  }

  final Rig rig;
  final Plan plan;
  final Results results;
  final String started = Instant.now().toString();

  Bench(Rig rig, Plan plan, Results results) {
    this.rig = rig;
    this.plan = plan;
    this.results = results;
  }

  /** Each round starts with the next contender, so that none always meets the same conditions. */
  void race(
      Measure measure,
      Workload workload,
      int size,
      List<Contender> contenders,
      boolean warmUp,
      Run run)
      throws Exception {
    Map<Figure.Of, List<Double>> figures = new LinkedHashMap<>();
    for (int number = warmUp ? WARM_UP : 1; number <= plan.series.runs; number++) {
      for (int turn = 0; turn < contenders.size(); turn++) {
        Contender contender = contenders.get((number + turn) % contenders.size());
        Watch watch =
            new Watch(rig, plan.profile, measure + "-" + workload + "-" + contender + "-" + number);
        Map<Metric, Double> reading = new TreeMap<>(run.measure(contender, number, watch));
        System.out.printf(
            Locale.ROOT,
            "%s, %s, %,d, %s, %s: %s. %s%n",
            measure,
            workload,
            size,
            contender,
            number == WARM_UP ? "warm-up" : "run " + number,
            reading.keySet().stream()
                .map(each -> each.labelled(reading.getOrDefault(each, 0.0)))
                .collect(joining(", ")),
            watch.report());
        if (number != WARM_UP) {
          reading.forEach(
              (metric, value) ->
                  figures
                      .computeIfAbsent(
                          new Figure.Of(measure, workload, size, contender, metric),
                          of -> new ArrayList<>())
                      .add(value));
        }
      }
    }
    figures.forEach((of, runs) -> results.add(new Figure(of, runs, Checkout.BUILD, started)));
    if (plan.isRegular()) {
      results.write(plan.results);
    }
  }

  /** Launches a class of Highwater's or of this module. */
  ChildJvm launch(String name, String heap, Class<?> main, String... arguments) {
    return launch(
        name, heap, main.getName(), plan.series.jvmOptions, UnaryOperator.identity(), arguments);
  }

  /** Launches a class from a folder in {@code benchmarks/peers}. */
  ChildJvm launchPeer(String peer, String main, String... arguments) throws IOException {
    String classPath = Checkout.classPathOf(peer);
    return launch(
        "debezium-" + peer,
        LARGE_HEAP,
        "dev.highwater.benchmarks." + peer + "." + main,
        plan.peerJvmOptions,
        jvm -> jvm.environment("CLASSPATH", classPath).jvmOptions(PEER_OPTIONS),
        arguments);
  }

  private ChildJvm launch(
      String name,
      String heap,
      String main,
      List<String> options,
      UnaryOperator<ChildJvm.Builder> more,
      String... arguments) {
    ChildJvm.Builder jvm = more.apply(Rig.jvm(main, arguments)).jvmOptions(heap.split(" ", -1));
    if (plan.profile) {
      jvm.jvmOptions(Watch.recordingFromLaunch());
    }
    return rig.start(name, jvm.jvmOptions(options.toArray(String[]::new)));
  }

  static Remote remote(Launch launch) throws IOException {
    int port = Ports.free();
    ChildJvm process = launch.on(Integer.toString(port));
    process.awaitOutput(Worker.READY);
    return new Remote(process, port);
  }
}
