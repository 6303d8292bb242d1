package dev.highwater.soak;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.highwater.soak.Fault.Kind;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Carries out rounds. Each burst waits for the pipeline to move, and each fault is confirmed. */
final class Faults implements AutoCloseable {
  private final Rig rig;
  private final Migrator migrator;
  private final Motion motion;
  private final Log log;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Fault> done = new CopyOnWriteArrayList<>();
  private Duration slowestRecovery = Duration.ZERO;

  Faults(Rig rig, Workload workload, Log log) {
    this.rig = rig;
    this.migrator = workload.migrator;
    this.motion = new Motion(rig, workload);
    this.log = log;
  }

  void run(Round round) throws IOException, InterruptedException {
    Part paused = round.takeover().part();
    motion.await(Part.CONSUMERS);
    // A truncate holds the handler of every queue until the takeover, so none comes before the
    // last burst.
    migrator.truncating(false);
    Instant start = Instant.now();
    try (Freeze unused = Freeze.of(rig.victim(paused).pid().getAsLong())) {
      log.say(round.takeover() + ": paused");
      strike(round.during(), Part.CONSUMERS.stream().filter(each -> each != paused).toList());
      migrator.truncating(true);
      Duration left = Duration.between(Instant.now(), start.plus(round.takeover().length()));
      Thread.sleep(Math.max(0, left.toMillis()));
      motion.awaitAllQueues();
    }
    done.add(round.takeover());
    log.say(round.takeover() + ": the other has its queues, and it goes on after " + since(start));
    strike(round.after(), Part.CONSUMERS);
  }

  private void strike(List<List<Fault>> bursts, List<Part> running) throws InterruptedException {
    awaitRecovery(running);
    for (List<Fault> burst : bursts) {
      List<Callable<Boolean>> blows = new ArrayList<>();
      burst.forEach(fault -> blows.add(() -> done.add(inject(fault))));
      try {
        for (Future<Boolean> blow : threads.invokeAll(blows)) {
          blow.get();
        }
      } catch (ExecutionException e) {
        throw new Failure("The burst " + burst + " could not be carried out.", e);
      }
      awaitRecovery(running);
    }
  }

  private void awaitRecovery(List<Part> running) throws InterruptedException {
    Instant start = Instant.now();
    motion.await(running);
    Duration recovery = Duration.between(start, Instant.now());
    slowestRecovery = recovery.compareTo(slowestRecovery) > 0 ? recovery : slowestRecovery;
    log.say("moving after " + since(start) + ", with " + done.size() + " faults done");
  }

  private Fault inject(Fault fault) throws IOException, InterruptedException {
    Victim victim = rig.victim(fault.part());
    long pid = victim.pid().getAsLong();
    ProcessHandle process =
        ProcessHandle.of(pid).orElseThrow(() -> new Failure(fault.part() + " is not running."));
    Thread.sleep(fault.delay().toMillis());
    log.say("  " + fault + " for " + fault.length().toMillis() + " ms");
    switch (fault.kind()) {
      case KILL -> {
        victim.kill().run();
        Waiting.until(fault.part() + " to die", () -> !process.isAlive());
        Thread.sleep(fault.length().toMillis());
        victim.restart().run();
      }
      case PAUSE, TAKEOVER -> {
        try (Freeze unused = Freeze.of(pid)) {
          Thread.sleep(fault.length().toMillis());
        }
      }
      case CUT -> {
        Proxy proxy = rig.proxy(fault.part());
        Waiting.until("a connection to " + fault.part() + " to cut", proxy::isInUse);
        proxy.cut(fault.length());
      }
    }
    return fault;
  }

  String summary() {
    Map<Kind, Map<Part, Long>> counts =
        done.stream()
            .collect(
                groupingBy(
                    Fault::kind, TreeMap::new, groupingBy(Fault::part, TreeMap::new, counting())));
    return "%s faults: %s. The slowest recovery took %s s."
        .formatted(done.size(), counts, slowestRecovery.toSeconds());
  }

  private static String since(Instant start) {
    return "%.1f s".formatted(Duration.between(start, Instant.now()).toMillis() / 1000.0);
  }

  /** Returns once no fault is left that would start or stop a process. */
  @Override
  public void close() {
    threads.shutdownNow();
    try {
      threads.awaitTermination(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
