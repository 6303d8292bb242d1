package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.LocalBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Debezium in one of its forms, and a mirror of what it sends. */
final class DebeziumRun implements AutoCloseable {
  /**
   * @param flattened rows on a topic for each table, or else envelopes on one topic
   * @param schemas whether messages have theirs. If not, the target's tables are there already
   */
  record Form(
      boolean postgres, boolean flattened, boolean schemas, String decimals, String times) {}

  final DebeziumPair pair;
  final Debezium debezium;
  final Map<String, String> connector = new HashMap<>();
  private final Form form;
  private final List<String> topics = new ArrayList<>();
  private Pipeline pipeline;
  private int marks;

  DebeziumRun(Path dir, Form form, Map<String, String> more) throws Exception {
    this.form = form;
    this.pair = form.postgres() ? new DebeziumOnPostgres() : new DebeziumOnMariaDb();
    connector.putAll(pair.connector());
    connector.putAll(
        Map.of(
            "name", pair.name(),
            "topic.prefix", pair.name(),
            "topic.delimiter", "-",
            "heartbeat.interval.ms", "200",
            "provide.transaction.metadata", "true",
            "key.converter.schemas.enable", Boolean.toString(form.schemas()),
            "value.converter.schemas.enable", Boolean.toString(form.schemas())));
    connector.putAll(modes());
    if (form.decimals().equals("precise")) {
      connector.put("bigint.unsigned.handling.mode", "precise");
    }
    // Flattened, only the messages that are no rows share a topic.
    topics.add(pair.name());
    connector.putAll(
        Map.of(
            "transforms",
            form.flattened() ? "flatten,route" : "route",
            "transforms.route.type",
            "org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.route.regex",
            form.flattened() ? "__debezium.*|.*transaction" : ".*",
            "transforms.route.replacement",
            pair.name()));
    if (form.flattened()) {
      DebeziumPair.TABLES.forEach(table -> topics.add(topicOf(table)));
      connector.putAll(
          Map.of(
              "transforms.flatten.type", "io.debezium.transforms.ExtractNewRecordState",
              "transforms.flatten.delete.tombstone.handling.mode", "rewrite-with-tombstone",
              "transforms.flatten.replace.null.with.default", "false",
              "transforms.flatten.add.fields", "op,source.ts_ms," + pair.positionFields()));
    }
    // Or else the converter itself turns NULL into the column's default.
    connector.put("value.converter.replace.null.with.default", "false");
    connector.putAll(more);
    if (!form.schemas()) {
      pair.createTargetTables();
    }
    debezium = new Debezium(dir, connector);
    for (String topic : topics) {
      debezium.createTopic(topic);
    }
  }

  private Map<String, String> modes() {
    return Map.of("decimal.handling.mode", form.decimals(), "time.precision.mode", form.times());
  }

  private String topicOf(String table) {
    return pair.name() + "-" + pair.schema() + "-" + table;
  }

  Highwater mirror() {
    Highwater mirror =
        Highwater.pipeline(pair.name())
            .from(
                RocketMq.at(LocalBroker.shared().nameServer())
                    .topics(topics.toArray(String[]::new)))
            .to(pair.sink())
            .mirror(pair.schema() + ".*");
    if (form.flattened()) {
      DebeziumPair.TABLES.forEach(
          table -> mirror.tableOfTopic(topicOf(table), pair.schema() + "." + table));
    }
    if (!form.schemas()) {
      modes().forEach(mirror::producerSetting);
    }
    return mirror;
  }

  Pipeline start(Highwater next) {
    stopPipeline();
    pipeline = next.start();
    return pipeline;
  }

  void stopPipeline() {
    if (pipeline != null) {
      pipeline.close();
      pipeline = null;
    }
  }

  void addWideRows(int id) {
    pair.addWideRows(id, form.times().equals("connect") ? "123" : "123456", form.decimals());
  }

  /** Commits a row, and returns what only the messages of that row hold. */
  String mark() {
    marks++;
    pair.execute("INSERT INTO items VALUES ('mark-%s-', 0, 0)".formatted(marks));
    return "\"code\":\"mark-" + marks + "-\"";
  }

  /** Starts Debezium, and returns once its snapshot is over. */
  void startStreaming() {
    String mark = mark();
    debezium.start();
    debezium.awaitSent(mark);
    debezium.awaitSent(mark());
  }

  /** Stops Debezium, waits until the mirror has read all that it sent, and compares at once. */
  void stopAndCompare() throws IOException, InterruptedException {
    debezium.stop();
    awaitRead();
    assertEqual();
  }

  void awaitRead() {
    Mirror.patiently()
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(
            () ->
                assertThat(pair.books("sum(next_offset)", "checkpoints WHERE stage = 'mirror'"))
                    .as("messages read, with %s", pipeline.status().problems())
                    .containsExactly(Integer.toString(debezium.bodies().size())));
  }

  void assertEqual() {
    List<String> faults = new ArrayList<>(pair.books("DISTINCT cause", "parked"));
    DebeziumPair.TABLES.forEach(table -> faults.addAll(pair.differences(table)));
    assertThat(faults).withFailMessage(() -> String.join("\n", faults)).isEmpty();
  }

  static List<String> differences(List<String> source, List<String> target) {
    return Stream.concat(
            source.stream()
                .filter(line -> !target.contains(line))
                .map(line -> line + " in the source"),
            target.stream()
                .filter(line -> !source.contains(line))
                .map(line -> line + " in the target"))
        .sorted()
        .toList();
  }

  @Override
  public void close() throws IOException {
    try (pair;
        debezium) {
      stopPipeline();
    }
  }
}
