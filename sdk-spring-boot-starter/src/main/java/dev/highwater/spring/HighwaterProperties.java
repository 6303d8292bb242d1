package dev.highwater.spring;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;

/**
 * The {@code highwater.*} properties. An unknown one is an error.
 *
 * @param name Name of the pipeline, under which its progress is kept. Required.
 * @param autoStartup Whether the pipeline starts with the application.
 * @param tables Settings by source table, as in highwater.tables[public.orders].target.
 * @param producer Settings of another producer that its messages do not show, under Debezium's
 *     names.
 * @param hangAfter Time after which a handler's call is reported as hanging. It is not interrupted.
 * @param automaticBackfill Whether to ask the agent to copy a table that lacks changes.
 * @param skipUnreadable Whether handlers pass over another producer's message that cannot be read,
 *     instead of stopping its queue.
 */
@ConfigurationProperties(prefix = "highwater", ignoreUnknownFields = false)
record HighwaterProperties(
    @Nullable String name,
    @DefaultValue("true") boolean autoStartup,
    @DefaultValue Rocketmq rocketmq,
    @DefaultValue Target target,
    @DefaultValue Bigquery bigquery,
    @DefaultValue Redis redis,
    @DefaultValue Map<String, Table> tables,
    @DefaultValue Map<String, String> producer,
    @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS) Duration hangAfter,
    @DefaultValue("true") boolean automaticBackfill,
    @DefaultValue("false") boolean skipUnreadable) {

  /**
   * Where changes come from.
   *
   * @param nameServer HOST:PORT of the name server, or several separated by semicolons. Required.
   * @param topic Topic to read. By default, the pipeline's name.
   * @param topics Other producers' topics to read, beside topic if that is set.
   * @param group Consumer group. By default, the pipeline's name and an id stored in the target.
   * @param instanceId Name of this host or pod, so that a restart with a new address gets its
   *     queues back at once. By default, the IP address.
   * @param accessKey ACL access key.
   * @param secretKey ACL secret key.
   * @param tlsCa Path of a PEM file with the certificates to trust. It turns TLS on.
   */
  public record Rocketmq(
      @Nullable String nameServer,
      @Nullable String topic,
      @DefaultValue List<String> topics,
      @Nullable String group,
      @Nullable String instanceId,
      @Nullable String accessKey,
      @Nullable String secretKey,
      @Nullable String tlsCa) {
    @Override
    public String toString() {
      return "RocketMQ at " + nameServer;
    }
  }

  /**
   * The database.
   *
   * @param enabled Whether the application's DataSource, if it has one, holds the handlers'
   *     transactions and the pipeline's progress.
   * @param url BigQuery dataset to use instead of a DataSource, as bigquery://PROJECT/DATASET.
   *     Needs sink-bigquery on the class path.
   * @param dataSource Name of the DataSource bean. By default, the only or the primary one.
   * @param tables Source tables to mirror, each schema.table, where * matches anything. By default,
   *     none.
   * @param deletes What a delete does to a mirrored row.
   * @param maxParked Number of changes that may be parked before a queue stops.
   */
  public record Target(
      @DefaultValue("true") boolean enabled,
      @Nullable String url,
      @Nullable String dataSource,
      @DefaultValue List<String> tables,
      @DefaultValue("hard") Deletes deletes,
      @DefaultValue("10000") int maxParked) {}

  /**
   * Settings of a BigQuery target.
   *
   * @param location Where a missing dataset is created, such as EU.
   * @param mode Which views each table gets.
   * @param mergeEvery Time between merges of a table that has changed.
   * @param refreshEvery Time between readings of what other processes have done. Each is billed.
   */
  public record Bigquery(
      @Nullable String location,
      @DefaultValue("mirror") Mode mode,
      @DefaultValue("15m") @DurationUnit(ChronoUnit.SECONDS) Duration mergeEvery,
      @DefaultValue("30s") @DurationUnit(ChronoUnit.SECONDS) Duration refreshEvery) {}

  /** Which views a table gets in BigQuery. */
  public enum Mode {
    /** Its current rows. */
    MIRROR,
    /** Those, and every change. */
    HISTORY
  }

  /** What a delete does to a mirrored row. */
  public enum Deletes {
    /** Removes it. */
    HARD,
    /** Keeps it, and sets its _hw_deleted. */
    SOFT
  }

  /**
   * The store of marks.
   *
   * @param url Redis server, as redis://[[user]:password@]host[:port][/database] or rediss://.
   *     Needs dedupe-redis on the class path.
   * @param expireAfter Time for which a row's mark is kept.
   * @param deliverWhileDown With no database, whether handlers go on while Redis is down, at the
   *     risk of repeated changes.
   */
  public record Redis(
      @Nullable String url,
      @DefaultValue("24h") @DurationUnit(ChronoUnit.SECONDS) Duration expireAfter,
      @DefaultValue("false") boolean deliverWhileDown) {
    /** The URL can hold a password. */
    @Override
    public String toString() {
      return url == null ? "no Redis" : "Redis";
    }
  }

  /**
   * One source table.
   *
   * @param target Name of the table on the target.
   * @param asText Columns that BigQuery stores as STRING.
   * @param key Columns that identify a row in another producer's messages.
   * @param topic Topic on which another producer sends its rows without naming the table.
   */
  public record Table(
      @Nullable String target,
      @DefaultValue List<String> asText,
      @DefaultValue List<String> key,
      @Nullable String topic) {}

  /** Returns a property that has no default, or fails with its name and the advice. */
  static String required(@Nullable String value, String key, String advice) {
    if (value == null || value.isBlank()) {
      throw new IllegalStateException("highwater." + key + " is not set. Set it, " + advice + ".");
    }
    return value;
  }
}
