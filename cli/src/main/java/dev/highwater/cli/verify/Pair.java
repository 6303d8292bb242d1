package dev.highwater.cli.verify;

import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a source table and its mirror. */
final class Pair {
  /** How many values name a row that has no key. */
  private static final int NAMING_VALUES = 4;

  /**
   * Both sides of one key.
   *
   * @param row the source's
   * @param columns those that differ, if both sides have the row
   */
  record Reading(
      Key key, MirroredTable.State state, @Nullable Row row, Look look, List<String> columns) {
    /** Whether the key finds a row that belongs to another, as in a column that ignores case. */
    boolean isTaken() {
      return look.occupied() && look.target() == Comparison.ABSENT;
    }
  }

  final TableSchema schema;
  final MirroredTable target;
  private final SourceRows.Table source;
  private final Comparison comparison;

  Pair(SourceRows.Table source, MirroredTable target) {
    this.schema = source.schema();
    this.source = source;
    this.target = target;
    this.comparison = new Comparison(schema, target);
  }

  String identity(Key key) {
    return comparison.identity(key.values());
  }

  /** With {@code asPrinted} the target is asked how it prints each row, which is slow but exact. */
  Scan scanSource(KeyRange range, int rate, boolean asPrinted) {
    return new Scan(
        source.scan(range),
        rows -> sightings(rows, asPrinted ? target.printed(rows) : Map.of()),
        rate);
  }

  private List<Sighting> sightings(List<Row> rows, Map<Integer, @Nullable String[]> printed) {
    List<Sighting> sightings = new ArrayList<>(rows.size());
    for (Row row : rows) {
      @Nullable String @Nullable [] texts =
          printed.isEmpty() ? null : printed.get(sightings.size());
      sightings.add(
          sighting(
              schema.isAppendOnly() ? firstValues(row) : comparison.keyOf(row),
              texts == null ? comparison.expected(row) : texts,
              1));
    }
    return sightings;
  }

  Scan scanTarget(KeyRange range, int rate) {
    return new Scan(
        target.scan(range),
        rows -> rows.stream().map(row -> sighting(row.key().values(), row.texts(), -1)).toList(),
        rate);
  }

  /** A row that has no key is known by all its values. */
  private Sighting sighting(List<Object> name, @Nullable String[] texts, int surplus) {
    long digest = comparison.digest(texts);
    String identity = schema.isAppendOnly() ? Long.toHexString(digest) : comparison.identity(name);
    return new Sighting(identity, name, digest, Comparison.weight(texts), surplus, false);
  }

  private List<Object> firstValues(Row row) {
    return IntStream.range(0, Math.min(NAMING_VALUES, schema.fields().size() - 1))
        .<Object>mapToObj(i -> Findings.shortened(String.valueOf(row.value(i))))
        .toList();
  }

  /** Reads the target first, so that the source's row is at least as new as its state. */
  List<Reading> read(List<Key> keys) {
    List<MirroredTable.State> states = target.find(keys);
    Map<String, Row> found = new HashMap<>();
    source.find(keys).forEach(row -> found.put(comparison.identity(comparison.keyOf(row)), row));
    List<Reading> readings = new ArrayList<>();
    List<Integer> doubted = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      Row row = found.get(identity(keys.get(i)));
      readings.add(
          reading(keys.get(i), states.get(i), row, row == null ? null : comparison.expected(row)));
      if (row != null && !readings.get(i).look().isEqual()) {
        doubted.add(i);
      }
    }
    target
        .printed(doubted.stream().map(i -> Objects.requireNonNull(readings.get(i).row())).toList())
        .forEach(
            (index, texts) -> {
              Reading first = readings.get(doubted.get(index));
              readings.set(
                  doubted.get(index), reading(first.key(), first.state(), first.row(), texts));
            });
    return readings;
  }

  private Reading reading(
      Key key,
      MirroredTable.State state,
      @Nullable Row row,
      @Nullable String @Nullable [] expected) {
    MirroredTable.Stored stored = state.row();
    List<String> columns =
        stored == null || expected == null
            ? List.of()
            : comparison.differing(expected, stored.texts());
    boolean isOwn =
        stored != null
            && (identity(stored.key()).equals(identity(key))
                || (expected != null && Collections.disjoint(columns, schema.key())));
    return new Reading(
        row == null ? key : row.key(),
        state,
        row,
        new Look(
            comparison.digest(expected),
            stored != null && isOwn ? comparison.digest(stored.texts()) : Comparison.ABSENT,
            stored != null,
            state.lastChange()),
        isOwn ? columns : List.of());
  }
}
