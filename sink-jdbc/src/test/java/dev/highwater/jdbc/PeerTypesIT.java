package dev.highwater.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.formats.peer.PeerDecoder;
import dev.highwater.formats.peer.PeerMessage;
import dev.highwater.formats.peer.PeerSettings;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.Outcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Other producers' events, decoded and written to real targets. */
class PeerTypesIT {
  /** Name, Connect schema and value of each column. */
  private static final List<List<String>> FROM_POSTGRES =
      columns(
          """
          id|'type':'int32'|1
          flag|'type':'boolean'|true
          name|'type':'string'|'ä😀'
          code|'type':'string'|'ab  '
          price|'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'9'}|'+y4='
          ratio|'type':'float'|0.1
          bin|'type':'bytes'|'AP8='
          day|'type':'int32','name':'io.debezium.time.Date'|19782
          clock|'type':'int64','name':'io.debezium.time.MicroTime'|45296000001
          made|'type':'int64','name':'io.debezium.time.MicroTimestamp'|1700000000000001
          seen|'type':'string','name':'io.debezium.time.ZonedTimestamp'|'2024-01-01T01:00:00.5+02:00'
          span|'type':'string','name':'io.debezium.time.Interval'|'P1Y2M3DT4H5M6S'
          bits|'type':'bytes','name':'io.debezium.data.Bits','parameters':{'length':'10'}|'VQE='
          doc|'type':'string','name':'io.debezium.data.Json'|'[1.5]'
          uid|'type':'string','name':'io.debezium.data.Uuid'|'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
          tags|'type':'array','items':{'type':'int32'}|[1,null]
          spot|'type':'struct','fields':[],'name':'io.debezium.data.geometry.Point'|{'x':1.0,'y':2.5}""");

  private static final List<List<String>> FROM_MYSQL =
      columns(
          """
          id|'type':'int32'|1
          big|'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'0'}|'AP//////////'
          made|'type':'int64','name':'io.debezium.time.Timestamp'|1700000000123
          span|'type':'int64','name':'io.debezium.time.MicroTime'|-3020398500000
          size|'type':'string','name':'io.debezium.data.Enum'|'1'
          born|'type':'int32','name':'io.debezium.time.Year'|2155
          spot|'type':'struct','fields':[],'name':'io.debezium.data.geometry.Point'|{'wkb':'AQEAAAAAAAAAAADwPwAAAAAAAPA/'}""");

  private static final String FROM_CANAL =
      """
      {"type":"INSERT","isDdl":false,"database":"shop","table":"t","pkNames":["id"],
       "mysqlType":{"id":"INTEGER","big":"SERIAL","made":"DATETIME(3)","span":"TIME(1)","size":"enum('0','1')","born":"YEAR","spot":"POINT"},
       "data":[{"id":"2","big":"18446744073709551615","made":"2023-11-14 22:13:20.123","span":"-838:59:58.5","size":"2","born":"2155","spot":null}]}""";

  private static final String TOMBSTONE = "";
  private static final String POINT = "000000000101000000000000000000f03f000000000000f03f";

  private static List<List<String>> columns(String table) {
    return table.lines().map(line -> List.of(line.replace('\'', '"').split("\\|", -1))).toList();
  }

  private static String event(String connector, List<List<String>> columns, boolean withSchema) {
    String payload =
        "{\"op\":\"c\",\"source\":{\"connector\":\"%s\"},\"after\":{%s}}"
            .formatted(
                connector,
                columns.stream()
                    .map(column -> '"' + column.get(0) + "\":" + column.get(2))
                    .collect(joining(",")));
    return withSchema
        ? "{\"schema\":{\"type\":\"struct\",\"fields\":[{\"field\":\"after\",\"type\":\"struct\",\"fields\":[%s]}]},\"payload\":%s}"
            .formatted(
                columns.stream()
                    .map(column -> "{\"field\":\"" + column.get(0) + "\"," + column.get(1) + "}")
                    .collect(joining(",")),
                payload)
        : payload;
  }

  /** Reads as a consumer that has just started, for the table {@code shop.t} and the key 1. */
  private static Outcome apply(SessionFixture sink, String body) throws Exception {
    TableName table = TableName.parse("shop.t");
    PeerMessage message =
        new PeerDecoder(
                new PeerSettings(
                    Map.of("", table), Map.of(), Map.of("decimal.handling.mode", "precise")))
            .read(
                new Delivery(
                    0, body.getBytes(UTF_8), new Delivery.Label("", "{\"id\":1}", Map.of(), 0)))
            .orElseThrow();
    List<Change<Row>> changes = new ArrayList<>();
    for (Change<Row> change :
        ((PeerMessage.Rows) message).changes(() -> sink.session().describe(table))) {
      Origin origin =
          new Origin(change.origin().schema(), change.key(), SourceTable.now(), Instant.EPOCH);
      changes.add(
          change instanceof Change.Upsert<Row> upsert
              ? new Change.Insert<>(origin, upsert.row())
              : new Change.Delete<>(origin, Optional.empty()));
    }
    return sink.write(changes);
  }

  /** Each form of the event must give the row, and none may alter the table once it is there. */
  private static void assertEveryFormGives(
      SessionFixture sink,
      String connector,
      List<List<String>> columns,
      Supplier<List<String>> rows,
      Supplier<List<String>> types,
      String row)
      throws Exception {
    List<String> shape = types.get();
    for (boolean withSchema : List.of(true, false, true)) {
      assertThat(apply(sink, event(connector, columns, withSchema)).refusals()).isEmpty();
      assertThat(rows.get()).containsExactly(row);
      shape = shape.isEmpty() ? types.get() : shape;
      assertThat(apply(sink, TOMBSTONE).refusals()).isEmpty();
      assertThat(rows.get()).isEmpty();
      assertThat(types.get()).isEqualTo(shape);
    }
  }

  private static void assertRefusesEncodedBytes(SessionFixture sink) throws Exception {
    assertThat(
            apply(
                    sink,
                    event(
                        "postgresql",
                        columns(
                            "id|'type':'int32'|1\nname|'type':'string'|'a'\nbin|'type':'string'|'00ff'"),
                        true))
                .refusals())
        .singleElement()
        .satisfies(refusal -> assertThat(refusal.cause()).contains("binary.handling.mode"));
  }

  /** A decimal that came as a string gets its type back with the agent's first backfill. */
  private static void handOverToTheAgent(SessionFixture sink) throws Exception {
    apply(
        sink,
        event(
            "mysql",
            columns(
                "id|'type':'int32'|1\nprice|'type':'string'|'1.50'\nflag|'type':'boolean'|true\nname|'type':'string'|'a'"),
            true));
    SourceTable agent =
        SourceTable.mysql(
            "shop.t", "id:int", "price:decimal(9,2)", "flag:bit(1)", "name:varchar(5)");
    Position snapshot = SourceTable.now();
    assertThat(sink.write(agent.backfilled(snapshot, "1", "2.50", "1", "b")).refusals()).isEmpty();
    sink.sweep(agent, snapshot);
    assertThat(sink.write(agent.upsert("2", "3.00", "0", "c")).refusals()).isEmpty();
  }

  @Nested
  class IntoPostgres extends SinkFixture {
    private static final String ROW =
        "1|%s|ä😀|ab  |-12.34|0.1|\\x00ff|2024-02-29|12:34:56.000001|2023-11-14 22:13:20.000001|2023-12-31 23:00:00.5|1 year 2 mons 3 days 04:05:06|0101010101|[1.5]|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|{1,NULL}|(1,2.5)";

    private List<String> rows() {
      return target.query(
          "select concat_ws('|', id, flag, name, code, price, ratio, bin, day, clock, made, seen at time zone 'UTC', span, bits, doc, uid, tags, spot) from shop.t");
    }

    private List<String> types() {
      return target.query(
          "select format_type(atttypid, atttypmod) || case when attnotnull then '!' else '' end from pg_attribute where attrelid = to_regclass('shop.t') and attnum > 0 and attname !~ '^_hw' order by attnum");
    }

    @Test
    void aMissingTableIsMadeToFit() throws Exception {
      assertEveryFormGives(
          this, "postgresql", FROM_POSTGRES, this::rows, this::types, ROW.formatted("t"));
      assertThat(types())
          .contains(
              "numeric(9,2)", "real", "interval", "bit(10)", "jsonb", "uuid", "integer[]", "point");
    }

    @Test
    void aUsersTableIsLeftAsItIs() throws Exception {
      target.execute(
          "create schema shop",
          "create domain shop.money as numeric(9,2)",
          """
          create table shop.t (id bigint primary key, flag bit(1), name varchar(255) not null, code char(4), price shop.money, ratio real,
            bin bytea, day date, clock time, made timestamp, seen timestamptz(1), span interval, bits bit(10), doc json, uid uuid,
            tags smallint[], spot point)""");
      assertEveryFormGives(
          this, "postgresql", FROM_POSTGRES, this::rows, this::types, ROW.formatted("1"));
      assertRefusesEncodedBytes(this);
    }

    @Test
    void mySqlsTypesArriveAlikeFromDebeziumAndCanal() throws Exception {
      String row = "18446744073709551615|2023-11-14 22:13:20.123|-838:59:58.5|1|2155|";
      Supplier<List<String>> rows =
          () -> target.query("select big, made, span, size, born, encode(spot, 'hex') from shop.t");
      assertEveryFormGives(this, "mysql", FROM_MYSQL, rows, this::types, row + POINT);
      assertThat(apply(this, FROM_CANAL).refusals()).isEmpty();
      assertThat(rows.get()).containsExactly(row + "null");
    }

    @Test
    void theAgentTakesOver() throws Exception {
      handOverToTheAgent(this);
      assertThat(target.query("select id, price, flag::text, name from shop.t order by id"))
          .containsExactly("1|2.50|1|b", "2|3.00|0|c");
      assertThat(types()).containsExactly("integer!", "numeric(9,2)", "bit(1)", "text");
    }

    @Test
    void theKeyIsDescribedInItsOwnOrder() {
      target.execute(
          "create table t (a int, b text, c int, _hw_version bytea, primary key (b, a) include (c))");
      KnownTable table = session().describe(TableName.parse("public.t")).orElseThrow();
      assertThat(table.key()).containsExactly("b", "a");
      assertThat(table.fields()).extracting(TableSchema.Field::name).containsExactly("a", "b", "c");
      assertThat(session().describe(TableName.parse("public.none"))).isEmpty();
    }
  }

  @Nested
  class IntoMySql extends MySqlFixture {
    private static final String ROW =
        "1|1|ä😀|%s|-12.34|0.1|00FF|2024-02-29|12:34:56.000001|2023-11-14 22:13:20.000001|2023-12-31 23:00:00.500000|341|[1.5]|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";

    private List<String> rows() {
      return target.query(
          "select concat_ws('|', id, flag + 0, name, code, price, ratio, hex(bin), day, clock, made, seen, bits + 0, doc, uid) from t");
    }

    private List<String> types() {
      return target.query(
          "select column_type, is_nullable from information_schema.columns where table_schema = database() and table_name = 't' and column_name <> '_hw_version' order by ordinal_position");
    }

    @Test
    void aMissingTableIsMadeToFit() throws Exception {
      assertEveryFormGives(
          this, "postgresql", FROM_POSTGRES, this::rows, this::types, ROW.formatted("ab  "));
      assertThat(typeOf("t", "price")).isEqualTo("decimal(9,2)");
    }

    @Test
    void aUsersTableIsLeftAsItIsWhateverTheCaseOfItsNames() throws Exception {
      target.execute(
          """
          create table t (ID bigint primary key, FLAG bit(1), Name varchar(255) not null, code char(4), price decimal(9,2), ratio float,
            bin varbinary(2), day date, clock time(6), made datetime(6), seen datetime(6), span text, bits bit(10), doc json, uid char(36),
            tags text, spot text) character set utf8mb4""");
      assertEveryFormGives(
          this, "postgresql", FROM_POSTGRES, this::rows, this::types, ROW.formatted("ab"));
      assertRefusesEncodedBytes(this);
    }

    @Test
    void mySqlsTypesArriveAlikeFromDebeziumAndCanal() throws Exception {
      String row = "18446744073709551615|2023-11-14 22:13:20.123|-838:59:58.500000|1|2155";
      Supplier<List<String>> rows =
          () ->
              target.query(
                  "select concat_ws('|', big, made, span, size, born, lower(hex(spot))) from t");
      assertEveryFormGives(this, "mysql", FROM_MYSQL, rows, this::types, row + "|" + POINT);
      assertThat(apply(this, FROM_CANAL).refusals()).isEmpty();
      assertThat(rows.get()).containsExactly(row);
    }

    @Test
    void theAgentTakesOver() throws Exception {
      handOverToTheAgent(this);
      assertThat(target.query("select id, price, flag + 0, name from t order by id"))
          .containsExactly("1|2.50|1|b", "2|3.00|0|c");
      assertThat(typeOf("t", "price")).isEqualTo("decimal(9,2)");
      assertThat(typeOf("t", "flag")).isEqualTo("tinyint(1)");
    }
  }
}
