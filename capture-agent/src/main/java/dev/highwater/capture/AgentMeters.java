package dev.highwater.capture;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An agent's meters. The source's figures are NaN while it does not give them. */
final class AgentMeters {
  private static final Logger LOG = LoggerFactory.getLogger(AgentMeters.class);
  private static final long ROUND_SECONDS = 5;

  private final String name;
  private final MeterRegistry registry;
  private final Supervisor supervisor;
  private volatile Optional<LogUse> log = Optional.empty();

  AgentMeters(String name, MeterRegistry registry, Supervisor supervisor) {
    this.name = name;
    this.registry = registry;
    this.supervisor = supervisor;
  }

  void bindUntil(CompletionStage<?> ending, BooleanSupplier isPublishing) {
    FunctionCounter.builder(vacated("highwater.changes.captured"), supervisor, Supervisor::captured)
        .description("Changes and backfilled rows that the broker has stored")
        .tag("pipeline", name)
        .register(registry);
    Gauge.builder(vacated("highwater.agent.publishing"), () -> isPublishing.getAsBoolean() ? 1 : 0)
        .description("1 unless the agent starts, stands by or waits for a server")
        .tag("pipeline", name)
        .register(registry);
    bytes(
        "highwater.slot.lag",
        "The source's log that the agent has not published",
        LogUse::lagBytes);
    bytes("highwater.slot.retained", "The log that the source keeps", LogUse::retainedBytes);

    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(
            work -> new Thread(work, "highwater-meters-" + name));
    var unused = thread.scheduleWithFixedDelay(this::measure, 1, ROUND_SECONDS, TimeUnit.SECONDS);
    ending.thenRun(
        () -> {
          thread.shutdownNow();
          log = Optional.empty();
        });
  }

  private void measure() {
    try {
      log = Optional.of(supervisor.logUse());
    } catch (RuntimeException e) {
      // The agent's own log says when the source is away.
      LOG.debug("The source's log cannot be measured.", e);
      log = Optional.empty();
    }
  }

  private void bytes(String meter, String meaning, Function<LogUse, OptionalLong> figure) {
    Gauge.builder(
            vacated(meter),
            () -> {
              OptionalLong bytes = log.map(figure).orElse(OptionalLong.empty());
              return bytes.isPresent() ? (double) bytes.getAsLong() : Double.NaN;
            })
        .description(meaning)
        .baseUnit(BaseUnits.BYTES)
        .tag("pipeline", name)
        .register(registry);
  }

  /** A registry would go on reading the agent that first had the name. */
  private String vacated(String meter) {
    registry.find(meter).tag("pipeline", name).meters().forEach(registry::remove);
    return meter;
  }
}
