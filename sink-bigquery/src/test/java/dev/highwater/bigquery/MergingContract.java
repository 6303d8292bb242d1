package dev.highwater.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.Sink;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import dev.highwater.test.SinkContract;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The sinks' contract, with merges in the midst of each history. A merge must change no view. */
abstract class MergingContract extends SinkContract {
  private static final int TRANSACTIONS_PER_MERGE = 7;

  private final AtomicInteger transactions = new AtomicInteger();
  private final Map<TableName, Merger> mergers = new ConcurrentHashMap<>();
  private final Set<TableName> read = new HashSet<>();

  abstract BigQuerySink bigQuery();

  abstract Reader reader();

  /** Lets time pass on the server, if that can be done, and returns its time. */
  abstract Instant pause(boolean pastSettling);

  @Override
  protected final Sink sink() {
    return consumer -> new Merging((Session) bigQuery().open(consumer));
  }

  @Override
  protected final List<List<String>> rows(TableName table, List<String> columns) {
    List<List<String>> rows = reader().rows(table.name(), columns);
    if (read.add(table) && read.size() % 3 == 1) {
      merge(table);
      assertThat(reader().rows(table.name(), columns)).containsExactlyInAnyOrderElementsOf(rows);
    }
    return rows;
  }

  /**
   * Two in three take rows out of the view's reach in the log, so that only the merged ones count.
   */
  private void merge(TableName table) {
    mergers.get(table).run(pause(transactions.get() % 3 != 0).plus(Duration.ofHours(1)));
  }

  private final class Merging implements SinkSession {
    private final Session session;
    private volatile TableName current;

    Merging(Session session) {
      this.session = session;
    }

    @Override
    public String prepare(TableSchema schema) {
      String id = session.prepare(schema);
      mergers.put(schema.name(), session.mirror().target(schema.name()).merger);
      current = schema.name();
      return id;
    }

    @Override
    public SinkTransaction begin() {
      TableName table = current;
      if (table != null && transactions.incrementAndGet() % TRANSACTIONS_PER_MERGE == 0) {
        merge(table);
      }
      return session.begin();
    }

    @Override
    public Optional<MirroredTable> mirrored(TableSchema source) {
      return session.mirrored(source);
    }

    @Override
    public String targetId() {
      return session.targetId();
    }

    @Override
    public Set<TableName> droppedTables() {
      return session.droppedTables();
    }

    @Override
    public void close() {
      session.close();
    }
  }
}
