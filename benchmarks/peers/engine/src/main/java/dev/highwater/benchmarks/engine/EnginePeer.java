package dev.highwater.benchmarks.engine;

import dev.highwater.benchmarks.shared.Topic;
import dev.highwater.benchmarks.shared.Worker;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.JsonByteArray;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;

/** Debezium's engine, reading a slot into the topic of the same name. */
public final class EnginePeer {
  private EnginePeer() {}

  /**
   * Takes a port, on which it is told to {@code start} and {@code stop}; or what follows a {@code
   * start}: the source's URL, the name server, the slot and a folder.
   */
  public static void main(String[] args) throws Exception {
    Deque<AutoCloseable> running = new ArrayDeque<>();
    if (args.length > 1) {
      start(List.of(args), running);
      return;
    }
    Worker.serve(
        args[0],
        request -> {
          while (!running.isEmpty()) {
            running.pop().close();
          }
          if (request.get(0).equals("start")) {
            start(request.subList(1, request.size()), running);
          }
          return "done";
        });
  }

  private static void start(List<String> arguments, Deque<AutoCloseable> running) throws Exception {
    String slot = arguments.get(2);
    Sender sender = new Sender(new Topic(arguments.get(1), slot));
    DebeziumEngine<ChangeEvent<byte[], byte[]>> engine =
        DebeziumEngine.create(JsonByteArray.class)
            .using(settings(arguments.get(0), slot, arguments.get(3)))
            .using(
                (DebeziumEngine.CompletionCallback)
                    (success, message, cause) -> {
                      if (!success) {
                        Worker.fail(new IllegalStateException(message, cause));
                      }
                    })
            .notifying(sender)
            .build();
    running.push(sender);
    running.push(engine);
    new Thread(engine, "engine").start();
  }

  private static Properties settings(String url, String slot, String folder) {
    URI source = URI.create(url.substring("jdbc:".length()));
    Properties settings = new Properties();
    settings.setProperty("name", slot);
    settings.setProperty("topic.prefix", slot);
    settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.setProperty("database.hostname", source.getHost());
    settings.setProperty("database.port", Integer.toString(source.getPort()));
    settings.setProperty("database.dbname", source.getPath().substring(1));
    settings.setProperty("database.user", "postgres");
    settings.setProperty("plugin.name", "pgoutput");
    settings.setProperty("slot.name", slot);
    settings.setProperty("publication.name", "peers");
    settings.setProperty("publication.autocreate.mode", "disabled");
    settings.setProperty("snapshot.mode", "no_data");
    settings.setProperty("offset.storage.file.filename", folder + "/" + slot + ".offsets");

    settings.setProperty("max.batch.size", "8192");
    settings.setProperty("max.queue.size", "32768");
    // A poll returns when its batch is full, or after this long. Less gives many small sends.
    settings.setProperty("poll.interval.ms", "200");
    settings.setProperty("tombstones.on.delete", "false");
    settings.setProperty("extended.headers.enabled", "false");
    settings.setProperty("statistics.metrics.enabled", "false");
    settings.setProperty("key.converter.schemas.enable", "false");
    settings.setProperty("value.converter.schemas.enable", "false");
    settings.setProperty("value.converter.decimal.format", "NUMERIC");
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("engine."))
        .forEach(
            name -> settings.put(name.substring("engine.".length()), System.getProperty(name)));
    return settings;
  }
}
