package dev.highwater.jdbc.internal.mysql;

import static java.util.stream.Collectors.joining;

import dev.highwater.jdbc.internal.Sql;
import dev.highwater.spi.SinkException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps statements within the server's {@code max_allowed_packet}. */
final class Packets {
  /** Far below any server's default. */
  private static final int SAFE_BYTES = 1 << 20;

  private static final int MOST_ROWS = 500;

  /** A statement that the server prepares takes 65,535. */
  private static final int MOST_PARAMETERS = 20_000;

  private Packets() {}

  /** Cuts rows into runs that each make a statement of safe size, or else hold a single row. */
  static <T> List<List<T>> split(
      List<T> rows, Function<T, List<? extends @Nullable Object>> parameters) {
    List<List<T>> runs = new ArrayList<>();
    int start = 0;
    long bytes = 0;
    int count = 0;
    for (int i = 0; i < rows.size(); i++) {
      List<? extends @Nullable Object> values = parameters.apply(rows.get(i));
      long size = 0;
      for (Object value : values) {
        size += bound(value);
      }
      if (i > start
          && (i - start == MOST_ROWS
              || bytes + size > SAFE_BYTES
              || count + values.size() > MOST_PARAMETERS)) {
        runs.add(rows.subList(start, i));
        start = i;
        bytes = 0;
        count = 0;
      }
      bytes += size;
      count += values.size();
    }
    if (start < rows.size()) {
      runs.add(rows.subList(start, rows.size()));
    }
    return runs;
  }

  /** Runs {@code before VALUES (...), ... after} for all the rows. */
  static void insert(Sql sql, String before, List<List<@Nullable Object>> rows, String after) {
    for (List<List<@Nullable Object>> run : split(rows, row -> row)) {
      sql.update(
          run.stream().map(Packets::tuple).collect(joining(", ", before + " values ", after)),
          toBind(run.stream().flatMap(List::stream)));
    }
  }

  private static String tuple(List<@Nullable Object> row) {
    return row.stream().map(Packets::place).collect(joining(", ", "(", ")"));
  }

  /** Returns what stands for a value in a statement. */
  static String place(@Nullable Object value) {
    return value instanceof ExactJson json ? json.expression() : "?";
  }

  /** Returns the parameter of each value's {@link #place}. */
  static Object[] toBind(Stream<?> values) {
    return values.map(value -> value instanceof ExactJson json ? json.text() : value).toArray();
  }

  /** Returns {@code (?, ?, ...)}. */
  static String list(int size) {
    return "(" + "?, ".repeat(size - 1) + "?)";
  }

  static Object[] concat(List<?> first, List<?> second) {
    return Stream.concat(first.stream(), second.stream()).toArray();
  }

  /** A server that gets too large a packet hangs up, which would look like an outage for ever. */
  static void check(Sql sql, String statement, @Nullable Object[] parameters) {
    if (statement.length() + Stream.of(parameters).mapToLong(Packets::bound).sum() <= SAFE_BYTES) {
      return;
    }
    long size = statement.length() + Stream.of(parameters).mapToLong(Packets::size).sum();
    long[] limits =
        sql.first(
                "select @@max_allowed_packet, @@global.max_allowed_packet",
                row -> new long[] {row.getLong(1), row.getLong(2)})
            .orElseThrow();
    if (size > limits[0] && size > limits[1]) {
      throw SinkException.blocking(
          "A row needs a statement of "
              + size
              + " bytes, and the target's max_allowed_packet is "
              + limits[1]
              + ".\nRaise it in the server's configuration, and run: SET GLOBAL max_allowed_packet = "
              + Math.min(1L << 30, Long.highestOneBit(size) * 4)
              + ";");
    }
    if (size > limits[0]) {
      sql.discard();
      throw new SinkException(
          SinkException.Kind.PASSING,
          "A connection is replaced to get the target's new max_allowed_packet.",
          null);
    }
  }

  /** Returns quickly what {@link #size} cannot exceed. */
  private static long bound(@Nullable Object value) {
    return value instanceof String text ? 3L * text.length() + 4 : size(value);
  }

  /** Drivers send bytes as hexadecimal digits, and escape a few characters of text. */
  private static long size(@Nullable Object value) {
    if (value instanceof String text) {
      return 4
          + text.chars()
              .mapToLong(
                  c ->
                      c >= 0x800 && !Character.isSurrogate((char) c)
                          ? 3
                          : c >= 0x80 || "\0\n\r\\'\"\032".indexOf(c) >= 0 ? 2 : 1)
              .sum();
    }
    if (value instanceof ExactJson json) {
      return json.expression().length() + bound(json.text());
    }
    return value instanceof byte[] bytes
        ? 2L * bytes.length + 12
        : value instanceof BigDecimal ? 70 : 24;
  }
}
