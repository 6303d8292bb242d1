package dev.highwater.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.servers.LocalMySql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MySqlValuesIT extends MySqlFixture {
  private static List<String[]> table(String lines) {
    return lines.lines().map(line -> line.split("\\|", -1)).toList();
  }

  private static String[] columns(List<String[]> cases) {
    return Stream.concat(
            Stream.of("id:bigint"),
            IntStream.range(0, cases.size()).mapToObj(i -> "c" + i + ":" + cases.get(i)[0]))
        .toArray(String[]::new);
  }

  /** Each case is the source's type, a value, the target's type, an expression and its text. */
  private void assertArrives(SourceTable source, List<String[]> cases) {
    Function<String, Object[]> row =
        id -> Stream.concat(Stream.of(id), cases.stream().map(each -> each[1])).toArray();
    Object[] nulls = new Object[cases.size() + 1];
    nulls[0] = "2";
    write(source.upsert(nulls));
    // The second row gets its values from an UPDATE, which a change with an unchanged column takes.
    Object[] partly = row.apply("2");
    partly[1] = Row.UNCHANGED;
    assertThat(write(source.upsert(row.apply("1")), source.upsert(partly)).refusals()).isEmpty();
    for (int i = 0; i < cases.size(); i++) {
      String[] each = cases.get(i);
      assertThat(typeOf("t", "c" + i)).as(each[0]).matches(each[2]);
      assertThat(
              target.query(
                  "select convert("
                      + each[3].replace("?", "c" + i)
                      + " using utf8mb4) from t order by id"))
          .as(each[0])
          .containsExactly(each[4], i == 0 ? "null" : each[4]);
    }
  }

  @Test
  void everyMySqlTypeArrivesExactly() {
    List<String[]> cases =
        table(
            """
        tinyint(1)|2|tinyint\\(1\\)|?|2
        tinyint unsigned|255|tinyint unsigned|?|255
        year|0|year|? + 0|0
        bigint unsigned|18446744073709551615|bigint unsigned|?|18446744073709551615
        decimal(40,20)|-12345678901234567890.12345678901234567890|decimal\\(40,20\\)|?|-12345678901234567890.12345678901234567890
        float|3.4028235E38|float|? + 0e0|3.4028234663852886e38
        double|0.30000000000000004|double|?|0.30000000000000004
        varchar(9)|ä😀\\'" |varchar\\(9\\)|?|ä😀\\'"\s
        enum('0','1')|1|varchar\\(255\\)|?|1
        text|a\0b|longtext|hex(?)|610062
        binary(2)|AP8=|binary\\(2\\)|hex(?)|00FF
        blob|J1wA|longblob|hex(?)|275C00
        point|AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA==|point|st_astext(?)|POINT(1 2)
        json|{"a": [1.5, "😀"]}|JSON_TYPE|?|{"a": [1.5, "😀"]}
        date|2020-02-00|date|?|2020-02-00
        datetime|0000-00-00T00:00:00|datetime|?|0000-00-00 00:00:00
        datetime(6)|2024-03-31T02:30:00.000001|datetime\\(6\\)|?|2024-03-31 02:30:00.000001
        timestamp(3)|2024-01-01T00:00:00.5Z|timestamp\\(3\\)|?|2024-01-01 00:00:00.500
        timestamp|0000-00-00T00:00:00Z|timestamp|?|0000-00-00 00:00:00
        time(1)|-838:59:58.5|time\\(1\\)|?|-838:59:58.5
        bit(9)|101010101|bit\\(9\\)|? + 0|341
        bit(64)|1111111111111111111111111111111111111111111111111111111111111111|bit\\(64\\)|hex(?)|FFFFFFFFFFFFFFFF"""
                .replace("JSON_TYPE", LocalMySql.shared().isMariaDb() ? "longtext" : "json"));
    assertArrives(SourceTable.mysql("shop.t", columns(cases)), cases);
  }

  @Test
  void everyPostgresTypeArrivesExactly() {
    List<String[]> cases =
        table(
            """
        integer|-2147483648|int|?|-2147483648
        boolean|true|tinyint\\(1\\)|?|1
        numeric|0.33333333333333333333|decimal\\(65,30\\)|?|0.333333333333333333330000000000
        numeric(3,-2)|12300|decimal\\(5,0\\)|?|12300
        numeric(80,40)|NaN|longtext|?|NaN
        real|0.1|float|?|0.1
        character(3)|a  |varchar\\(3\\)|hex(?)|612020
        uuid|00000000-0000-0000-0000-00000000000a|varchar\\(36\\)|?|00000000-0000-0000-0000-00000000000a
        jsonb|{"n": 12345678901234567890123}|longtext|?|{"n": 12345678901234567890123}
        time|24:00:00|time\\(6\\)|?|24:00:00.000000
        timestamptz|9999-12-31T23:59:59.999999Z|datetime\\(6\\)|?|9999-12-31 23:59:59.999999
        interval|1 mon|longtext|?|1 mon
        bit(3)|101|bit\\(3\\)|? + 0|5
        bit varying(3)|01|longtext|?|01
        integer[]|[0:1]={1,2}|longtext|?|[0:1]={1,2}
        int); drop table t; --|x|longtext|?|x""");
    assertArrives(new SourceTable("public.t", columns(cases)), cases);
  }

  @Test
  void aValueThatAColumnWouldAlterIsRefusedAndTheRestLands() {
    List<String[]> cases =
        table(
            """
        bigint|int|7|3000000000
        bigint|int unsigned|7|-1
        numeric|int|7.0|7.5
        numeric|decimal(5,2)|1.500|1.505
        numeric|decimal(5,2)|1|NaN
        numeric|double|0.1|0.12345678901234567891
        double precision|float|0.5|0.123456789012
        double precision|double|1|Infinity
        integer|year|1999|99
        integer|bit(3)|7|8
        text|int|7|7 dwarfs
        text|varchar(3) character set utf8mb4|äö😀|abcd
        text|varchar(3)|ab |abc\s
        text|char(3)|ab|ab\s
        text|varchar(3) character set latin1|ä|😀
        text|enum('a','b''c')|b'c|1
        text|set('a','b')|a,b|3
        bytea|binary(2)|AP8=|AA==
        bytea|varbinary(1)|AA==|AP8=
        jsonb|json|[1.5]|nonsense
        timestamp|datetime(1)|2024-01-01T10:00:00.5|2024-01-01T10:00:00.55
        timestamp|date|2024-01-01T00:00:00|2024-01-01T00:00:01
        timestamp|datetime|0001-01-01T00:00:00|0000-01-01T00:00:00
        timestamp|datetime|9999-01-01T00:00:00|+10000-01-01T00:00:00
        timestamptz|timestamp null|2024-01-01T00:00:00Z|1900-01-01T00:00:00Z
        date|date|2024-01-01|infinity
        time|time|10:00:00|10:00:00.5""");
    target.execute(
        "create table t (id bigint primary key, "
            + IntStream.range(0, cases.size())
                .mapToObj(i -> "c" + i + " " + cases.get(i)[1])
                .collect(joining(", "))
            + ")");
    SourceTable source = new SourceTable("public.t", columns(cases));
    List<Change<Row>> fit = new ArrayList<>();
    List<Change<Row>> unfit = new ArrayList<>();
    for (int i = 0; i < 2 * cases.size(); i++) {
      Object[] values = new Object[cases.size() + 1];
      values[0] = Integer.toString(i);
      values[1 + i / 2] = cases.get(i / 2)[2 + i % 2];
      (i % 2 == 0 ? fit : unfit).add(source.upsert(values));
    }
    assertThat(refused(write(Stream.concat(fit.stream(), unfit.stream()).toList())))
        .containsExactlyElementsOf(unfit);
    assertThat(target.query("select count(*), max(id % 2) from t"))
        .containsExactly(cases.size() + "|0");
  }

  @Test
  void theServerPutsNoValueOfItsOwnInPlaceOfTheSources() {
    target.execute(
        """
        create table t (id int auto_increment primary key, note varchar(9) default 'default', big text,
          at timestamp not null default current_timestamp on update current_timestamp,
          shout varchar(9) as (upper(note)) stored)""");
    SourceTable source =
        SourceTable.mysql(
            "shop.t", "id:int", "note:text", "big:text", "at:timestamp", "shout:text");
    Change<Row> timeless = source.upsert("1", null, null, null, null);
    assertThat(
            refused(write(source.upsert("0", null, "big", "2001-01-01T00:00:00Z", "?"), timeless)))
        .containsExactly(timeless);
    assertThat(target.query("select id, note from t")).containsExactly("0|null");
    write(source.upsert("0", "b", Row.UNCHANGED, Row.UNCHANGED, "?"));
    assertThat(target.query("select big, year(at) + 0, shout from t"))
        .containsExactly("big|2001|B");
  }

  @Test
  void everySortOfKeyFindsItsRow() {
    SourceTable source =
        SourceTable.mysql(
                "shop.t",
                "a:decimal(5,2)",
                "b:float",
                "c:timestamp(3)",
                "d:time(2)",
                "e:bit(9)",
                "f:varbinary(4)",
                "g:text",
                "h:year",
                "i:date",
                "v:int")
            .keyedBy("a", "b", "c", "d", "e", "f", "g", "h", "i");
    for (String v : List.of("1", "2")) {
      assertThat(
              write(
                      source.upsert(
                          "1.50",
                          "0.1",
                          "2024-01-01T10:00:00.5Z",
                          "-01:00:00",
                          "000000101",
                          "AP8=",
                          "ä ",
                          "2000",
                          "2020-01-10",
                          v))
                  .refusals())
          .isEmpty();
    }
    assertThat(target.query("select v from t")).containsExactly("2");
  }

  @Test
  void largeValuesArriveAndOneTooLargeForTheServerStopsWithTheSetting() {
    SourceTable source = SourceTable.mysql("shop.t", "id:int", "v:blob");
    byte[] noise = new byte[5 << 20];
    new Random(1).nextBytes(noise);
    String value = Base64.getEncoder().encodeToString(noise);
    write(source.upsert("1", value), source.upsert("2", value));
    assertThat(target.query("select length(v) from t")).containsExactly("5242880", "5242880");
    assertThat(stopFor(source.upsert("3", Base64.getEncoder().encodeToString(new byte[33 << 20]))))
        .startsWith("SET GLOBAL max_allowed_packet");
  }

  @Test
  void everyDigitOfANumberInADocumentArrives() {
    long seed = 7;
    Random random = new Random(seed);
    List<String> numbers =
        new ArrayList<>(
            List.of(
                "12345678901234567.89",
                "-0.123456789012345678901234",
                "123456789012345678901234567890",
                "18446744073709551615",
                "5.684341886080802e-14",
                "1.7976931348623157e308",
                "3e-300",
                "1.5"));
    random.doubles(200, -180, 180).forEach(each -> numbers.add(Double.toString(each)));
    String document =
        "{\"\": [true, \"[\", {}], \"a'?\\\"😀\": {\"n\": [%s]}, \"then, by its length\": \"é\"}"
            .formatted(String.join(", ", numbers));
    SourceTable source = SourceTable.mysql("shop.t", "id:int", "doc:json", "note:text");
    write(source.upsert("2", "1", "kept"), source.upsert("3", "1", "kept"));

    // Rows with an unchanged column take an UPDATE.
    assertThat(
            write(
                    source.upsert("1", document, "new"),
                    source.upsert("2", document, Row.UNCHANGED),
                    source.upsert("3", "[1]", Row.UNCHANGED),
                    source.upsert("4", numbers.get(0), "bare"))
                .refusals())
        .isEmpty();

    assertThat(target.query("select convert(doc using utf8mb4) from t order by id"))
        .as("seed " + seed)
        .map(MySqlValuesIT::withPlainNumbers)
        .containsExactlyElementsOf(
            Stream.of(document, document, "[1]", numbers.get(0))
                .map(MySqlValuesIT::withPlainNumbers)
                .toList());
  }

  private static String withPlainNumbers(String document) {
    return Pattern.compile("\\d[\\d.eE+-]*")
        .matcher(document)
        .replaceAll(number -> new BigDecimal(number.group()).stripTrailingZeros().toString());
  }

  @Test
  void aLongNumberDoesNotMultiplyItsDocumentsStatement() {
    SourceTable source = SourceTable.mysql("shop.t", "id:int", "doc:json");
    String document = "[" + "1, ".repeat(700_000) + "120.59799060931027]";

    assertThat(write(source.upsert("1", document)).refusals()).isEmpty();

    assertThat(target.query("select right(convert(doc using utf8mb4), 22) from t"))
        .containsExactly("1, 120.59799060931027]");
  }
}
