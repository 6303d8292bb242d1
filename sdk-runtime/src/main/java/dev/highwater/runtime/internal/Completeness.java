package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import dev.highwater.spi.Ledger;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which tables a stage has whole. A table is whole while every queue has seen one backfill from
 * begin to end, with nothing missed since, and that backfill has been swept.
 *
 * <p>It is kept in the ledger's notes. A queue writes only its own, so queues need no lock.
 */
final class Completeness {
  /** A backfill that every queue has seen whole. */
  record Sweep(TableName table, long id, Position snapshot) {}

  /**
   * By queue: a backfill's id, and once it has ended also its count of queues and first snapshot.
   */
  private static final String SEEN = "seen";

  /** The id of the last backfill that was swept. */
  private static final String SWEPT = "swept";

  /** The id of the target's table. */
  private static final Name TARGET_ID = new Name("target", "");

  /** How often and when a backfill was last asked for. */
  private static final String ASKED = "asked";

  private record Name(String kind, String queue) {}

  private final Ledger ledger;
  private final String prefix;
  private final Map<TableName, Map<Name, String>> tables = new HashMap<>();

  Completeness(String stage, Ledger ledger) {
    this.ledger = ledger;
    this.prefix = stage + " ";
    ledger
        .notes(prefix)
        .forEach(
            (name, value) -> {
              String[] parts = name.split(" ", 4);
              notesOf(TableName.parse(parts[3]))
                  .put(new Name(parts[1], URLDecoder.decode(parts[2], UTF_8)), value);
            });
  }

  /** A hole or a new epoch: what the queue saw before proves nothing. */
  void missedChanges(String queue) {
    List.copyOf(tables.keySet()).forEach(table -> set(table, new Name(SEEN, queue), null));
  }

  /**
   * A table that was made anew holds none of what arrived before.
   *
   * @return whether it replaces one
   */
  boolean writesTo(TableName table, String targetTableId) {
    String former = notesOf(table).get(TARGET_ID);
    if (targetTableId.equals(former)) {
      return false;
    }
    forget(table, kind -> true);
    set(table, TARGET_ID, targetTableId);
    return former != null;
  }

  Map<TableName, String> targetTableIds() {
    Map<TableName, String> ids = new HashMap<>();
    tables.forEach((table, notes) -> ids.compute(table, (unused, none) -> notes.get(TARGET_ID)));
    return ids;
  }

  /** Does nothing if the table has been made anew since it had this id. */
  void dropped(TableName table, @Nullable String targetTableId) {
    if (Objects.equals(targetTableId, notesOf(table).get(TARGET_ID))) {
      forget(table, SEEN::equals);
    }
  }

  /** Changes of other tables pass by from now on. */
  void keepOnly(Predicate<TableName> needed) {
    tables.keySet().stream()
        .filter(needed.negate())
        .toList()
        .forEach(table -> forget(table, kind -> true));
  }

  /**
   * Takes a heartbeat's word on the backfills that are open or due. Such a table may have changed
   * without the log saying so, and is not whole from here on. A backfill of any other never ends.
   */
  void expect(Set<TableName> coming, String queue) {
    Name name = new Name(SEEN, queue);
    for (TableName table : List.copyOf(tables.keySet())) {
      String seen = notesOf(table).get(name);
      if (seen != null && coming.contains(table)) {
        // The id stays, because an agent that crashed just after the end sends that again.
        set(table, name, seen.split(" ", 2)[0]);
      } else if (seen != null && !seen.contains(" ")) {
        set(table, name, null);
      }
    }
  }

  void began(TableName table, long backfill, String queue) {
    set(table, new Name(SEEN, queue), Long.toString(backfill));
  }

  void ended(Event.BackfillEnd end, int queues, String queue) {
    Name name = new Name(SEEN, queue);
    if (Long.toString(end.id()).equals(notesOf(end.table()).get(name))) {
      // A skipped copy stands for rows loaded beforehand. It cannot make up for a later loss.
      String swept = notesOf(end.table()).get(new Name(SWEPT, ""));
      boolean mends =
          !end.firstSnapshot().equals(Position.START)
              || swept == null
              || swept.equals(Long.toString(end.id()));
      set(end.table(), name, mends ? end.id() + " " + queues + " " + end.firstSnapshot() : null);
    }
  }

  private Optional<Sweep> seenWhole(TableName table) {
    Map<String, Long> queuesByEnd =
        notesOf(table).entrySet().stream()
            .filter(note -> note.getKey().kind().equals(SEEN) && note.getValue().contains(" "))
            .collect(Collectors.groupingBy(Map.Entry::getValue, Collectors.counting()));
    return queuesByEnd.entrySet().stream()
        .filter(end -> end.getValue() >= Integer.parseInt(end.getKey().split(" ", 3)[1]))
        .map(end -> end.getKey().split(" ", 3))
        .map(parts -> new Sweep(table, Long.parseLong(parts[0]), Position.parse(parts[2])))
        .max(Comparator.comparing(Sweep::snapshot));
  }

  private boolean isSwept(Sweep sweep) {
    return Long.toString(sweep.id()).equals(notesOf(sweep.table()).get(new Name(SWEPT, "")));
  }

  List<Sweep> dueSweeps() {
    return List.copyOf(tables.keySet()).stream()
        .flatMap(table -> seenWhole(table).stream())
        .filter(sweep -> !isSwept(sweep))
        .sorted(Comparator.comparing(Sweep::id).reversed())
        .toList();
  }

  void swept(Sweep sweep) {
    set(sweep.table(), new Name(SWEPT, ""), Long.toString(sweep.id()));
  }

  boolean isWhole(TableName table) {
    return seenWhole(table).filter(this::isSwept).isPresent();
  }

  /** Whether the queue has seen a backfill of the table begin, and has missed nothing since. */
  boolean hasSeenBackfill(TableName table, String queue) {
    return notesOf(table).containsKey(new Name(SEEN, queue));
  }

  Optional<Asking> asked(TableName table) {
    return Optional.ofNullable(notesOf(table).get(new Name(ASKED, ""))).map(Asking::parse);
  }

  void asked(TableName table, Asking asking) {
    set(table, new Name(ASKED, ""), asking.toString());
  }

  private Map<Name, String> notesOf(TableName table) {
    return tables.computeIfAbsent(table, unused -> new HashMap<>());
  }

  private void forget(TableName table, Predicate<String> kinds) {
    notesOf(table).keySet().stream()
        .filter(name -> kinds.test(name.kind()))
        .toList()
        .forEach(name -> set(table, name, null));
  }

  private void set(TableName table, Name name, @Nullable String value) {
    String old = value == null ? notesOf(table).remove(name) : notesOf(table).put(name, value);
    if (!Objects.equals(old, value)) {
      ledger.note(
          prefix + name.kind() + " " + URLEncoder.encode(name.queue(), UTF_8) + " " + table, value);
    }
  }
}
