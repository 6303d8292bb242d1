package dev.highwater.bigquery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.bigquery.DatasetId;
import com.google.cloud.bigquery.TableId;
import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.bigquery.local.Conditions;
import dev.highwater.bigquery.local.LocalBigQuery;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;

/** A dataset for each test, and changes made to order. */
abstract class SinkFixture {
  private static final AtomicInteger DATASETS = new AtomicInteger();
  private static final Pattern COLUMN = Pattern.compile("(.*):(\\w+)(\\[\\])?(?: (.*))?");

  final LocalBigQuery server = LocalBigQuery.shared();
  final DatasetId dataset;
  final Conditions conditions;
  final Reader reader;
  final BigQuerySink sink;
  final TableSchema orders = table("shop.orders", "id:INT64", "note:TEXT");

  private final List<Session> sessions = new ArrayList<>();
  private long commit;

  SinkFixture() {
    this("test" + DATASETS.incrementAndGet());
  }

  SinkFixture(String name) {
    dataset = DatasetId.of(LocalBigQuery.PROJECT, name);
    conditions = server.conditions(name);
    reader = new Reader(server.rest(), dataset);
    sink =
        BigQuerySink.at("bigquery://" + LocalBigQuery.PROJECT + "/" + name)
            .clients(server.rest(), server.appends());
  }

  @AfterEach
  final void closeSessions() {
    sessions.forEach(Session::close);
  }

  /** Each session stands for another process of one consumer. */
  final Session open(BigQuerySink with) {
    Session session = (Session) with.open("test");
    sessions.add(session);
    return session;
  }

  /** Takes columns as {@code name:KIND[] native name}. The first is the key. */
  static TableSchema table(String name, String... columns) {
    List<TableSchema.Field> fields = new ArrayList<>();
    for (String column : columns) {
      Matcher parts = COLUMN.matcher(column);
      assertThat(parts.matches()).as(column).isTrue();
      fields.add(
          new TableSchema.Field(
              parts.group(1),
              new ColumnType(
                  ColumnType.Kind.valueOf(parts.group(2)),
                  parts.group(3) != null,
                  Objects.toString(parts.group(4), ""))));
    }
    return new TableSchema(
        "postgresql", TableName.parse(name), fields, List.of(fields.get(0).name()));
  }

  final Position next() {
    return new Position(1, ++commit, 1);
  }

  final Change<Row> put(TableSchema table, Object... values) {
    Row row = new Row(table, values);
    return new Change.Update<>(
        new Origin(table, row.key(), next(), Instant.ofEpochSecond(commit)), row, Optional.empty());
  }

  final Change<Row> delete(TableSchema table, String key) {
    return new Change.Delete<>(
        new Origin(
            table, new Key(table.key(), List.of(key)), next(), Instant.ofEpochSecond(commit)),
        Optional.empty());
  }

  final Change<Row> truncate(TableSchema table) {
    return new Change.Truncate<>(
        new Origin(table, Key.NONE, next(), Instant.ofEpochSecond(commit)));
  }

  /** Returns the causes of the refusals. */
  @SafeVarargs
  static List<String> write(Session session, Change<Row>... changes) {
    List<Change<Row>> batch = new ArrayList<>();
    for (Change<Row> change : changes) {
      session.prepare(change.origin().schema());
      batch.add(change);
    }
    try (SinkTransaction transaction = session.begin()) {
      Outcome outcome = transaction.write(batch);
      transaction.commit();
      return outcome.refusals().stream().map(Outcome.Refusal::cause).toList();
    }
  }

  static void commit(Session session, Consumer<SinkTransaction> work) {
    try (SinkTransaction transaction = session.begin()) {
      work.accept(transaction);
      transaction.commit();
    }
  }

  /** Lets the default interval pass, and gives the table's merger its turn. */
  final void merge(Session session, TableSchema table) {
    conditions.pass(Duration.ofMinutes(16));
    session.mirror().target(table.name()).merger.run(conditions.now());
  }

  final TableId id(String table) {
    return TableId.of(dataset.getProject(), dataset.getDataset(), table);
  }

  static void assertFails(SinkException.Kind kind, Runnable work, String... words) {
    assertThatThrownBy(work::run)
        .isInstanceOfSatisfying(
            SinkException.class,
            failure -> assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind))
        .hasMessageContainingAll(words);
  }
}
