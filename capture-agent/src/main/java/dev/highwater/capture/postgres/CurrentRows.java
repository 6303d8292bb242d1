package dev.highwater.capture.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType;
import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.capture.internal.ChunkPages;
import dev.highwater.capture.internal.Halving;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.Pages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table's rows, as each statement finds them. */
final class CurrentRows implements SourceRows.Table {
  private static final Duration LONGEST_COMMIT = Duration.ofSeconds(30);
  private static final Duration PAUSE = Duration.ofMillis(20);

  /** A writer keeps its locks until its commit can be seen. Other users' states may be hidden. */
  private static final String MAY_WAIT_FOR_STANDBY =
      """
      SELECT DISTINCT virtualtransaction FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
      WHERE current_setting('synchronous_standby_names') <> '' AND mode = 'RowExclusiveLock'
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND pid IS NOT NULL AND a.state IS DISTINCT FROM 'idle in transaction'
      """;

  private final Sql sql;
  private final Table table;
  private final TableSchema schema;
  private final long estimate;

  CurrentRows(Sql sql, Table table, long estimate) {
    this.sql = sql;
    this.table = table;
    this.schema = table.projection().schema();
    this.estimate = estimate;
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public long estimate() {
    return estimate;
  }

  @Override
  public Pages<Row> scan(KeyRange range) {
    String filter = bound(">=", range.from()) + " AND " + bound("<=", range.to());
    return new ChunkPages(new TableScan(sql, table, 0, estimate, filter)::next);
  }

  private String bound(String comparison, @Nullable String value) {
    if (value == null) {
      return "true";
    }
    KeyIndex.Part first = table.key().orElseThrow().parts().get(0);
    String literal = Sql.literal(input(0, value));
    try {
      sql.execute("SELECT " + first.cast(literal));
    } catch (SqlFailure failure) {
      throw failure.isRefusedValue() ? new IllegalArgumentException(failure.getMessage()) : failure;
    }
    return first.compare(comparison, literal);
  }

  @Override
  public List<Row> find(List<Key> keys) {
    awaitCommitsInFlight();
    return Halving.find(keys, this::lookUp);
  }

  /** A commit that waits for a synchronous standby is in the log, and queries do not see it yet. */
  private void awaitCommitsInFlight() {
    long deadline = System.nanoTime() + LONGEST_COMMIT.toNanos();
    List<String> writers = sql.list(MAY_WAIT_FOR_STANDBY, row -> row.getString(1));
    while (!writers.isEmpty()) {
      if (System.nanoTime() - deadline > 0) {
        throw new Outage(
            "A transaction of the source has been writing, or waiting for a synchronous standby, for "
                + LONGEST_COMMIT.toSeconds()
                + " s. The target may be ahead of what the source shows. Try again once it has ended.");
      }
      LockSupport.parkNanos(PAUSE.toNanos());
      writers.retainAll(sql.list(MAY_WAIT_FOR_STANDBY, row -> row.getString(1)));
    }
  }

  private Optional<List<Row>> lookUp(List<Key> keys) {
    List<Row> rows = new ArrayList<>();
    try {
      TableScan scan = new TableScan(sql, table, 0, estimate, isAmong(keys));
      scan.all(rows::add);
      return Optional.of(Collections.unmodifiableList(rows));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    } catch (SqlFailure failure) {
      if (failure.isBadData()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private String isAmong(List<Key> keys) {
    KeyIndex key = table.key().orElseThrow();
    List<String> names = new ArrayList<>();
    List<String> matches = new ArrayList<>();
    for (KeyIndex.Part part : key.parts()) {
      String name = "k" + names.size();
      names.add(name);
      // A key that the user chose may be of a type with no equality, but every type has a text.
      matches.add(
          key.indexed()
              ? part.compare("=", "u." + name)
              : "format('%%s', %s) = format('%%s', %s)"
                  .formatted(part.value(), part.cast("u." + name)));
    }
    String values =
        keys.stream()
            .map(
                each ->
                    IntStream.range(0, names.size())
                        .mapToObj(i -> Sql.literal(input(i, each.values().get(i))) + "::text")
                        .collect(joining(", ", "(", ")")))
            .collect(joining(", "));
    return "EXISTS (SELECT FROM (VALUES %s) u (%s) WHERE %s)"
        .formatted(values, String.join(", ", names), String.join(" AND ", matches));
  }

  private String input(int part, Object value) {
    ColumnType type = schema.fields().get(schema.indexOf(schema.key().get(part))).type();
    String text =
        type.array() && value instanceof String literal
            ? literal
            : TextForms.input(type.kind(), value);
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("PostgreSQL holds no NUL character.");
    }
    return text;
  }
}
