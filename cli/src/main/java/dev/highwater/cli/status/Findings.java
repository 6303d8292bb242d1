package dev.highwater.cli.status;

import dev.highwater.TableName;
import dev.highwater.capture.LogUse;
import dev.highwater.cli.text.Words;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.runtime.RemoteAgent.Heartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges readings. Where one failure explains another, only the first is a finding. */
final class Findings {
  private static final long LAG_WARNING = 100_000_000;
  private static final long LAG_CRITICAL = 1_000_000_000;

  /** An agent with very many tables sends a heartbeat only every 10 seconds. */
  private static final Duration SILENCE = Duration.ofSeconds(15);

  private static final Duration DELAY_WARNING = Duration.ofSeconds(30);

  private final Readings readings;
  private final String file;
  private final List<Finding> found = new ArrayList<>();

  private Findings(Readings readings, String file) {
    this.readings = readings;
    this.file = file;
  }

  /**
   * Returns the worst first, and of equally bad ones the likelier cause. Fixes name {@code file}.
   */
  static List<Finding> of(Readings readings, String file) {
    Findings findings = new Findings(readings, file);
    findings.servers();
    findings.queues();
    findings.agent();
    findings.sink();
    findings.speed();
    findings.tables();
    return findings.found.stream().sorted(Comparator.comparing(Finding::level).reversed()).toList();
  }

  private void servers() {
    readings
        .log()
        .failure()
        .ifPresent(cause -> stuck(Leg.LOG, "the source, which cannot be read", cause));
    brokerFailure()
        .ifPresent(cause -> stuck(Leg.BROKER, "the broker, which cannot be read", cause));
    readings
        .target()
        .failure()
        .ifPresent(cause -> stuck(Leg.TARGET, "the target, which cannot be read", cause));
    readings
        .log()
        .value()
        .flatMap(LogUse::trouble)
        .ifPresent(
            trouble ->
                stuck(
                    Leg.LOG,
                    "the source log, which the agent cannot go on reading",
                    trouble + " " + run("doctor")));
  }

  /** A name server leaves out the queues of a broker that is down. */
  private void queues() {
    if (readings.queues().value().isEmpty() || has(Leg.BROKER)) {
      return;
    }
    int listed = readings.backlogs().size();
    int written = readings.heartbeat().map(Heartbeat::queues).orElse(0);
    if (listed < written) {
      stuck(
          Leg.BROKER,
          "the broker, which offers %s of the agent's %s queues".formatted(listed, written),
          "Start each broker that has queues of the topic.");
    } else if (listed == 0
        && (readings.hasOtherProducers() || readings.agent().omission().isPresent())) {
      stuck(
          Leg.BROKER,
          "the broker, which has no such topic",
          "Check its name, and that its producer runs.");
    }
  }

  private Optional<String> brokerFailure() {
    return readings
        .agent()
        .failure()
        .or(
            () ->
                readings.queues().failure().filter(cause -> readings.target().failure().isEmpty()));
  }

  /** An agent lets go of the log while the broker is away, and is silent while the source is. */
  private void agent() {
    if (readings.hasOtherProducers() || has(Leg.BROKER) || readings.log().failure().isPresent()) {
      return;
    }
    String start = "See that highwater capture or highwater run is running, and read its log.";
    Optional<Duration> silence = readings.heartbeatAge().filter(age -> age.compareTo(SILENCE) > 0);
    if (readings.agent().value().filter(Optional::isEmpty).isPresent()) {
      stuck(
          Leg.AGENT,
          "the agent, which has not written to the topic",
          start
              + "\nIf it has written before, check rocketmq.topic and the brokers that hold the topic.");
    } else if (readings.log().value().filter(log -> !log.active()).isPresent()) {
      stuck(Leg.AGENT, "the agent, which is not reading the source's log", start);
    } else if (silence.isPresent()) {
      stuck(
          Leg.AGENT,
          "the agent, which has sent no heartbeat for " + Figures.time(silence.get()),
          start);
    }
    for (String obstacle : readings.heartbeat().map(Heartbeat::obstacles).orElse(List.of())) {
      add(Leg.AGENT, Level.WARNING, "The agent cannot capture a table.", obstacle);
    }
  }

  private void sink() {
    // A broker knows of no consumer until the topic exists.
    if (readings.sinks().equals(Optional.of(0)) && !readings.backlogs().isEmpty()) {
      stuck(
          Leg.SINK,
          "the sink, which is not reading the queues",
          "See that highwater sink or highwater run is running, and read its log.");
      return;
    }
    for (String cause :
        readings.target().value().map(Readings.Target::blockages).orElse(List.of())) {
      stuck(Leg.SINK, "the sink, which is blocked", cause);
    }
  }

  private void speed() {
    long lag = readings.slotLag().orElse(0L);
    if (lag >= LAG_WARNING) {
      add(
          Leg.LOG,
          lag >= LAG_CRITICAL ? Level.CRITICAL : Level.WARNING,
          "The agent is " + Figures.bytes(lag) + " behind the source's log.",
          "The source must keep that log until the agent has read it, so watch its disk.");
    }
    if (has(Leg.SINK)) {
      return;
    }
    List<Backlog> slow =
        readings.backlogs().stream()
            .filter(queue -> isLate(queue.waited()))
            .sorted(Comparator.comparing(Backlog::waited).reversed())
            .toList();
    if (!slow.isEmpty()) {
      add(
          Leg.SINK,
          Level.WARNING,
          "The sink is %s behind in queue %s, with %s waiting."
              .formatted(
                  Figures.time(slow.get(0).waited()),
                  slow.get(0).queue(),
                  Words.count(slow.get(0).messages(), "message")),
          "If that does not shrink, look for locks on the target, and read the sink's log.");
    } else if (Stream.of(Leg.LOG, Leg.AGENT, Leg.BROKER).noneMatch(this::has)
        && readings.heartbeat().isPresent()) {
      readings
          .delay()
          .filter(Findings::isLate)
          .ifPresent(
              delay ->
                  add(
                      Leg.AGENT,
                      Level.WARNING,
                      "Changes reach the broker " + Figures.time(delay) + " after their commit.",
                      "If that does not shrink, the agent's log says what it waits for, such as a lock on the source. Or the source's clock is behind this machine's."));
    }
  }

  static boolean isLate(Duration time) {
    return time.compareTo(DELAY_WARNING) >= 0;
  }

  private void tables() {
    for (String loss : readings.queues().value().map(Readings.Queues::losses).orElse(List.of())) {
      add(Leg.TARGET, Level.CRITICAL, "The target lacks changes of the source.", loss);
    }
    long parked = readings.target().value().map(Readings.Target::parked).orElse(0L);
    if (parked > 0) {
      add(
          Leg.TARGET,
          Level.WARNING,
          "The target lacks " + Words.count(parked, "parked change") + ".",
          run("parked list"));
    }
    List<TableName> incomplete =
        readings.queues().value().map(Readings.Queues::incomplete).orElse(List.of());
    Set<TableName> coming =
        readings.heartbeat().stream()
            .flatMap(beat -> beat.backfills().stream())
            .map(RemoteAgent.Backfill::table)
            .collect(Collectors.toSet());
    Map<Boolean, List<TableName>> copied =
        incomplete.stream().collect(Collectors.partitioningBy(coming::contains));
    List<TableName> lacking = copied.getOrDefault(false, List.of());
    if (!lacking.isEmpty()) {
      add(
          Leg.TARGET,
          Level.WARNING,
          "The target has no whole copy of " + Figures.some(lacking) + ".",
          "One may be in the backlog, and a sink asks for one unless backfill is never. If this lasts, run: highwater backfill %s %s"
              .formatted(file, lacking.get(0)));
    }
    List<TableName> underWay = copied.getOrDefault(true, List.of());
    if (!underWay.isEmpty()) {
      add(
          Leg.TARGET,
          Level.WARNING,
          "The target waits for the backfill of " + Figures.some(underWay) + ".",
          run("wait"));
    }
  }

  private String run(String command) {
    return "Run: highwater " + command + " " + file;
  }

  private boolean has(String leg) {
    return found.stream().anyMatch(finding -> finding.leg().equals(leg));
  }

  private void stuck(String leg, String where, String detail) {
    add(leg, Level.CRITICAL, "Stuck at " + where + ".", detail);
  }

  private void add(String leg, Level level, String sentence, String detail) {
    found.add(new Finding(leg, level, sentence, detail));
  }
}
