package dev.highwater.benchmarks;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.benchmarks.shared.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.rocketmq.common.message.MessageExt;

/** The changes in a topic, read as any consumer of Debezium's envelope would read them. */
final class Published {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();

  final Histories histories;

  private final Topic topic;
  private final long[] offsets;
  private final List<String> columns;
  private final List<Long> storedAt = new ArrayList<>();

  Published(Topic topic, long[] from, Load load) {
    this.topic = topic;
    offsets = from.clone();
    histories = new Histories(load.workload.shape());
    columns = load.workload.shape().columns().stream().map(Shape.Column::name).toList();
  }

  static boolean isSignal(MessageExt message) {
    return message.getTags().equals("highwater");
  }

  /** Reads to the end of every queue, and returns how many changes there have been in all. */
  int readOn() throws Exception {
    for (int queue = 0; queue < offsets.length; queue++) {
      offsets[queue] = topic.readToEnd(queue, offsets[queue], this::add);
    }
    return storedAt.size();
  }

  private void add(MessageExt message) throws IOException {
    if (isSignal(message)) {
      return;
    }
    JsonNode envelope = JSON.readTree(message.getBody());
    char op = envelope.required("op").asText().charAt(0);
    JsonNode row = envelope.required(op == 'd' ? "before" : "after");
    List<String> values =
        (op == 'd' ? columns.subList(0, 1) : columns)
            .stream().map(name -> row.required(name).asText()).toList();
    histories.add(new Event(op, envelope.required("source").required("table").asText(), 1, values));
    storedAt.add(message.getStoreTimestamp());
  }

  /**
   * Returns changes a second by the broker's clock, after the first fifth, which covers the start.
   */
  double rate() {
    long[] times = storedAt.stream().mapToLong(Long::longValue).sorted().toArray();
    long from = times[times.length / 5];
    long counted = storedAt.stream().filter(time -> time > from).count();
    if (counted == 0) {
      throw new IllegalStateException(
          "The backlog was one batch, which has no rate. Give more --changes.");
    }
    return counted * 1e3 / (times[times.length - 1] - from);
  }
}
