package dev.highwater.capture.mysql;

import dev.highwater.Change;
import dev.highwater.TableName;
import dev.highwater.capture.spi.LogEntry;
import dev.highwater.spi.Check.Finding;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The tables whose copy has met a row that cannot be read. Their other changes are still published.
 * Correcting such a row logs its old values, which the stream cannot read either, so that is when
 * the copy is tried again. Safe for many threads.
 */
final class StalledCopies {
  private record Stall(String ddl, Finding finding) {}

  private final Runnable onChange;
  private final Map<TableName, Stall> stalls = new HashMap<>();
  private final Map<TableName, Long> correctedAt = new HashMap<>();
  private long corrections;

  StalledCopies(Runnable onChange) {
    this.onChange = onChange;
  }

  /** Returns the moment for {@link #add}, of a snapshot that is about to be taken. */
  synchronized long now() {
    return corrections;
  }

  /** Does nothing if the row may have been corrected since the snapshot. */
  synchronized void add(Definition table, Finding finding, long snapshot) {
    if (correctedAt.getOrDefault(table.name(), 0L) <= snapshot) {
      stalls.put(table.name(), new Stall(table.ddl(), finding));
      onChange.run();
    }
  }

  /** Takes each entry of the stream. */
  void follow(LogEntry entry) {
    if (entry instanceof LogEntry.Missed missed) {
      release(missed.table());
    } else if (entry instanceof LogEntry.Changed changed
        && changed.change() instanceof Change.Truncate) {
      release(changed.change().table());
    }
  }

  private synchronized void release(TableName table) {
    correctedAt.put(table, ++corrections);
    if (stalls.remove(table) != null) {
      onChange.run();
    }
  }

  /** Returns why the table is not copied, unless it has been altered since. */
  synchronized Optional<Finding> obstacleOf(Definition table) {
    return Optional.ofNullable(stalls.get(table.name()))
        .filter(stall -> stall.ddl().equals(table.ddl()))
        .map(Stall::finding);
  }
}
