package dev.highwater.formats.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalTest {
  private final Messages messages = new Messages();

  static String message(String type, String columnType, String data, String old) {
    return "{'data':"
        + data
        + ",'old':"
        + old
        + ",'type':'"
        + type
        + "','database':'shop','table':'t','isDdl':false,'es':1000,'ts':1500,'pkNames':['id'],'mysqlType':{'id':'int(11)','v':'"
        + columnType
        + "'}}";
  }

  @Test
  void eachRowIsAChangeAndAChangedKeyIsTwo() throws Exception {
    String update =
        message(
            "UPDATE", "text", "[{'id':'1','v':'a'},{'id':'3','v':'b'}]", "[{'v':null},{'id':'2'}]");
    assertThat(messages.told(update))
        .isEqualTo(
            "UPDATE shop.t(id=1) [1, a] was [1, null]; DELETE shop.t(id=2) was [2, b]; INSERT shop.t(id=3) [3, b]");
    assertThat(messages.rows(update).clues())
        .isEqualTo(new Clues(Clues.Kind.STREAMED, -1, -1, 1000, 1500, true));
    assertThat(messages.told(message("DELETE", "text", "[{'id':'1','v':'a'}]", "null")))
        .isEqualTo("DELETE shop.t(id=1) was [1, a]");
    assertThat(messages.changes(update).get(0).origin().schema().isInferred()).isFalse();
  }

  @Test
  void rowsThatDoNotMatchAreRefused() {
    assertThatThrownBy(
            () -> messages.told(message("UPDATE", "text", "[{'id':'1'},{'id':'2'}]", "[{}]")))
        .hasMessageContaining("different numbers of rows");
    assertThatThrownBy(
            () ->
                messages.told(message("INSERT", "text", "[{'id':'1','v':'a'},{'id':'2'}]", "null")))
        .hasMessageContaining("different columns");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SERIAL | | 18446744073709551615 | bigint unsigned = 18446744073709551615
          INT(8) unsigned zerofill | | 4294967295 | int unsigned = 4294967295
          BOOL | | 1 | tinyint(1) = 1
          NUMERIC(8, 3) | | -1.5 | decimal(8,3) = -1.500
          DOUBLE PRECISION(10,7) | | 1.0E-7 | double = 1.0E-7
          FLOAT(30) | | 0.1234567891 | double = 0.1234567891
          enum(`1`,`it``s`,`a,b`) | | 2 | enum(`1`,`it``s`,`a,b`) = it`s
          enum(`a`) | | 2 | !does not list
          set(`a`,`b`,`c`) | | 5 | set(`a`,`b`,`c`) = a,c
          bit(9) | | 85 | bit(9) = 001010101
          binary(3) | | \\u00ff | binary(3) = /wAA
          blob | | \\u0100 | !ISO-8859-1
          inet6 | | ::1 | !none that Highwater reads
          year(4) | | 0000 | year = 0
          time(2) | | -838:59:58.50 | time(2) = -838:59:58.5
          date | | 0000-00-00 | date = 0000-00-00
          datetime(3) | | 2024-02-29 01:02:03.400 | datetime(3) = 2024-02-29T01:02:03.4
          timestamp | | 2024-01-01 07:00:00 | datetime = 2024-01-01T07:00:00
          timestamp | canal.timezone=Asia/Shanghai | 2024-01-01 07:00:00 | timestamp = 2023-12-31T23:00:00Z
          timestamp | canal.timezone=Europe/Berlin | 2024-10-27 02:30:00 | !occurs twice
          """)
  void mysqlTypeGivesTypeAndValue(
      String type, @Nullable String declared, String value, String outcome) throws Exception {
    ValuesTest.expect(
        () ->
            messages
                .declaring(declared)
                .last(message("INSERT", type, "[{'id':'1','v':'" + value + "'}]", "null")),
        outcome);
  }

  @Test
  void aClockReadingNeverBecomesAnInstantByGuess() {
    messages.knowing("postgresql", "id INT32 integer", "v TIMESTAMP_TZ timestamp with time zone");
    assertThatThrownBy(
            () ->
                messages.told(
                    message(
                        "INSERT", "timestamp", "[{'id':'1','v':'2024-01-01 07:00:00'}]", "null")))
        .hasMessageContaining("canal.timezone");
  }

  @Test
  void whatAMessageLeavesOutComesFromTheTarget() throws Exception {
    messages.knowing("postgresql", "id INT32 integer", "v BOOLEAN boolean");
    assertThat(
            messages.told(
                "{'type':'INSERT','database':'shop','table':'t','data':[{'id':'1','v':'0'}]}"))
        .isEqualTo("INSERT shop.t(id=1) [1, false]");
  }

  @ParameterizedTest
  @CsvSource({
    "CREATE, create table t (id int),",
    "ALTER, alter table t drop column x,",
    "ALTER, alter table t drop partition p, DROP PARTITION",
    "ALTER, alter table t rename to u, RENAME",
    "ALTER, alter ignore table t add x int\\u002c rename u, RENAME",
    "ALTER, alter table t rename column x to y,",
    "ALTER, alter table t add x int comment `rename or drop partition`,",
    "QUERY, -- tidy\\n# up\\n/* now */ truncate table t, TRUNCATE",
    "QUERY, -- truncate t\\ncreate table u (id int),",
    "CREATE, create or replace table t (id int), CREATE OR REPLACE",
    "CREATE, create or replace view v as select 1,",
    "ALTER, alter table t /*!50100 drop partition p */, DROP PARTITION",
    "QUERY, drop /*!40005 temporary */ table t,",
    "TRUNCATE, truncate t, TRUNCATE",
    "ERASE, drop table t, DROP",
    "RENAME, rename table u to t, RENAME"
  })
  void ddlIsASignalThatWarnsOfLostRows(String type, String sql, @Nullable String verb)
      throws Exception {
    PeerMessage signal =
        messages.read(
            "{'isDdl':true,'data':null,'database':'shop','table':'t','type':'"
                + type
                + "','sql':'"
                + sql
                + "'}");
    String warning = ((PeerMessage.Signal) signal).warning();
    if (verb == null) {
      assertThat(warning).isNull();
    } else {
      assertThat(warning).contains(verb + " on shop.t", "now differs", "Remove or move");
    }
  }

  @Test
  void rowsUnderAnUnknownTypeAreRefusedAndAQueryHasNone() throws Exception {
    assertThatThrownBy(() -> messages.read(message("insert", "text", "[{'id':'1'}]", "null")))
        .hasMessageContaining("none of INSERT, UPDATE, DELETE and INIT");
    assertThatThrownBy(() -> messages.read(message("UPSERT", "text", "{'id':'1'}", "null")))
        .hasMessageContaining("none of INSERT");
    assertThatThrownBy(() -> messages.read(message("DELETE", "text", "[]", "[{'id':'1'}]")))
        .hasMessageContaining("none in its data");
    assertThat(messages.read(message("QUERY", "text", "null", "null"))).isEqualTo(Signals.QUIET);
  }

  @ParameterizedTest
  @CsvSource({"INSERT, null", "UPDATE, []", "DELETE, null"})
  void aStatementInPlaceOfRowsNamesTheBinlogsFormat(String type, String data) {
    String statement =
        message(type, "text", data, "null").replace("'isDdl'", "'sql':'" + type + " ...','isDdl'");
    assertThatThrownBy(() -> messages.read(statement)).hasMessageContaining("binlog_format=ROW");
  }
}
