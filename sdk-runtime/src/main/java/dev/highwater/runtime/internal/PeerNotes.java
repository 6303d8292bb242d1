package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import dev.highwater.spi.Ledger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the queues of another producer's topic share through the ledger: their epoch, and the losses
 * that only a new snapshot or a repair makes good. Each note is the broker's time of it and a text.
 */
final class PeerNotes {
  private static final String PREFIX = "peer ";
  private static final String EPOCH = "epoch";
  private static final String HOLE = "hole";
  private static final String RELAPSE = "relapse";
  private static final String DDL = "ddl";
  private static final String WAY_OUT =
      "\nRun highwater verify --repair. Or empty the target's tables, since a snapshot removes no row, and have the producer take a new snapshot, not an incremental one.";

  /** A loss that is found for the first time. */
  record News(String text, boolean hole) {}

  private record Note(long at, String text) {
    static Note parse(String stored) {
      String[] parts = stored.split(" ", 2);
      return new Note(Long.parseLong(parts[0]), parts[1]);
    }
  }

  private final String topic;
  private final Map<String, Note> stored;
  private final Map<String, Note> notes;
  private final List<News> news = new ArrayList<>();

  private PeerNotes(String topic, Map<String, Note> stored) {
    this.topic = topic;
    this.stored = stored;
    this.notes = new HashMap<>(stored);
  }

  static PeerNotes read(Ledger ledger, String topic) {
    String prefix = prefix(topic);
    Map<String, Note> stored = new HashMap<>();
    ledger
        .notes(prefix)
        .forEach((name, text) -> stored.put(name.substring(prefix.length()), Note.parse(text)));
    return new PeerNotes(topic, stored);
  }

  private static String prefix(String topic) {
    return PREFIX + topic + " ";
  }

  PeerNotes copy() {
    return new PeerNotes(topic, stored);
  }

  /** Returns the epoch that any queue had entered by the time that the broker stored a message. */
  long epochAt(long storedAt) {
    Note epoch = notes.get(EPOCH);
    return epoch == null || storedAt < epoch.at() ? 0 : Long.parseLong(epoch.text());
  }

  /** Only a {@code whole} snapshot brings what was missed. Any ends a jump in positions. */
  void snapshot(long epoch, long storedAt, boolean whole) {
    if (epoch > epochAt(Long.MAX_VALUE)) {
      notes.put(EPOCH, new Note(storedAt, Long.toString(epoch)));
    }
    // A hole may have taken the first rows of the very snapshot that follows it.
    notes
        .entrySet()
        .removeIf(
            note ->
                (whole ? !note.getKey().equals(EPOCH) : note.getKey().equals(RELAPSE))
                    && note.getValue().at() < storedAt
                    && news.isEmpty());
  }

  void hole(String queue, long offset, long storedAt) {
    String text =
        "Queue "
            + queue
            + " lacks messages before offset "
            + offset
            + ": the broker dropped them unread, by retention or with its disk. Mirrors and handlers have missed those changes."
            + WAY_OUT;
    lose(HOLE, text, storedAt);
  }

  void relapse(String queue, long storedAt) {
    lose(
        RELAPSE,
        "The producer's log positions in queue "
            + queue
            + " have jumped back, as after a failover or a restore of the source."
            + " Changes of rows that the target has are ignored as stale until the producer takes a new snapshot."
            + "\nHave it take one. A snapshot removes no row, so empty the target's tables before it, or run highwater verify --repair after it.",
        storedAt);
  }

  void unfollowed(String warning, long storedAt) {
    lose(DDL, warning, storedAt);
  }

  void renewed(TableName table, long storedAt) {
    lose(
        DDL,
        "The mirror of "
            + table
            + " was set up anew, as after a change of its key, or of its table or columns in the target. It may lack earlier changes, and no backfill follows another producer."
            + WAY_OUT,
        storedAt);
  }

  private void lose(String kind, String text, long storedAt) {
    notes.put(kind, new Note(storedAt, text));
    news.add(new News(text, kind.equals(HOLE)));
  }

  /** Only a mirror goes on lacking something, so only its losses are kept. */
  List<News> save(Ledger ledger, boolean mirror) {
    Set<String> changed = new HashSet<>(stored.keySet());
    changed.addAll(notes.keySet());
    changed.removeIf(
        name ->
            Objects.equals(stored.get(name), notes.get(name)) || !(mirror || name.equals(EPOCH)));
    if (!changed.isEmpty()) {
      ledger.lockNotes();
      Map<String, Note> now = read(ledger, topic).stored;
      for (String name : changed) {
        Note note = notes.get(name);
        // Another queue has written it meanwhile.
        if (Objects.equals(now.get(name), stored.get(name))) {
          ledger.note(prefix(topic) + name, note == null ? null : note.at() + " " + note.text());
        }
      }
    }
    return news;
  }

  /** Returns the report of positions that have jumped back, until a snapshot has ended that. */
  Optional<String> standingRelapse() {
    return Optional.ofNullable(notes.get(RELAPSE)).map(Note::text);
  }

  /** Returns what the mirror lacks, of all topics, each with its way out. */
  static List<String> losses(Ledger ledger) {
    return new TreeMap<>(ledger.notes(PREFIX))
        .entrySet().stream()
            .filter(note -> !note.getKey().endsWith(" " + EPOCH))
            .map(note -> Note.parse(note.getValue()).text())
            .toList();
  }

  /** Forgets the losses that a repair has made good. Positions that have jumped back stay so. */
  static void repaired(Ledger ledger, Instant since) {
    ledger.lockNotes();
    ledger
        .notes(PREFIX)
        .forEach(
            (name, text) -> {
              if ((name.endsWith(" " + HOLE) || name.endsWith(" " + DDL))
                  && Note.parse(text).at() <= since.toEpochMilli()) {
                ledger.note(name, null);
              }
            });
  }
}
