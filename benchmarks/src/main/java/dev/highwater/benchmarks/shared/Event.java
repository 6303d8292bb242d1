package dev.highwater.benchmarks.shared;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * One row change as the source's own statement returned it: a line of a trace, separated by tabs.
 *
 * @param op {@code c}, {@code u} or {@code d}
 * @param transaction counts from 1; 0 for the rows that exist before the clock starts
 * @param values the new row, or only the key of a deleted one, with times in ISO-8601
 */
public record Event(char op, String table, long transaction, List<String> values) {
  public static List<Event> read(Path trace) throws IOException {
    try (Stream<String> lines = Files.lines(trace)) {
      return lines.map(Event::parse).toList();
    }
  }

  private static Event parse(String line) {
    List<String> fields = List.of(line.split("\t", -1));
    return new Event(
        line.charAt(0),
        fields.get(1),
        Long.parseLong(fields.get(2)),
        fields.subList(3, fields.size()));
  }

  public String id() {
    return values.get(0);
  }

  public boolean isDelete() {
    return op == 'd';
  }
}
