package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.spi.Inspector;
import dev.highwater.capture.spi.LogEntry;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Projection;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Survey;
import dev.highwater.capture.spi.TableReader;
import dev.highwater.capture.spi.Tables;
import dev.highwater.spi.Check;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What the agent sees of a {@link SimDatabase}: a slot, its stream, and snapshots. */
final class SimSource implements SourceSession {
  private final Dice dice;
  private final SimDatabase database;
  private final SortedMap<Long, Long> epochStarts = new TreeMap<>();
  private OptionalLong slot = OptionalLong.empty();

  SimSource(Dice dice, SimDatabase database) {
    this.dice = dice;
    this.database = database;
  }

  void loseSlot() {
    slot = OptionalLong.empty();
  }

  /** Returns where each epoch's stream began. */
  SortedMap<Long, Long> epochStarts() {
    return epochStarts;
  }

  @Override
  public Survey prepare() {
    return new Survey(Map.of(), slot, "the slot is missing", database.end(), tables());
  }

  private Tables tables() {
    return new Tables(
        SimDatabase.TABLES.stream()
            .map(table -> new Tables.Captured(table, new Rewrites(rewrites(table.name()))))
            .toList(),
        Map.of());
  }

  private String rewrites(TableName table) {
    return Integer.toString(database.rewrites(table));
  }

  private record Rewrites(String count) implements Tables.Fingerprint {
    @Override
    public Map<String, String> facts() {
      return Map.of("rewrites", count);
    }

    @Override
    public Optional<String> unloggedChange(Map<String, String> earlier) {
      return Optional.of("it was rewritten")
          .filter(unused -> !count.equals(earlier.get("rewrites")));
    }
  }

  @Override
  public long retainLog() {
    slot = OptionalLong.of(slot.orElse(database.end()));
    return slot.getAsLong();
  }

  @Override
  public SourceLog stream(long epoch, long position) {
    assertThat(slot.orElseThrow()).as("the slot").isLessThanOrEqualTo(position);
    epochStarts.putIfAbsent(epoch, position);
    return new Log(epoch, position);
  }

  private void mayFail() {
    if (dice.strikes(Incident.SOURCE_OUTAGE)) {
      throw new Outage("The source is away.");
    }
  }

  private final class Log implements SourceLog {
    private final long epoch;
    private int next;

    Log(long epoch, long position) {
      this.epoch = epoch;
      this.next =
          (int) database.log().stream().filter(each -> each.at().commit() < position).count();
    }

    @Override
    public void poll(Consumer<LogEntry> receiver) {
      List<SimDatabase.Logged> log = database.log();
      for (int left = dice.below(6); left > 0 && next < log.size(); left--) {
        receiver.accept(new LogEntry.Changed(log.get(next++).change(epoch)));
        mayFail();
      }
      if (next == log.size()) {
        receiver.accept(new LogEntry.Passed(database.end()));
      } else if (log.get(next).at().ordinal() == 1) {
        receiver.accept(new LogEntry.Passed(log.get(next).at().commit()));
      }
    }

    @Override
    public void confirm(long position) {
      SimAgent.Crash.around(
          dice,
          Incident.CRASH_AT_CONFIRM,
          () -> {
            if (!dice.strikes(Incident.LOST_CONFIRM)) {
              slot = OptionalLong.of(Math.max(slot.orElseThrow(), position));
            }
          });
    }

    @Override
    public long end() {
      return database.end();
    }

    @Override
    public Optional<Tables> changedTables() {
      mayFail();
      return Optional.of(tables());
    }
  }

  @Override
  public TableReader reader() {
    return () -> {
      mayFail();
      return new View();
    };
  }

  /** A cursor holds the last id, the table's count of rewrites, and the view's number. */
  private final class View implements TableReader.Snapshot {
    private final long position = database.end();
    private final String number = Integer.toString(dice.below(Integer.MAX_VALUE));
    private final Map<TableName, String> rewritesThen = new HashMap<>();

    View() {
      SimDatabase.TABLES.forEach(table -> rewritesThen.put(table.name(), rewrites(table.name())));
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public Optional<TableReader.Chunk> read(TableName table, List<String> after, int most) {
      mayFail();
      TableSchema schema =
          SimDatabase.TABLES.stream()
              .filter(each -> each.name().equals(table))
              .findAny()
              .orElseThrow();
      boolean resumes = !after.isEmpty() && !after.get(2).equals(number);
      if (!rewrites(table).equals(rewritesThen.get(table))
          || (resumes && (schema.isAppendOnly() || !after.get(1).equals(rewrites(table))))) {
        return Optional.empty();
      }
      if (resumes) {
        dice.count(Incident.RESUMED_BACKFILL);
      }
      List<List<String>> all = List.copyOf(database.rowsBelow(table, position).values());
      String last = after.isEmpty() ? "" : after.get(0);
      int size = Math.min(most, 1 + dice.below(schema.isAppendOnly() ? 12 : 4));
      List<Row> rows = new ArrayList<>();
      for (int i = 0; i < all.size() && rows.size() < size; i++) {
        if (all.get(i).get(0).compareTo(last) > 0) {
          rows.add(SimDatabase.row(schema, all.get(i), Projection.rowId(position, i)));
          last = all.get(i).get(0);
        }
      }
      TableReader.Rest more =
          schema.isAppendOnly() ? TableReader.Rest.MORE_OF_THIS_SNAPSHOT : TableReader.Rest.MORE;
      return Optional.of(
          new TableReader.Chunk(
              rows,
              List.of(last, rewrites(table), number),
              rows.size() < size ? TableReader.Rest.NONE : more,
              all.size()));
    }

    @Override
    public void close() {}
  }

  @Override
  public List<Check.Named> checks() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<Check.Named> tableChecks() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Inspector inspector() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<String> drop(boolean retainedLog) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
