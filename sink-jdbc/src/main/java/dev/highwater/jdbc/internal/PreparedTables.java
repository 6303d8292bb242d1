package dev.highwater.jdbc.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** What is known of target tables. People alter them, so the knowledge goes stale. */
final class PreparedTables {
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

  private record Known(PreparedTable table, long freshUntil) {}

  private final Map<TableSchema, Known> known = new ConcurrentHashMap<>();

  /** For a shape that the table has left behind, the position at which it was seen in use again. */
  private final Map<TableSchema, Position> returned = new ConcurrentHashMap<>();

  void noteReturn(TableSchema schema, Position position) {
    returned.merge(schema, position, Position::max);
    doubt(schema);
  }

  /** Returns what {@link #noteReturn} was told, or {@link Position#START}, and forgets it. */
  Position takeReturn(TableSchema schema) {
    return Objects.requireNonNullElse(returned.remove(schema), Position.START);
  }

  boolean isFresh(TableSchema schema) {
    Known entry = known.get(schema);
    return entry != null && entry.freshUntil() - System.nanoTime() > 0;
  }

  void put(TableSchema schema, PreparedTable table) {
    known.forEach(
        (other, entry) -> {
          if (other.name().equals(schema.name())
              && !entry.table().entry().isSameRevision(table.entry())) {
            doubt(other);
          }
        });
    known.put(schema, new Known(table, System.nanoTime() + FRESH_NANOS));
  }

  PreparedTable get(TableSchema schema) {
    Known entry = known.get(schema);
    if (entry == null) {
      throw new IllegalStateException(schema + " is written before it was prepared");
    }
    return entry.table();
  }

  /** Trouble may mean that the table has been altered, or lead someone to alter it. */
  void doubtingOnTrouble(TableName name, Tally tally, Runnable work) {
    int refusedBefore = tally.refused();
    boolean smooth = false;
    try {
      work.run();
      smooth = tally.refused() == refusedBefore;
    } finally {
      if (!smooth) {
        doubtAll(Set.of(name));
      }
    }
  }

  void doubtAll(Set<TableName> names) {
    known.keySet().stream().filter(schema -> names.contains(schema.name())).forEach(this::doubt);
  }

  /** Has the table looked at again before its next use. */
  void doubt(TableSchema schema) {
    known.computeIfPresent(schema, (unused, entry) -> new Known(entry.table(), System.nanoTime()));
  }
}
