package dev.highwater.spring;

import dev.highwater.runtime.Pipeline;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Runs one pipeline with the application. Its beans are looked up at its start, so a handler may
 * depend on any of these.
 */
@AutoConfiguration
@EnableConfigurationProperties(HighwaterProperties.class)
public final class HighwaterAutoConfiguration {
  private static final String HEALTH = "management.health.highwater.enabled";

  @Bean
  PipelineSetup highwaterSetup(
      HighwaterProperties properties, ConfigurableListableBeanFactory beans) {
    return new PipelineSetup(properties, beans);
  }

  @Bean
  PipelineLifecycle highwaterLifecycle(HighwaterProperties properties, PipelineSetup setup) {
    return new PipelineLifecycle(setup, properties.autoStartup());
  }

  @Bean(destroyMethod = "")
  Pipeline highwaterPipeline(PipelineLifecycle lifecycle) {
    return lifecycle.view();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
  static class Metrics {
    @Bean
    PipelineMeters highwaterMeters(ObjectProvider<MeterRegistry> registries) {
      return new PipelineMeters(registries);
    }

    @Bean
    @ConditionalOnProperty("highwater.target.url")
    MeterBinder highwaterBigQueryMeters(HighwaterProperties properties, PipelineSetup setup) {
      return registry ->
          FunctionCounter.builder("highwater.bigquery.billed", setup, PipelineSetup::bytesBilled)
              .description("Bytes billed for the merges that this process started")
              .baseUnit("bytes")
              .tag("pipeline", Objects.requireNonNullElse(properties.name(), ""))
              .register(registry);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnProperty(name = HEALTH, matchIfMissing = true)
  static class HealthOnBoot3 {
    @Bean
    org.springframework.boot.actuate.health.HealthIndicator highwaterHealthIndicator(
        PipelineLifecycle lifecycle) {
      return () -> {
        HealthReport report = HealthReport.of(lifecycle.status());
        return org.springframework.boot.actuate.health.Health.status(report.code())
            .withDetails(report.details())
            .build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnProperty(name = HEALTH, matchIfMissing = true)
  static class HealthOnBoot4 {
    @Bean
    org.springframework.boot.health.contributor.HealthIndicator highwaterHealthIndicator(
        PipelineLifecycle lifecycle) {
      return () -> {
        HealthReport report = HealthReport.of(lifecycle.status());
        return org.springframework.boot.health.contributor.Health.status(report.code())
            .withDetails(report.details())
            .build();
      };
    }
  }
}
