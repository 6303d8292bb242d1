package dev.highwater.benchmarks.sink;

import io.debezium.connector.jdbc.JdbcSinkConnectorTask;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;

/** One task of Debezium's JDBC sink, at its fastest settings that keep the target equal. */
final class Task implements AutoCloseable {
  private final JdbcSinkConnectorTask task = new JdbcSinkConnectorTask();

  Task(String url, int number, int batch, boolean rewrites) {
    Map<String, String> settings = new HashMap<>();
    settings.put("name", "sink");
    settings.put("task.id", Integer.toString(number));
    settings.put("connection.url", url);
    settings.put("connection.username", "postgres");
    settings.put("connection.password", "unused");
    settings.put("connection.pool.min_size", "1");
    settings.put("insert.mode", "upsert");
    settings.put("primary.key.mode", "record_key");
    settings.put("delete.enabled", "true");
    settings.put("schema.evolution", "none");
    settings.put("batch.size", Integer.toString(batch));
    settings.put("dialect.postgres.unnest.insert.enabled", "true");
    // One statement cannot upsert a key twice. Where no key repeats, the buffer would only cost.
    settings.put("use.reduction.buffer", Boolean.toString(rewrites));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("sink."))
        .forEach(name -> settings.put(name.substring("sink.".length()), System.getProperty(name)));
    task.start(settings);
  }

  /** The task itself would report a failure only with the next batch. */
  void put(List<SinkRecord> batch) {
    task.put(batch);
    if (task.getLastProcessingException() != null) {
      throw new IllegalStateException("The sink failed.", task.getLastProcessingException());
    }
  }

  @Override
  public void close() {
    task.stop();
  }
}
