package dev.highwater.spring;

import static dev.highwater.spring.HighwaterProperties.required;

import dev.highwater.redis.RedisDedupe;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.Feed;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * The application's properties and beans as a pipeline's settings. A test passes {@link #applyTo}
 * to {@code TestPipeline.configure}, and so runs the handlers just as the application does.
 */
public final class PipelineSetup {
  private final HighwaterProperties properties;
  private final ConfigurableListableBeanFactory beans;
  private volatile LongSupplier bytesBilled = () -> 0;

  PipelineSetup(HighwaterProperties properties, ConfigurableListableBeanFactory beans) {
    this.properties = properties;
    this.beans = beans;
  }

  /** Sets all but the name and the feed: handlers, database, transactions, Redis and options. */
  public void applyTo(Highwater pipeline) {
    String url = properties.target().enabled() ? properties.target().url() : null;
    DataSource dataSource = url == null ? dataSource() : null;
    if (url != null) {
      if (!isPresent("dev.highwater.bigquery.BigQuerySink")) {
        throw new IllegalStateException(
            "highwater.target.url is set, but dev.highwater:sink-bigquery is not on the class path. Add it. For a database, define a DataSource instead.");
      }
      bytesBilled = new BigQueryTarget(url, properties, beans).applyTo(pipeline);
    } else if (dataSource != null) {
      new Database(dataSource, properties, beans).applyTo(pipeline);
    } else if (!properties.target().tables().isEmpty()) {
      throw new IllegalStateException(
          "highwater.target.tables names tables to mirror, but there is no database. Define a DataSource, and leave highwater.target.enabled on.");
    }
    List<Handler> handlers = HandlerBeans.find(beans, dataSource != null);
    if (handlers.isEmpty() && properties.target().tables().isEmpty()) {
      throw new IllegalStateException(
          "The pipeline has nothing to do. Give a bean an @OnChange method, set highwater.target.tables, or set highwater.auto-startup=false.");
    }
    pipeline
        .handlers(handlers.toArray())
        .maxParked(properties.target().maxParked())
        .hangAfter(properties.hangAfter());
    dedupe().ifPresent(pipeline::dedupe);
    properties.producer().forEach(pipeline::producerSetting);
    properties
        .tables()
        .forEach(
            (table, own) -> {
              if (!own.key().isEmpty()) {
                pipeline.key(table, own.key().toArray(String[]::new));
              }
              if (own.topic() != null) {
                pipeline.tableOfTopic(own.topic(), table);
              }
            });
    if (properties.redis().deliverWhileDown()) {
      pipeline.deliverWhileDedupeIsDown();
    }
    if (properties.skipUnreadable()) {
      pipeline.skipUnreadable();
    }
    if (!properties.automaticBackfill()) {
      pipeline.noAutomaticBackfill();
    }
  }

  long bytesBilled() {
    return bytesBilled.getAsLong();
  }

  Highwater builder() {
    String name =
        required(
            properties.name(),
            "name",
            "such as shop-billing, and keep it: progress is stored under it");
    Highwater pipeline =
        Highwater.pipeline(name)
            .from(beans.getBeanProvider(Feed.class).getIfAvailable(new Broker(properties)::feed));
    applyTo(pipeline);
    beans.getBeanProvider(PipelineMeters.class).ifAvailable(meters -> meters.applyTo(pipeline));
    return pipeline;
  }

  /**
   * Running with no database beside a DataSource is never a fallback, since it gives up
   * exactly-once.
   */
  private @Nullable DataSource dataSource() {
    String named = properties.target().dataSource();
    String[] all = beans.getBeanNamesForType(DataSource.class);
    if (!properties.target().enabled() || (named == null && all.length == 0)) {
      return null;
    }
    if (!isPresent("dev.highwater.jdbc.JdbcSink")) {
      throw new IllegalStateException(
          "Handlers cannot join transactions of the application's DataSource, because dev.highwater:sink-jdbc is not on the class path."
              + " Add it, or set highwater.target.enabled=false to have changes delivered at least once.");
    }
    DataSource chosen =
        named == null
            ? beans.getBeanProvider(DataSource.class).getIfUnique()
            : beans.containsBean(named) ? beans.getBean(named, DataSource.class) : null;
    if (chosen == null) {
      throw new IllegalStateException(
          "The pipeline cannot tell which DataSource to use. Set highwater.target.data-source to one of "
              + List.of(all)
              + ".");
    }
    return chosen;
  }

  private Optional<Dedupe> dedupe() {
    Dedupe bean = beans.getBeanProvider(Dedupe.class).getIfAvailable();
    String url = properties.redis().url();
    if (url == null) {
      return Optional.ofNullable(bean);
    }
    if (bean != null) {
      throw new IllegalStateException(
          "There is both highwater.redis.url and a Dedupe bean. Remove one of them.");
    }
    if (!isPresent("dev.highwater.redis.RedisDedupe")) {
      throw new IllegalStateException(
          "highwater.redis.url is set, but dev.highwater:dedupe-redis is not on the class path. Add it.");
    }
    return Optional.of(RedisDedupe.at(url).expireAfter(properties.redis().expireAfter()));
  }

  private boolean isPresent(String className) {
    return ClassUtils.isPresent(className, beans.getBeanClassLoader());
  }
}
