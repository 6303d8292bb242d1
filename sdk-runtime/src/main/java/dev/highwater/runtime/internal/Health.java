package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import dev.highwater.runtime.Pipeline;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pipeline's problems and losses. It logs a problem when it begins, not on each attempt. */
final class Health {

  /** A queue that has moved to another process never reports that its problem is over. */
  private static final Duration FORGOTTEN_AFTER = Duration.ofSeconds(60);

  /** Is told of each batch that has been committed, and how long that took. */
  interface Timings {
    void batch(long nanos, List<Message> batch);
  }

  private record Problem(Pipeline.State state, String message, Instant seenAt) {}

  private final Plan plan;
  private final Logger log;
  private final Map<String, Problem> problems = new ConcurrentHashMap<>();
  private final Map<String, Set<TableName>> incomplete = new ConcurrentHashMap<>();
  private final Map<String, Long> lastHoles = new ConcurrentHashMap<>();
  private final Set<String> losses = ConcurrentHashMap.newKeySet();
  private final Counts counts = new Counts();
  private final Hangs hangs;
  private final LongAdder holes = new LongAdder();
  private volatile long parked;
  private volatile List<String> lacking = List.of();
  private volatile Timings timings = (nanos, batch) -> {};

  Health(Plan plan) {
    this(plan, LoggerFactory.getLogger(Health.class));
  }

  Health(Plan plan, Logger log) {
    this.plan = plan;
    this.log = log;
    this.hangs = new Hangs(plan, log);
  }

  Counts counts() {
    return counts;
  }

  Hangs hangs() {
    return hangs;
  }

  Logger log() {
    return log;
  }

  /** Only the first of an outage's many wordings is logged. */
  synchronized void waiting(String activity, String message) {
    boolean news =
        current()
            .noneMatch(
                problem ->
                    problem.state() == Pipeline.State.WAITING
                        && topic(problem.message()).equals(topic(message)));
    problems.put(activity, new Problem(Pipeline.State.WAITING, message, plan.clock().instant()));
    if (news) {
      log.warn("Pipeline {} waits. {}", plan.name(), message);
    }
  }

  private static String topic(String message) {
    int details = message.indexOf(": ");
    return details < 0 ? message : message.substring(0, details);
  }

  /** Takes a {@code trace} if the message alone will not do. */
  synchronized void blocked(String activity, String message, @Nullable Throwable trace) {
    boolean news =
        current()
            .noneMatch(
                problem ->
                    trace == null
                        ? problem.message().equals(message)
                        : topic(problem.message()).equals(topic(message)));
    problems.put(activity, new Problem(Pipeline.State.BLOCKED, message, plan.clock().instant()));
    if (news) {
      log.error("Pipeline " + plan.name() + " is blocked, and keeps trying. " + message, trace);
    }
  }

  void fine(String activity) {
    if (problems.remove(activity) != null && current().findAny().isEmpty()) {
      log.info("Pipeline {} runs again.", plan.name());
    }
  }

  private Stream<Problem> current() {
    Instant oldest = plan.clock().instant().minus(FORGOTTEN_AFTER);
    return problems.values().stream().filter(problem -> problem.seenAt().isAfter(oldest));
  }

  void captured(List<TableName> tables) {
    List<String> faults = CapturedTables.faults(plan, tables, true);
    if (faults.isEmpty()) {
      fine("tables");
    } else {
      blocked("tables", String.join("\n", faults), null);
    }
  }

  Timings timings() {
    return timings;
  }

  void timings(Timings timings) {
    this.timings = timings;
  }

  void parked(long count) {
    parked = count;
  }

  /** Both stages find the same hole. */
  void hole(String queue, long offset) {
    if (!Long.valueOf(offset).equals(lastHoles.put(queue, offset))) {
      holes.increment();
      log.error(
          "Queue {} lacks messages before offset {}: they were dropped by retention or lost with a broker's disk."
              + " Copies of tables are incomplete until their next backfill, and handlers have missed those changes.",
          queue,
          offset);
    }
  }

  /** Takes what another producer's stream has lost, which both stages find. */
  void lost(String text, boolean hole) {
    if (losses.add(text)) {
      holes.add(hole ? 1 : 0);
      log.error("{}", text);
    }
  }

  /** Takes the losses that are not mended yet, whichever process found them. */
  void lacks(List<String> standing) {
    standing.forEach(text -> lost(text, false));
    lacking = standing;
  }

  int lacking() {
    return lacking.size();
  }

  List<String> losses() {
    return List.copyOf(losses);
  }

  /**
   * Takes each table's remedy, empty if it mends itself, and logs the tables that were not
   * incomplete before.
   */
  void incomplete(String stage, Map<TableName, String> tables) {
    Set<TableName> before =
        Objects.requireNonNullElse(incomplete.put(stage, Set.copyOf(tables.keySet())), Set.of());
    tables.forEach(
        (table, remedy) -> {
          if (!before.contains(table) && !remedy.isEmpty()) {
            log.error(
                "Pipeline {} has no whole copy of {}, which is marked incomplete. {}",
                plan.name(),
                table,
                remedy);
          }
        });
  }

  /** Returns what needs a person. */
  List<String> blockages() {
    return problems()
        .filter(problem -> problem.state() == Pipeline.State.BLOCKED)
        .map(Problem::message)
        .distinct()
        .toList();
  }

  /** As {@link #blockages}, at next to no cost while all is well. */
  boolean isBlocked() {
    return !(problems.isEmpty() && hangs.isIdle())
        && problems().anyMatch(problem -> problem.state() == Pipeline.State.BLOCKED);
  }

  private Stream<Problem> problems() {
    return Stream.concat(
        current(), hangs.now().map(hang -> new Problem(Pipeline.State.BLOCKED, hang, Instant.MAX)));
  }

  Pipeline.Status status(Pipeline.State phase) {
    List<Problem> now = phase == Pipeline.State.CLOSED ? List.of() : problems().toList();
    return new Pipeline.Status(
        now.stream().map(Problem::state).max(Comparator.naturalOrder()).orElse(phase),
        Stream.concat(now.stream().map(Problem::message), lacking.stream()).distinct().toList(),
        counts.received(),
        counts.written(),
        counts.stale(),
        counts.refused(),
        counts.handled(),
        counts.repeats(),
        parked,
        holes.sum(),
        incomplete.values().stream().flatMap(Set::stream).collect(Collectors.toUnmodifiableSet()));
  }
}
