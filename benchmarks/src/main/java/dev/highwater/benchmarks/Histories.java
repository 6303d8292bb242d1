package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Shape;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** For each row, a hash of all its changes in their order, with all their values. */
final class Histories {
  private static final long FNV_PRIME = 0x100000001b3L;

  private final Map<String, Long> hashes = new HashMap<>();
  private final List<Shape.Column> columns;

  Histories(Shape shape) {
    columns = shape.columns();
  }

  /** Returns what the source's own statements said that they did. */
  static Histories traced(Load load) throws IOException {
    Histories histories = new Histories(load.workload.shape());
    Event.read(load.trace()).stream()
        .filter(event -> event.transaction() > 0)
        .forEach(histories::add);
    return histories;
  }

  void add(Event event) {
    String row = event.table() + " " + event.id();
    long hash = (hashes.getOrDefault(row, 1L) ^ event.op()) * FNV_PRIME;
    for (int i = 0; i < event.values().size(); i++) {
      String text = canonical(columns.get(i).type(), event.values().get(i));
      for (int at = 0; at <= text.length(); at++) {
        hash = (hash ^ (at < text.length() ? text.charAt(at) : '\t')) * FNV_PRIME;
      }
    }
    hashes.put(row, hash);
  }

  /** Producers differ in how many zeros they leave at the end of a fraction. */
  private static String canonical(Shape.Type type, String text) {
    if (type == Shape.Type.NUMERIC) {
      return new BigDecimal(text).stripTrailingZeros().toString();
    }
    if (type != Shape.Type.TIMESTAMPTZ || !text.endsWith("Z") || !text.contains(".")) {
      return text;
    }
    int end = text.length() - 1;
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end) + "Z";
  }

  void requireSame(Histories published) {
    hashes.forEach(
        (row, hash) -> {
          if (!hash.equals(published.hashes.get(row))) {
            throw new IllegalStateException(
                "The topic's changes of " + row + " differ from the source's.");
          }
        });
    if (published.hashes.size() != hashes.size()) {
      throw new IllegalStateException(
          "The topic has changes of rows that the source did not change.");
    }
  }
}
