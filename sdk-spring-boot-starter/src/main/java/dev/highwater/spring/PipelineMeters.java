package dev.highwater.spring;

import dev.highwater.runtime.Highwater;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Has a pipeline register its meters in the application's registry, if there is one. It stands
 * apart because an application may leave Micrometer out.
 */
record PipelineMeters(ObjectProvider<MeterRegistry> registries) {
  void applyTo(Highwater pipeline) {
    registries.ifUnique(pipeline::meters);
  }
}
