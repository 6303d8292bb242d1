package dev.highwater.soak;

import static java.util.stream.Collectors.joining;

import dev.highwater.runtime.RemoteControl;
import dev.highwater.servers.SqlDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Judges a pipeline whose source is at rest. It takes Highwater's word for when the target has
 * caught up, and then compares at once, with plain SQL.
 */
final class Audit {
  private static final Duration ONE_WAIT = Duration.ofSeconds(15);
  private static final int MOST_SHOWN = 10;

  private final Rig rig;
  private final Signals signals = new Signals();
  private final Journal truth;
  private final Journal handled;
  private long rows;

  Audit(Rig rig) {
    this.rig = rig;
    truth = new Journal("audit.truth", rig.source.database());
    handled = new Journal("handled", rig.target);
  }

  /** Throws with all that is wrong, given the tables that DDL has given a reason to copy. */
  void check(Set<String> tablesToCopy) throws Exception {
    List<String> findings = new ArrayList<>(awaitCaughtUp());
    findings.addAll(some(truth.news().differencesTo(handled.news())));
    rows = 0;
    for (String table :
        rig.source
            .database()
            .query(
                "SELECT table_name FROM information_schema.tables WHERE table_schema = 'shop'")) {
      findings.addAll(compare(table));
    }
    findings.addAll(some(rig.target.query("SELECT 'Parked: ' || cause FROM highwater.parked")));
    findings.addAll(some(rig.target.query("SELECT 'A hole was told at ' || at FROM holes")));
    findings.addAll(some(signals.unexplained(rig.nameServer(), tablesToCopy)));
    if (!findings.isEmpty()) {
      throw new Failure(summary() + "\n" + String.join("\n", findings));
    }
  }

  String summary() {
    return "%s changes committed and %s handled; %s rows compared; %s epoch(s); backfills %s."
        .formatted(truth.count, handled.count, rows, signals.epochs(), signals.backfills());
  }

  /** Waits for as long as the handler gets changes, and then some. */
  private List<String> awaitCaughtUp() throws InterruptedException {
    try (RemoteControl pipeline =
        ConsumerProcess.describe("audit", rig.nameServer(), rig.target.url()).attach()) {
      Instant deadline = Instant.now().plus(Waiting.LIMIT);
      long reached = Motion.lastHandled(rig);
      while (!pipeline.awaitCaughtUp(ONE_WAIT)) {
        rig.workers().forEach(Worker::requireAlive);
        long now = Motion.lastHandled(rig);
        if (now > reached) {
          reached = now;
          deadline = Instant.now().plus(Waiting.LIMIT);
        } else if (Instant.now().isAfter(deadline)) {
          return List.of("The pipeline does not catch up. " + String.join(" ", pipeline.holdUps()));
        }
      }
      return List.of();
    }
  }

  /** Compares the source's columns: the target also has its own, and those that were dropped. */
  private List<String> compare(String table) {
    String select =
        rig.source.columnsOf(table).stream()
            .map(column -> column.substring(0, column.indexOf('|')))
            .map(column -> column.equals("body") ? "md5(body)" : column)
            .collect(joining(", ", "SELECT ", " FROM shop." + table + " ORDER BY id"));
    List<String> source = rig.source.database().query(select);
    rows += source.size();
    try {
      List<String> target = rig.target.query(select);
      List<String> findings = new ArrayList<>();
      if (!source.equals(target)) {
        findings.add(
            "%s differs: %s rows in the source, %s in the target, by %s"
                .formatted(table, source.size(), target.size(), select));
        findings.addAll(some(surplus("  only in the source: ", source, target)));
        findings.addAll(some(surplus("  only in the target: ", target, source)));
      }
      return findings;
    } catch (IllegalStateException e) {
      return List.of(table + " cannot be read in the target: " + e.getMessage());
    }
  }

  private static List<String> surplus(String label, List<String> rows, List<String> others) {
    Set<String> known = new HashSet<>(others);
    return rows.stream().filter(row -> !known.contains(row)).map(row -> label + row).toList();
  }

  private static List<String> some(List<String> findings) {
    if (findings.size() <= MOST_SHOWN) {
      return findings;
    }
    List<String> shown = new ArrayList<>(findings.subList(0, MOST_SHOWN));
    shown.add("  and " + (findings.size() - MOST_SHOWN) + " more");
    return shown;
  }

  /** A table that changes are written down in. Each check reads on where the last one ended. */
  private static final class Journal {
    private final String table;
    private final SqlDatabase database;
    private long read;
    private long count;

    Journal(String table, SqlDatabase database) {
      this.table = table;
      this.database = database;
    }

    History news() {
      long end = Long.parseLong(database.query("SELECT coalesce(max(n), 0) FROM " + table).get(0));
      List<String> changes =
          database.query(
              "SELECT tbl, op, id, stamp FROM %s WHERE n > %s AND n <= %s ORDER BY n"
                  .formatted(table, read, end));
      read = end;
      count += changes.size();
      return new History(changes);
    }
  }
}
