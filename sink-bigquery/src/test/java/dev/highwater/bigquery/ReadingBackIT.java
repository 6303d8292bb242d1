package dev.highwater.bigquery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.mysql.MySqlSource;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.MirroredTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What {@code highwater verify} asks of BigQuery, with the rows of both sources. */
class ReadingBackIT extends SinkFixture {
  @Test
  void rowsOfMySqlReadBackAsExpectedAndAreMended() {
    try (LocalMySqlDatabase shop = LocalMySql.shared().createDatabase("shop")) {
      shop.execute(
          """
          CREATE TABLE things (day date, id bigint unsigned, note text, n decimal(40, 12), f float, raw blob,
            placed datetime(6), at timestamp(3) NULL, span time, bits bit(9), PRIMARY KEY (day, id))""",
          """
          INSERT INTO things VALUES ('2024-01-01', 18446744073709551615, '', 1.5, 0.1, x'00ff', '2024-03-31 02:30:00.1', '2024-03-31 02:30:00.5', '-800:00:00', 341),
            ('2024-01-02', 10, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)""");
      readsBack(MySqlSource.at(shop.url()).user(shop.user()));
    }
  }

  @Test
  void rowsOfPostgresReadBackAsExpectedAndAreMended() {
    try (LocalDatabase shop = LocalPostgres.shared().createDatabase("shop")) {
      shop.execute(
          """
          CREATE TABLE things (day date, id text[], note text, flag boolean, d float8, doc jsonb, at time, list numeric(4, 1)[],
            days date[], PRIMARY KEY (day, id));
          INSERT INTO things VALUES ('2024-01-01', '{"a,\\\\b", ""}', '', true, '-Infinity', '[1]', '12:00', '{10.0, 0.5}', '{}'),
            ('2024-01-02', '{}', NULL, NULL, 1e23, NULL, NULL, NULL, '{2024-02-29}')""");
      readsBack(PostgresSource.at(shop.url()).user(shop.user()));
    }
  }

  private void readsBack(Source source) {
    List<Row> rows;
    try (SourceRows tables = source.rows(Map.of())) {
      rows = tables.open(tables.tables().get(0)).scan(KeyRange.ALL).next(10);
    }
    TableSchema schema = rows.get(0).schema();
    Object[] damaged =
        IntStream.range(0, schema.fields().size()).mapToObj(rows.get(0)::value).toArray();
    damaged[2] = "wrong";
    Change<Row> second =
        put(schema, IntStream.range(0, damaged.length).mapToObj(rows.get(1)::value).toArray());
    Session session = open(sink);
    assertThat(write(session, put(schema, damaged), second)).isEmpty();
    commit(session, transaction -> transaction.raiseFloor(schema.name(), next()));
    write(session, second);
    merge(session, schema);

    MirroredTable mirror = open(sink).mirrored(schema).orElseThrow();
    Key key = rows.get(0).key();
    MirroredTable.State state = mirror.find(List.of(key)).get(0);
    assertThat(state.row().texts()[2]).isEqualTo("wrong");
    assertThat(state.floor().isAfter(state.version())).isTrue();
    assertThat(mirror.mend(List.of(new MirroredTable.Mend(key, state, rows.get(0))))).isEmpty();
    merge(session, schema);

    assertThat(mirror.scan(KeyRange.ALL).next(10))
        .extracting(stored -> List.of(stored.key(), Arrays.asList(stored.texts())))
        .containsExactlyInAnyOrderElementsOf(
            rows.stream().map(row -> List.of(row.key(), expected(mirror, row))).toList());
    assertThat(mirror.scan(new KeyRange("2024-01-02", null)).next(10))
        .extracting(MirroredTable.Stored::key)
        .containsExactly(second.key());
  }

  private static List<String> expected(MirroredTable mirror, Row row) {
    return IntStream.range(0, row.schema().fields().size())
        .mapToObj(
            field -> row.value(field) == null ? null : mirror.expected(field, row.value(field)))
        .toList();
  }

  @Test
  void aTableIsDescribedSoThatItsRowsNeedNoOtherColumn() {
    TableSchema schema =
        table(
            "shop.prices",
            "item id:INT32",
            "price:DECIMAL numeric(9,2)",
            "huge:DECIMAL numeric",
            "tags:TEXT[]");
    open(sink).prepare(schema);
    Session other = open(sink);

    KnownTable known = other.describe(schema.name()).orElseThrow();

    assertThat(known.key()).containsExactly("item id");
    assertThat(known.fields())
        .extracting(TableSchema.Field::name)
        .containsExactly("item id", "price", "huge", "tags");
    assertThat(known.fields().stream().map(field -> StoredType.of(field.type())))
        .containsExactlyElementsOf(
            schema.fields().stream().map(field -> StoredType.of(field.type())).toList());
    assertThat(other.describe(new TableName("shop", "absent"))).isEmpty();
  }
}
