package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.SinkException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A pipeline's life, one step at a time: it opens its servers, subscribes, and then does the
 * upkeep.
 */
public final class Runner extends ProgressView implements Pipeline {
  private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
  private static final Duration LOOK_PAUSE = Duration.ofSeconds(5);

  private final Plan plan;
  private final AtomicReference<@Nullable Resources> opened;
  private final Health health;
  private final FailurePolicy policy;
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile State phase = State.STARTING;
  private volatile List<String> uncaptured = List.of();
  private volatile Runnable stopMeters = () -> {};
  private @Nullable Engine engine;
  private Instant nextLook = Instant.MIN;

  public Runner(Plan plan) {
    this(plan, new AtomicReference<>());
  }

  private Runner(Plan plan, AtomicReference<@Nullable Resources> opened) {
    super(
        plan,
        () -> {
          Resources resources = opened.get();
          if (resources == null) {
            throw new SinkException(
                SinkException.Kind.PASSING,
                "The pipeline " + plan.name() + " is not connected.",
                null);
          }
          return resources;
        });
    this.plan = plan;
    this.opened = opened;
    this.health = new Health(plan);
    this.policy = new FailurePolicy(plan, health);
  }

  /** Shows this pipeline in the registry. Call it before the first step. */
  public void meters(MeterRegistry registry) {
    new PipelineMeters(plan, registry).bind(this, health, policy);
    stopMeters = new BacklogMeter(plan, registry, opened::get).start();
  }

  /** Does what is due. For one thread, which also closes. */
  public void step() {
    if (engine == null) {
      policy.run("open", this::open);
    } else if (isSuperseded()) {
      LOG.warn("The target of pipeline {} has been made anew, so it is filled again.", plan.name());
      try (Resources unused = opened.getAndSet(null)) {
        engine = null;
        phase = State.STARTING;
      }
    } else {
      engine.upkeep();
    }
  }

  /** The consumer's group and its marks are named after the target. */
  private boolean isSuperseded() {
    if (plan.clock().instant().isBefore(nextLook)) {
      return false;
    }
    try {
      return requireNonNull(opened.get()).target().isSuperseded();
    } catch (RuntimeException | Error e) {
      // The queues report what is wrong with the target, and only closing ends a pipeline.
      return false;
    } finally {
      nextLook = plan.clock().instant().plus(LOOK_PAUSE);
    }
  }

  /** Logs handlers that hang. For any thread, since they may hang the one that steps. */
  public void watch() {
    health.hangs().report();
  }

  /** Fails if the last step found a handler whose table is not captured. */
  public void requireCapturedTables() {
    if (!uncaptured.isEmpty()) {
      throw new IllegalStateException(String.join("\n", uncaptured));
    }
  }

  private void open() {
    Resources resources = opened.updateAndGet(open -> open == null ? Resources.open(plan) : open);
    checkTables(requireNonNull(resources));
    Engine started = new Engine(resources, policy, health);
    started.forgetUnneeded();
    // With nowhere to agree on barriers, one process must see all queues.
    resources.feed().subscribe(started, plan.sink() != null || plan.dedupe() != null);
    engine = started;
    phase = State.RUNNING;
    LOG.info(
        "Pipeline {} reads {}{}{}.",
        plan.name(),
        plan.feed(),
        plan.mirrored().isEmpty() ? "" : " and mirrors " + plan.mirrored() + " to " + plan.sink(),
        plan.handlers().isEmpty()
            ? ""
            : ", for the handlers " + plan.handlers().stream().map(HandlerSpec::name).toList());
  }

  private void checkTables(Resources resources) {
    try {
      uncaptured =
          plan.handlers().isEmpty()
              ? List.of()
              : resources
                  .latestHeartbeat()
                  .map(beat -> CapturedTables.faults(plan, beat.tables(), false))
                  .orElse(List.of());
    } catch (SinkException e) {
      // The parts start in any order. The heartbeats will tell, once they come.
      uncaptured = List.of();
    }
    if (!uncaptured.isEmpty()) {
      throw SinkException.blocking(String.join("\n", uncaptured));
    }
  }

  @Override
  public Status status() {
    return health.status(phase);
  }

  @Override
  public void await() throws InterruptedException {
    closed.await();
  }

  @Override
  public void close() {
    if (phase == State.CLOSED) {
      return;
    }
    try (Resources unused = opened.getAndSet(null)) {
      phase = State.CLOSED;
      stopMeters.run();
    } finally {
      LOG.info("Pipeline {} has stopped.", plan.name());
      closed.countDown();
    }
  }
}
