package dev.highwater.runtime.internal;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures each queue's backlog in the background. While the target is away it counts from the last
 * offsets that it read there, so the backlog goes on rising. While the feed is away there is none.
 */
final class BacklogMeter {
  private static final Logger LOG = LoggerFactory.getLogger(BacklogMeter.class);
  private static final long ROUND_SECONDS = 2;

  private final MultiGauge gauges;
  private final Supplier<@Nullable Resources> opened;

  /** One thread measures, and the other may wait for the target for any time. */
  private final ScheduledExecutorService threads;

  private final LastKnown<Offsets> offsets;
  private volatile Map<String, Long> waiting = Map.of();

  BacklogMeter(Plan plan, MeterRegistry registry, Supplier<@Nullable Resources> opened) {
    this.opened = opened;
    this.gauges =
        MultiGauge.builder("highwater.backlog")
            .description("Messages in the queue that the target has not had")
            .tag("pipeline", plan.name())
            .register(registry);
    this.threads =
        Executors.newScheduledThreadPool(
            2,
            work -> {
              Thread thread = new Thread(work, "highwater-" + plan.name() + "-backlog");
              thread.setDaemon(true);
              return thread;
            });
    this.offsets = new LastKnown<>(threads, Duration.ofSeconds(ROUND_SECONDS));
  }

  /** Returns what stops it, and removes its gauges. */
  Runnable start() {
    var unused = threads.scheduleWithFixedDelay(this::measure, 1, ROUND_SECONDS, TimeUnit.SECONDS);
    return () -> {
      threads.shutdownNow();
      show(Map.of());
    };
  }

  private void measure() {
    Resources resources = opened.get();
    if (resources == null) {
      return;
    }
    Map<String, Long> found = new HashMap<>();
    try {
      Offsets known = offsets.refresh(() -> Offsets.read(resources));
      if (known != null) {
        resources
            .feed()
            .extents()
            .forEach((queue, held) -> found.put(queue, known.waiting(queue, held)));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      // The pipeline's own log says when a server is away.
      LOG.debug("The backlog cannot be measured.", e);
    }
    show(found);
  }

  private synchronized void show(Map<String, Long> found) {
    waiting = threads.isShutdown() ? Map.of() : found;
    List<MultiGauge.Row<?>> rows = new ArrayList<>();
    for (String queue : waiting.keySet()) {
      rows.add(MultiGauge.Row.of(Tags.of("queue", queue), () -> waiting.getOrDefault(queue, 0L)));
    }
    gauges.register(rows);
  }
}
