package dev.highwater.spring;

import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;

/** Has a pipeline register its meters in the application's registry, if there is one. */
final class PipelineMeters {
  private final String name;
  private final PipelineLifecycle lifecycle;
  private final ObjectProvider<MeterRegistry> registries;

  PipelineMeters(
      String name, PipelineLifecycle lifecycle, ObjectProvider<MeterRegistry> registries) {
    this.name = name;
    this.lifecycle = lifecycle;
    this.registries = registries;
  }

  void applyTo(Highwater pipeline) {
    registries.ifUnique(
        registry -> {
          Gauge.builder(
                  "highwater.changes.parked",
                  lifecycle,
                  running -> running.status().map(Pipeline.Status::parked).orElse(0L))
              .description("Changes parked in the target")
              .tag("pipeline", name)
              .register(registry);
          pipeline.meters(registry);
        });
  }
}
