package dev.highwater.cli.verify;

import static java.util.stream.Collectors.joining;

import dev.highwater.Key;
import dev.highwater.TableName;
import dev.highwater.cli.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What was found of one table. It counts every row, and names only the first few. */
public final class Findings {
  private static final int LONGEST_VALUE = 80;

  /** In rising order of weight. */
  public enum Outcome {
    EQUAL,
    REPAIRED,
    UNKNOWN,
    DIFFERENT;

    public boolean isGood() {
      return this == EQUAL || this == REPAIRED;
    }
  }

  private enum Kind {
    MISSING,
    EXTRA,
    DIFFERENT,
    PARKED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final TableName table;
  private final int mostNamed;
  private final AtomicLong rows = new AtomicLong();
  private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
  private final List<String> named = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private volatile long estimate;
  private Outcome outcome = Outcome.EQUAL;
  private boolean failed;
  private long unnamed;
  private long unconfirmed;
  private long repaired;
  private long changing;

  Findings(TableName table, int mostNamed) {
    this.table = table;
    this.mostNamed = mostNamed;
  }

  public TableName table() {
    return table;
  }

  /** Returns how many of the source's rows have been read. For any thread. */
  public long rows() {
    return rows.get();
  }

  /** Returns how many rows there may be, or 0. For any thread. */
  public long estimate() {
    return estimate;
  }

  public Outcome outcome() {
    return outcome;
  }

  void expect(long estimate) {
    this.estimate = estimate;
  }

  void read(int count) {
    rows.addAndGet(count);
  }

  void changing() {
    changing++;
  }

  void parked(Key key, String cause) {
    add(Kind.PARKED, 1, name(key) + ": " + firstLine(cause), Outcome.DIFFERENT);
  }

  void differs(Pair.Reading row, boolean confirmed, boolean mended, @Nullable String failure) {
    Kind kind =
        row.row() == null
            ? Kind.EXTRA
            : row.look().target() == Comparison.ABSENT ? Kind.MISSING : Kind.DIFFERENT;
    repaired += mended ? 1 : 0;
    unconfirmed += confirmed || mended ? 0 : 1;
    add(
        kind,
        1,
        name(row.key())
            + (row.columns().isEmpty() ? "" : ": " + String.join(", ", row.columns()))
            + (failure == null ? "" : ". Not repaired: " + firstLine(failure)),
        mended ? Outcome.REPAIRED : confirmed ? Outcome.DIFFERENT : Outcome.UNKNOWN);
  }

  /** Takes a row of a table that has no key, which one side has this many times more. */
  void unmatched(Sighting row, long times, boolean confirmed) {
    unconfirmed += confirmed ? 0 : times;
    String values = row.name().stream().map(Object::toString).collect(joining(", "));
    add(
        row.surplus() > 0 ? Kind.MISSING : Kind.EXTRA,
        times,
        (row.surplus() > 0 ? "(" : "(_hw_row=")
            + values
            + ")"
            + (times > 1 ? ", " + times + " times" : ""),
        confirmed ? Outcome.DIFFERENT : Outcome.UNKNOWN);
  }

  /** Says what helps a table that has no key. */
  void keyless(int parked) {
    if (!counts.isEmpty()) {
      notes.add(
          (parked > 0 ? String.format(Locale.ROOT, "%,d of its rows are parked. ", parked) : "")
              + "It has no key to repair rows by. To copy it again, run highwater backfill for it.");
    }
  }

  /** Takes a difference that is the whole table's. */
  void misshapen(String problem, boolean confirmed) {
    notes.add(problem);
    worsen(confirmed ? Outcome.DIFFERENT : Outcome.UNKNOWN);
  }

  void failed(String cause) {
    failed = true;
    notes.add(cause);
    worsen(Outcome.UNKNOWN);
  }

  private void add(Kind kind, long count, String text, Outcome meaning) {
    counts.merge(kind, count, Long::sum);
    worsen(meaning);
    if (named.size() < mostNamed) {
      named.add(String.format(Locale.ROOT, "%-9s %s", kind, text));
    } else {
      unnamed += count;
    }
  }

  private void worsen(Outcome other) {
    outcome = other.compareTo(outcome) > 0 ? other : outcome;
  }

  /** Returns a line of totals, and indented lines for rows and notes. */
  public List<String> lines() {
    List<String> totals = new ArrayList<>();
    counts.forEach((kind, count) -> totals.add(counted(count, kind)));
    if (repaired > 0) {
      totals.add(counted(repaired, "repaired"));
    }
    if (unconfirmed > 0) {
      totals.add(counted(unconfirmed, "not confirmed"));
    }
    if (failed || totals.isEmpty()) {
      totals.add(
          failed ? "not compared in full" : outcome == Outcome.EQUAL ? "equal" : "not equal");
    }
    List<String> details = new ArrayList<>(named);
    if (unnamed > 0 && mostNamed > 0) {
      details.add("and " + counted(unnamed, "more"));
    }
    if (changing > 0) {
      details.add(
          counted(changing, "changed too often to compare. The stream rewrote them meanwhile."));
    }
    notes.stream().flatMap(String::lines).forEach(details::add);
    List<String> lines = new ArrayList<>();
    lines.add(table + ": " + Words.count(rows(), "row") + ", " + String.join(", ", totals));
    details.forEach(line -> lines.add("  " + line));
    // Names and keys are the users' text, which must not steer a terminal.
    return lines.stream().map(Words::harmless).toList();
  }

  private static String counted(long count, Object what) {
    return String.format(Locale.ROOT, "%,d %s", count, what);
  }

  private static String name(Key key) {
    return IntStream.range(0, key.columns().size())
        .mapToObj(i -> key.columns().get(i) + "=" + shortened(key.values().get(i).toString()))
        .collect(joining(", ", "(", ")"));
  }

  static String shortened(String value) {
    return value.length() > LONGEST_VALUE ? value.substring(0, LONGEST_VALUE) + "..." : value;
  }

  private static String firstLine(String text) {
    return text.lines().findFirst().orElse("");
  }
}
