package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.runtime.internal.peer.PeerOrder;
import dev.highwater.spi.Dedupe.RowId;
import dev.highwater.spi.Ledger;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps another producer's repeated and outdated changes from the handlers. Its positions do not
 * rise along a queue, so every row has a mark: the commit and ordinal of its last change, and a
 * digest by which a repeat differs from another change at the same place in the log.
 */
final class PeerMarks {
  /** Marks are kept under one name for all queues, since a row can move between them. */
  private static final String ALL_QUEUES = "peer";

  private static final int MOST_IN_MEMORY = 100_000;

  private final Plan plan;

  /** For a pipeline with neither a database nor a dedupe store. */
  private final Map<RowId, Position> recent = new LinkedHashMap<>();

  PeerMarks(Plan plan) {
    this.plan = plan;
  }

  private boolean areStored() {
    return plan.sink() == null ? plan.dedupe() != null : plan.sink().hasConnection();
  }

  private synchronized Map<RowId, Position> recent(Set<RowId> rows) {
    Map<RowId, Position> found = new HashMap<>();
    rows.stream().filter(recent::containsKey).forEach(row -> found.put(row, recent.get(row)));
    return found;
  }

  private synchronized void remember(Map<RowId, Position> marks) {
    marks.keySet().forEach(recent::remove);
    recent.putAll(marks);
    for (Iterator<RowId> oldest = recent.keySet().iterator();
        recent.size() > MOST_IN_MEMORY;
        oldest.remove()) {
      oldest.next();
    }
  }

  private Map<RowId, Position> read(Ledger ledger, List<Change<Row>> changes) {
    Set<RowId> rows = changes.stream().map(PeerMarks::rowOf).collect(Collectors.toSet());
    return rows.isEmpty() || !areStored()
        ? recent(rows)
        : new HashMap<>(ledger.handled(ALL_QUEUES, rows));
  }

  private static RowId rowOf(Change<Row> change) {
    return new RowId("peer " + change.position().epoch() + " " + change.table(), change.key());
  }

  /** Returns the position that a mark of this change's row stands for. */
  private static Position positionOf(Position mark, Change<Row> change) {
    return new Position(
        change.position().epoch(), /* commit= */ mark.epoch(), /* ordinal= */ mark.commit());
  }

  /** As {@link Stage#versions}. */
  Map<Change<Row>, Position> versions(Ledger ledger, List<Change<Row>> changes) {
    Map<RowId, Position> marks = read(ledger, changes);
    IdentityHashMap<Change<Row>, Position> versions = new IdentityHashMap<>();
    for (Change<Row> change : changes) {
      Position mark = marks.get(rowOf(change));
      if (mark != null) {
        versions.put(change, positionOf(mark, change));
      }
    }
    return versions;
  }

  Guard guard(Pass pass) {
    return new Guard(pass);
  }

  /** One transaction's use of the marks. */
  final class Guard {
    private final Pass pass;
    private final Map<RowId, Position> known;
    private final Map<RowId, Position> raised = new HashMap<>();

    private Guard(Pass pass) {
      this.pass = pass;
      this.known =
          read(
              pass.transaction.ledger(),
              pass.messages.stream()
                  .filter(message -> message.peer() != null && pass.from.replay() == null)
                  .flatMap(message -> Stream.ofNullable(message.change()))
                  .toList());
    }

    /** Whether the handlers have yet to get the change. If so, it counts as had from now on. */
    boolean admits(Change<Row> change) {
      if (change instanceof Change.Backfilled && pass.from.replay() != null) {
        return false;
      }
      Position position = change.position();
      Position mark =
          new Position(
              /* epoch= */ position.commit(), /* commit= */ position.ordinal(), digest(change));
      Position last = known.getOrDefault(rowOf(change), Position.START);
      boolean again =
          mark.ordinal() == last.ordinal()
              && !(change instanceof Change.Backfilled)
              && PeerOrder.areLoggedTogether(position, positionOf(last, change));
      if (again || !mark.isAfter(last)) {
        return false;
      }
      known.put(rowOf(change), mark);
      raised.put(rowOf(change), mark);
      return true;
    }

    void save() {
      if (raised.isEmpty() || pass.from.replay() != null) {
        return;
      }
      if (!areStored()) {
        pass.afterCommit.add(() -> remember(raised));
        return;
      }
      Ledger ledger = pass.transaction.ledger();
      ledger.markHandled(ALL_QUEUES, raised);
      if (plan.sink() == null) {
        // The dedupe store has them, and memory need not.
        ledger.forgetHandled(ALL_QUEUES);
      }
    }
  }

  private static long digest(Change<Row> change) {
    StringBuilder text = new StringBuilder(change.operation().name());
    if (change instanceof Change.Upsert<Row> upsert) {
      for (int i = 0; i < upsert.row().schema().fields().size(); i++) {
        Object value = upsert.row().value(i);
        String written = String.valueOf(value);
        text.append(value instanceof String ? written.length() : -1).append(':').append(written);
      }
    }
    return UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).getLeastSignificantBits()
        & Long.MAX_VALUE;
  }
}
