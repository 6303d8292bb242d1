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
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pipeline's problems and counts. It logs a problem when it begins, not on each attempt. */
final class Health {

  /** A queue that has moved to another process never reports that its problem is over. */
  private static final Duration FORGOTTEN_AFTER = Duration.ofSeconds(60);

  /** Is told of each batch that has been committed, and how long that took. */
  interface Timings {
    void batch(long nanos, List<Message> batch);
  }

  private record Problem(Pipeline.State state, String message, Instant seenAt) {}

  /** A handler's call, from its start until this is closed. */
  final class Watch implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final long startMillis = plan.clock().millis();
    private final String handler;
    private final Supplier<String> subject;
    private volatile boolean reported;

    private Watch(String handler, Supplier<String> subject) {
      this.handler = handler;
      this.subject = subject;
    }

    private boolean hangs() {
      return plan.clock().millis() - startMillis > plan.hangAfter().toMillis();
    }

    private String describe() {
      return "The handler "
          + handler
          + " has not returned from "
          + subject.get()
          + " since "
          + Instant.ofEpochMilli(startMillis)
          + ", and its queue waits.";
    }

    @Override
    public void close() {
      calls.remove(thread);
      if (reported) {
        log.info("The handler {} has returned.", handler);
      }
    }
  }

  private final Plan plan;
  private final Logger log;
  private final Map<String, Problem> problems = new ConcurrentHashMap<>();
  private final Map<Thread, Watch> calls = new ConcurrentHashMap<>();
  private final Map<String, Set<TableName>> incomplete = new ConcurrentHashMap<>();
  private final Map<String, Long> lastHoles = new ConcurrentHashMap<>();
  private final Set<String> losses = ConcurrentHashMap.newKeySet();
  private final LongAdder received = new LongAdder();
  private final LongAdder written = new LongAdder();
  private final LongAdder stale = new LongAdder();
  private final LongAdder refused = new LongAdder();
  private final LongAdder handled = new LongAdder();
  private final LongAdder deduplicated = new LongAdder();
  private final LongAdder repeated = new LongAdder();
  private final AtomicLong applied = new AtomicLong();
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

  Watch watch(String handler, Supplier<String> subject) {
    Watch watch = new Watch(handler, subject);
    calls.put(watch.thread, watch);
    return watch;
  }

  void reportHangs() {
    for (Watch call : calls.values()) {
      if (!call.reported && call.hangs()) {
        call.reported = true;
        Throwable where = new Throwable("where the handler is");
        where.setStackTrace(call.thread.getStackTrace());
        log.error(call.describe(), where);
      }
    }
  }

  void mirrored(long changes, long rows) {
    received.add(changes);
    written.add(rows);
  }

  void stale(long changes) {
    stale.add(changes);
  }

  void refused(long changes) {
    refused.add(changes);
  }

  void handled(long changes) {
    handled.add(changes);
  }

  void deduplicated(long changes) {
    deduplicated.add(changes);
  }

  /** Counts the repeats that handlers were spared. */
  void repeated(long changes) {
    repeated.add(changes);
  }

  /** Never falls, though its terms are counted one after another: a monitor would see a restart. */
  long applied() {
    return applied.accumulateAndGet(
        received.sum() - stale.sum() - refused.sum() - deduplicated.sum(), Math::max);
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
    return !(problems.isEmpty() && calls.isEmpty())
        && problems().anyMatch(problem -> problem.state() == Pipeline.State.BLOCKED);
  }

  private Stream<Problem> problems() {
    return Stream.concat(
        current(),
        calls.values().stream()
            .filter(Watch::hangs)
            .map(call -> new Problem(Pipeline.State.BLOCKED, call.describe(), Instant.MAX)));
  }

  Pipeline.Status status(Pipeline.State phase) {
    List<Problem> now = phase == Pipeline.State.CLOSED ? List.of() : problems().toList();
    return new Pipeline.Status(
        now.stream().map(Problem::state).max(Comparator.naturalOrder()).orElse(phase),
        Stream.concat(now.stream().map(Problem::message), lacking.stream()).distinct().toList(),
        received.sum(),
        written.sum(),
        stale.sum(),
        refused.sum(),
        handled.sum(),
        deduplicated.sum() + repeated.sum(),
        parked,
        holes.sum(),
        incomplete.values().stream().flatMap(Set::stream).collect(Collectors.toUnmodifiableSet()));
  }
}
