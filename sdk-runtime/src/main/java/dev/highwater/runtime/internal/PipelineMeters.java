package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.Pipeline.Status;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;

/** A pipeline's counts, state and timings as meters. They read only this process's memory. */
final class PipelineMeters {
  private static final Duration[] BUCKETS =
      LongStream.of(
              5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000, 60_000, 300_000,
              900_000, 3_600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final Clock clock;
  private final MeterRegistry registry;
  private final Tags tags;

  PipelineMeters(Plan plan, MeterRegistry registry) {
    this.clock = plan.clock();
    this.registry = registry;
    this.tags = Tags.of("pipeline", plan.name());
  }

  void bind(Pipeline pipeline, Health health, FailurePolicy policy) {
    counter("changes.applied", "Changes that the mirror took", health.counts(), Counts::applied);
    counter(
        "changes.received",
        "Changes of mirrored tables that were committed",
        pipeline,
        of(Status::received));
    counter("changes.stale", "Changes that lost to a newer one", pipeline, of(Status::stale));
    counter(
        "changes.deduplicated", "Changes found to be repeats", pipeline, of(Status::deduplicated));
    counter(
        "changes.handled", "Changes taken, once for each handler", pipeline, of(Status::handled));
    counter("changes.refused", "Changes that were parked", pipeline, of(Status::refused));
    counter("rows.written", "Mirrored rows that changed", pipeline, of(Status::written));
    counter("holes", "Times that messages were found to be lost", pipeline, of(Status::holes));

    gauge(
        "changes.parked",
        "Changes now parked in the target",
        tags,
        () -> pipeline.status().parked());
    gauge(
        "tables.incomplete",
        "Tables that lack changes and are not being copied",
        tags,
        () -> pipeline.status().incomplete().size());
    gauge(
        "losses", "Losses in another producer's stream that are not mended", tags, health::lacking);
    gauge(
        "breaker.open",
        "1 while a run of failures holds work back",
        tags,
        () -> policy.isBreakerOpen() ? 1 : 0);
    gauge(
        "blocked",
        "1 while something needs a person",
        tags,
        () -> pipeline.status().state() == Pipeline.State.BLOCKED ? 1 : 0);
    for (Pipeline.State state : Pipeline.State.values()) {
      gauge(
          "state",
          "1 for the state that the pipeline is in",
          tags.and("state", state.name().toLowerCase(Locale.ROOT)),
          () -> pipeline.status().state() == state ? 1 : 0);
    }

    Timer batches = timer("batch", "Time to apply and commit one batch of changes");
    Timer latency =
        timer(
            "latency", "From the source's commit to the target's, for each batch's oldest change");
    health.timings((nanos, batch) -> time(nanos, batch, batches, latency));
  }

  /** One sample for each batch, since one for each change would cost throughput. */
  private void time(long nanos, List<Message> batch, Timer batches, Timer latency) {
    boolean hasChange = false;
    for (Message message : batch) {
      Change<Row> change = message.change();
      hasChange |= change != null;
      if (change != null && !(change instanceof Change.Backfilled)) {
        // The source's clock may be ahead, and a timer drops a negative sample.
        long millis = clock.millis() - change.origin().committedAt().toEpochMilli();
        latency.record(Math.max(0, millis), TimeUnit.MILLISECONDS);
        break;
      }
    }
    if (hasChange) {
      batches.record(nanos, TimeUnit.NANOSECONDS);
    }
  }

  private static ToDoubleFunction<Pipeline> of(ToDoubleFunction<Status> value) {
    return pipeline -> value.applyAsDouble(pipeline.status());
  }

  private <T> void counter(String name, String meaning, T source, ToDoubleFunction<T> value) {
    FunctionCounter.builder(vacated(name, tags), source, value)
        .description(meaning)
        .tags(tags)
        .register(registry);
  }

  private void gauge(String name, String meaning, Tags own, Supplier<Number> value) {
    Gauge.builder(vacated(name, own), value).description(meaning).tags(own).register(registry);
  }

  private Timer timer(String name, String meaning) {
    return Timer.builder(vacated(name, tags))
        .description(meaning)
        .tags(tags)
        .serviceLevelObjectives(BUCKETS)
        .register(registry);
  }

  /** A registry would go on reading the pipeline that first had the name. */
  private String vacated(String name, Tags own) {
    String whole = "highwater." + name;
    registry.find(whole).tags(own).meters().forEach(registry::remove);
    return whole;
  }
}
