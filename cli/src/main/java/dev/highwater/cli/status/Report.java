package dev.highwater.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.highwater.cli.text.Words;
import dev.highwater.runtime.RemoteAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Readings, and what they mean. */
public final class Report {
  private final String pipeline;
  private final Readings readings;
  private final List<Finding> findings;
  private final List<Leg> legs;

  /** Takes the configuration's path, for the commands that it suggests. */
  public Report(String pipeline, String file, Readings readings) {
    this.pipeline = pipeline;
    this.readings = readings;
    this.findings = Findings.of(readings, file);
    this.legs = Leg.allOf(readings, findings);
  }

  public boolean isGood() {
    return findings.isEmpty();
  }

  Level level() {
    return isGood() ? Level.OK : findings.get(0).level();
  }

  /** Says where the pipeline is stuck. It vouches for no leg that was not seen. */
  String sentence() {
    if (!isGood()) {
      return findings.get(0).sentence();
    }
    List<String> unseen =
        legs.stream().filter(leg -> leg.level() == Level.UNKNOWN).map(Leg::name).toList();
    return unseen.isEmpty()
        ? "Nothing is stuck."
        : "Nothing is stuck in what was checked, which leaves out: "
            + String.join(", ", unseen)
            + ".";
  }

  public String table() {
    int width = legs.stream().mapToInt(leg -> leg.name().length()).max().orElseThrow();
    List<String> lines = new ArrayList<>(List.of(pipeline + ": " + sentence()));
    findings.stream().limit(1).forEach(first -> indent(first.detail(), lines));
    lines.add("");
    for (Leg leg : legs) {
      lines.add(
          ("%-" + width + "s  %-8s  %s").formatted(leg.name(), leg.level().word(), leg.summary()));
    }
    for (Finding other : findings.stream().skip(1).toList()) {
      lines.add("");
      lines.add("Also: " + other.sentence());
      indent(other.detail(), lines);
    }
    return lines.stream().map(Words::harmless).collect(Collectors.joining("\n", "", "\n"));
  }

  private static void indent(String text, List<String> lines) {
    text.lines().forEach(line -> lines.add("  " + line));
  }

  /** Returns one line. A figure that is not known is null. */
  public String json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("pipeline", pipeline)
        .put("at", readings.at().toString())
        .put("level", level().word())
        .put("summary", sentence())
        .put("slotLagBytes", readings.slotLag().orElse(null))
        .put("retainedBytes", readings.retained().orElse(null))
        .put("heartbeatAgeSeconds", readings.heartbeatAge().map(Report::seconds).orElse(null))
        .put("backlog", readings.backlog().orElse(null))
        .put("delaySeconds", readings.delay().map(Report::seconds).orElse(null))
        .put("sinks", readings.sinks().orElse(null))
        .put("parked", readings.target().value().map(Readings.Target::parked).orElse(null))
        .put("discarded", readings.target().value().map(Readings.Target::discarded).orElse(null));
    list(
        json,
        "incomplete",
        readings.queues().value().map(Readings.Queues::incomplete),
        (to, table) -> to.add(table.toString()));
    list(
        json,
        "backfills",
        readings.heartbeat().map(RemoteAgent.Heartbeat::backfills),
        (to, copy) ->
            to.addObject()
                .put("table", copy.table().toString())
                .put("rows", copy.rows())
                .put("estimate", copy.estimate()));
    list(
        json,
        "queues",
        readings.queues().value().map(Readings.Queues::backlogs),
        (to, queue) ->
            to.addObject()
                .put("queue", queue.queue())
                .put("backlog", queue.messages())
                .put("delaySeconds", seconds(queue.delay())));
    list(
        json,
        "legs",
        Optional.of(legs),
        (to, leg) ->
            to.addObject()
                .put("leg", leg.name())
                .put("level", leg.level().word())
                .put("summary", leg.summary()));
    list(
        json,
        "findings",
        Optional.of(findings),
        (to, finding) ->
            to.addObject()
                .put("leg", finding.leg())
                .put("level", finding.level().word())
                .put("summary", finding.sentence())
                .put("detail", finding.detail()));
    return Words.harmless(json.toString()) + "\n";
  }

  private static <T> void list(
      ObjectNode json, String name, Optional<List<T>> items, BiConsumer<ArrayNode, T> adder) {
    json.putNull(name);
    items.ifPresent(
        known -> {
          ArrayNode array = json.putArray(name);
          known.forEach(item -> adder.accept(array, item));
        });
  }

  private static double seconds(Duration time) {
    return time.toMillis() / 1000.0;
  }
}
