package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Shape;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What the source's application does. The same size always gives the same changes. */
enum Workload {
  INSERTS(150_000, 200_000),
  UPDATES(150_000, 150_000),
  MIXED(150_000, 200_000),
  WIDE(30_000, 40_000),
  ONE_ROW(100_000, 100_000),
  MANY_TABLES(40_000, 200_000);

  /** Changes are written this many at a time. */
  static final int STEP = 100;

  private static final int TABLES = 200;
  private static final int HOT_KEYS = 100;
  private static final int MIXED_ROWS = 10_000;

  /** Sizes at which a run of a sink alone, and of a capture alone, takes a few seconds. */
  final int sinkChanges;

  final int captureChanges;

  Workload(int sinkChanges, int captureChanges) {
    this.sinkChanges = sinkChanges;
    this.captureChanges = captureChanges;
  }

  Shape shape() {
    return this == WIDE ? Shape.WIDE : Shape.NARROW;
  }

  List<String> tables() {
    return IntStream.range(0, this == MANY_TABLES ? TABLES : 1)
        .mapToObj(number -> number == 0 ? "orders" : "orders_" + number)
        .toList();
  }

  /** Returns how many rows the first table has before the changes, with ids from 0. */
  int existingRows(int changes) {
    return switch (this) {
      case UPDATES -> changes / 3;
      case MIXED, ONE_ROW -> MIXED_ROWS;
      case INSERTS, WIDE, MANY_TABLES -> 0;
    };
  }

  boolean rewrites() {
    return this == UPDATES || this == MIXED || this == ONE_ROW;
  }

  /** Writes and commits the changes of one step, counted from 0. */
  void write(Writes out, long step, int existing) throws SQLException {
    switch (this) {
      case INSERTS, WIDE -> out.insert(0, step * STEP, STEP);
      case UPDATES -> out.update(scattered(step * STEP, STEP, existing));
      case MIXED -> mix(out, step, existing + step * 50);
      case ONE_ROW -> {
        for (long pair = step * STEP / 2; pair < (step + 1) * STEP / 2; pair++) {
          out.insert(0, existing + pair, 1);
          out.commit();
          out.update(scattered(pair, 1, existing));
          out.commit();
        }
      }
      case MANY_TABLES -> {
        for (long part = step * 10; part < (step + 1) * 10; part++) {
          out.insert((int) (part % TABLES), part / TABLES * 10, 10);
        }
      }
    }
    out.commit();
  }

  /** Every fifth id is deleted in its turn, so updates keep to the others. */
  private static void mix(Writes out, long step, long next) throws SQLException {
    Random random = new Random(step);
    out.update(random.longs(HOT_KEYS, next).filter(id -> id % 5 != 0).distinct().limit(25));
    out.update(random.longs(0, HOT_KEYS).distinct().limit(15));
    out.delete(LongStream.range(step * 10, (step + 1) * 10).map(n -> HOT_KEYS + 5 * n));
    out.insert(0, next, 50);
  }

  private static LongStream scattered(long first, int rows, int among) {
    return LongStream.range(first, first + rows).map(n -> n * Orders.PRIME % among);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
