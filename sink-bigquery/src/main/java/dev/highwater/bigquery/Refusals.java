package dev.highwater.bigquery;

import com.google.cloud.bigquery.FieldValueList;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.spi.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the changes that could not be written. BigQuery rejects a row only at the commit, which
 * then fails; from here the next attempt learns to refuse that change and write the rest.
 */
final class Refusals {
  private static final int REMEMBERED = 50_000;
  private static final int KEYS_PER_QUERY = 1000;

  /**
   * The cause is BigQuery's, if it was the one to refuse. The time is unset until a write has said
   * so.
   */
  private record Memory(@Nullable String cause, @Nullable Instant triedAt) {}

  private final Jobs jobs;
  private final Duration pause;
  private final Cache<String, Memory> changes =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED).build();

  /**
   * The runtime retries parked changes every few seconds. BigQuery is asked once in {@code pause}.
   */
  Refusals(Jobs jobs, Duration pause) {
    this.jobs = jobs;
    this.pause = pause;
  }

  void rejected(Change<Row> change, String cause) {
    changes.put(
        change.id(),
        new Memory(
            "BigQuery rejects a row of " + change.table() + ". Correct it in the source.\n" + cause,
            null));
  }

  /** Returns why BigQuery has lately rejected the change, if it has. */
  @Nullable String rejection(Change<Row> change) {
    // Working out an id is slow beside encoding a row.
    Memory memory = changes.size() == 0 ? null : changes.getIfPresent(change.id());
    return memory == null ? null : memory.cause();
  }

  /**
   * Leaves out the refusals of changes that a whole newer row, a delete or a cut has overtaken,
   * unless a history needs every change.
   */
  List<Outcome.Refusal> standing(MirrorTable table, List<Outcome.Refusal> refusals) {
    Instant now = Instant.now();
    List<Change<Row>> due = new ArrayList<>();
    for (Outcome.Refusal refusal : refusals) {
      String id = refusal.change().id();
      Memory memory = changes.getIfPresent(id);
      if (memory == null || memory.triedAt() == null) {
        changes.put(id, new Memory(memory == null ? null : memory.cause(), now));
      } else if (!now.isBefore(memory.triedAt().plus(pause))) {
        due.add(refusal.change());
      }
    }
    Set<String> overtaken = new HashSet<>();
    for (List<Change<Row>> some : Lists.partition(due, KEYS_PER_QUERY)) {
      Map<String, Position> whole = table.hasHistory() ? Map.of() : wholeVersions(table, some);
      Position cut = whole.getOrDefault(LogRows.CUT, Position.START);
      for (Change<Row> change : some) {
        // With the cause forgotten, the next attempt offers the row to BigQuery again.
        changes.put(change.id(), new Memory(null, now));
        if (whole.getOrDefault(change.key().text(), cut).max(cut).isAfter(change.position())) {
          overtaken.add(change.id());
          changes.invalidate(change.id());
        }
      }
    }
    return refusals.stream().filter(refusal -> !overtaken.contains(refusal.change().id())).toList();
  }

  private Map<String, Position> wholeVersions(MirrorTable table, List<Change<Row>> refused) {
    MirrorTable.Found found = table.find();
    Map<String, Position> whole = new HashMap<>();
    if (found != null) {
      List<String> keys =
          Stream.concat(Stream.of(LogRows.CUT), refused.stream().map(change -> change.key().text()))
              .toList();
      for (FieldValueList row :
          jobs.query(
              found.fold().wholeVersions(found.merged().from()),
              Map.of("keys", Jobs.texts(keys)))) {
        whole.put(row.get(0).getStringValue(), LogRows.position(row.get(1).getBytesValue()));
      }
    }
    return whole;
  }
}
