package dev.highwater.cli.status;

import dev.highwater.cli.text.Words;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.runtime.RemoteAgent.Heartbeat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** One stretch of a change's way, with its figures in words. */
record Leg(String name, Level level, String summary) {
  static final String LOG = "source log";
  static final String AGENT = "agent";
  static final String BROKER = "broker";
  static final String SINK = "sink";
  static final String TARGET = "target";

  /** Returns them in the order in which a change passes them. */
  static List<Leg> allOf(Readings readings, List<Finding> findings) {
    List<Leg> legs = new ArrayList<>();
    legs.add(of(LOG, readings.log(), "no answer", log -> log(readings)));
    legs.add(
        of(AGENT, readings.agent(), "cannot be seen without the broker", beat -> agent(readings)));
    legs.add(
        readings.queues().value().isPresent()
            ? new Leg(BROKER, Level.OK, broker(readings))
            : of(
                BROKER,
                readings.agent(),
                "no answer",
                beat -> "answers; the backlog is not known"));
    for (Backlog queue : readings.backlogs()) {
      legs.add(
          new Leg(
              "queue " + queue.queue(),
              Findings.isLate(queue.waited()) ? Level.WARNING : Level.OK,
              Words.count(queue.messages(), "message")
                  + " waiting, delay "
                  + Figures.time(queue.delay())));
    }
    legs.add(
        readings.queues().value().isPresent() && readings.backlogs().isEmpty()
            ? new Leg(SINK, Level.UNKNOWN, "has no topic to read")
            : of(
                SINK,
                readings.queues(),
                "cannot be seen without the "
                    + (readings.target().failure().isPresent() ? TARGET : BROKER),
                queues -> sink(readings)));
    legs.add(of(TARGET, readings.target(), "no answer", target -> target(target, readings)));
    boolean hindered =
        readings.log().failure().isPresent()
            || findings.stream().anyMatch(finding -> finding.leg().equals(BROKER));
    return legs.stream()
        // An agent that has to wait for a server may or may not be alive.
        .map(
            leg ->
                hindered && leg.name().equals(AGENT)
                    ? new Leg(AGENT, Level.UNKNOWN, leg.summary())
                    : leg)
        .map(leg -> leg.judged(findings))
        .toList();
  }

  private static <T> Leg of(
      String name, Seen<T> seen, String ifFailed, Function<T, String> summary) {
    return seen.value()
        .map(answer -> new Leg(name, Level.OK, summary.apply(answer)))
        .orElseGet(
            () ->
                new Leg(
                    name,
                    Level.UNKNOWN,
                    seen.omission().map("not checked: "::concat).orElse(ifFailed)));
  }

  private Leg judged(List<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.leg().equals(name))
        .findFirst()
        .map(worst -> new Leg(name, worst.level(), summary))
        .orElse(this);
  }

  private static String log(Readings readings) {
    return readings
        .retained()
        .map(
            retained ->
                "slot lag %s, retained %s"
                    .formatted(
                        readings.slotLag().map(Figures::bytes).orElse("not known"),
                        Figures.bytes(retained)))
        .orElse("nothing is retained");
  }

  private static String agent(Readings readings) {
    Heartbeat beat = readings.heartbeat().orElse(null);
    if (beat == null) {
      return readings.hasOtherProducers()
          ? "none: another producer writes the topics"
          : "no heartbeat";
    }
    List<String> copies =
        beat.backfills().stream()
            .sorted(Comparator.comparingLong(RemoteAgent.Backfill::rows).reversed())
            .map(Figures::progress)
            .toList();
    return "heartbeat %s ago, %s%s"
        .formatted(
            Figures.time(readings.heartbeatAge().orElseThrow()),
            Words.count(beat.tables().size(), "table"),
            copies.isEmpty() ? "" : ", copying " + Figures.some(copies));
  }

  private static String broker(Readings readings) {
    return readings
        .backlog()
        .map(
            messages ->
                "backlog "
                    + Words.count(messages, "message")
                    + " in "
                    + Words.count(readings.backlogs().size(), "queue"))
        .orElse("the topic is not there");
  }

  private static String sink(Readings readings) {
    return readings.sinks().map(sinks -> sinks + " running").orElse("running or not")
        + readings.delay().map(delay -> ", end-to-end delay " + Figures.time(delay)).orElse("");
  }

  private static String target(Readings.Target target, Readings readings) {
    return Words.count(target.parked(), "parked change")
        + (target.discarded() > 0
            ? ", " + Words.count(target.discarded(), "discarded change") + " not made up for"
            : "")
        + readings
            .queues()
            .value()
            .map(queues -> ", " + Words.count(queues.incomplete().size(), "incomplete table"))
            .orElse("");
  }
}
