package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.servers.Ports;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlTablesIT extends MySqlFixture {
  private final SourceTable items = SourceTable.mysql("shop.items", "id:int", "v:varchar(9)");

  private List<String> items() {
    return target.query("select id, v from items order by id");
  }

  @Test
  void keysThatDifferInCaseAccentOrTrailingSpaceAreDifferentRows() {
    SourceTable words = new SourceTable("public.words", "word:text", "n:integer");
    List<String> keys = List.of("a", "A", "a ", "ä", "", " ");
    write(keys.stream().map(key -> words.upsert(key, "0")).toList());
    assertThat(write(words.upsert("A", "1"), words.delete("a "), words.delete("")).refusals())
        .isEmpty();
    assertThat(target.query("select hex(word), n from words"))
        .containsExactlyInAnyOrder("61|0", "41|1", "C3A4|0", "20|0");
  }

  @Test
  void aKeyThatTheOwnersCollationTakesForAnotherWaitsInsteadOfMerging() {
    target.execute(
        "create table words (word varchar(9) collate utf8mb4_general_ci primary key, n int)");
    SourceTable words = SourceTable.mysql("shop.words", "word:varchar(9)", "n:int");
    write(words.upsert("a", "1"));
    Change<Row> delete = words.delete("a");
    Change<Row> renamed = words.upsert("A", "2");
    assertThat(refused(write(renamed))).containsExactly(renamed);
    assertThat(target.query("select word, n from words")).containsExactly("a|1");
    write(delete, renamed);
    write(words.delete("a"));
    assertThat(target.query("select word, n from words")).containsExactly("A|2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"primary key (id), unique (v)", "primary key (v), unique (id)"})
  void aSecondUniqueKeyNeverMakesOneRowOverwriteAnother(String keys) {
    target.execute("create table items (id int not null, v varchar(9) not null, " + keys + ")");
    write(items.upsert("2", "taken"), items.upsert("3", "three"));
    Change<Row> movesOn = items.upsert("2", "other");
    Change<Row> arrives = items.upsert("44", "taken");
    assertThat(refused(write(arrives, items.upsert("5", "five")))).containsExactly(arrives);
    Change<Row> updates = items.upsert("3", "five");
    assertThat(refused(write(updates))).containsExactly(updates);
    assertThat(write(updates).refusals().get(0).cause()).contains("spare value");
    assertThat(items()).containsExactly("2|taken", "3|three", "5|five");
    write(movesOn);
    assertThat(write(arrives).refusals()).isEmpty();
    assertThat(items()).containsExactly("2|other", "3|three", "5|five", "44|taken");
  }

  @Test
  void rowsAreWrittenAsSetsAndOrphansFoundAsOne() {
    target.execute(
        "create table parent (id int primary key)",
        "insert into parent values (0)",
        "create table child (id int primary key, parent int, constraint family foreign key (parent) references parent (id))");
    SourceTable child = SourceTable.mysql("shop.child", "id:int", "parent:int");
    List<Change<Row>> batch =
        IntStream.range(0, 1200)
            .mapToObj(id -> child.upsert("" + id, id % 3 == 2 ? null : "" + id % 3))
            .toList();
    session().prepare(child.schema);
    long before = inserts();
    assertThat(write(batch).refusals())
        .hasSize(400)
        .allSatisfy(refusal -> assertThat(refusal.cause()).contains("family needs a row in"));
    assertThat(inserts() - before).isBetween(2L, 10L);
    target.execute("insert into parent values (1)");
    assertThat(write(batch)).isEqualTo(new Outcome(400, List.of()));
  }

  private long inserts() {
    return Long.parseLong(
        target.query("show global status like 'Com_insert'").get(0).replaceAll("\\D", ""));
  }

  @Test
  void twoSourcesOfOneNameAreRefusedUntilOneHasATarget() {
    Change<Row> other = SourceTable.mysql("archive.items", "id:int").upsert("1");
    write(items.upsert("1", "a"));
    assertThatThrownBy(() -> write(other))
        .hasMessageContainingAll("already mirrors shop.items", "tables.\"archive.items\".target");
    open(sink().table("archive.items", target.name() + ".old_items"), "test");
    write(other);
    assertThat(target.query("select id from old_items")).containsExactly("1");
    assertThatThrownBy(
            () -> write(SourceTable.mysql("shop.highwater_parked", "id:int").upsert("1")))
        .hasMessageContaining("bookkeeping");
  }

  @Test
  void namesAndValuesStayTextWhateverTheEscapingMode() {
    String evil = "x`); drop table keep; -- ?{d '\\";
    SourceTable table = SourceTable.mysql("shop.sel`ect ?", "order:text", evil + "n:text");
    for (String mode : List.of("", "NO_BACKSLASH_ESCAPES")) {
      open(
          JdbcSink.at(
                  target.url().replace("mysql", "mariadb")
                      + "?sessionVariables=sql_mode='"
                      + mode
                      + "'")
              .user(target.user()),
          "test");
      assertThat(write(table.upsert(evil, evil + mode)).refusals()).isEmpty();
      assertThat(target.query("select * from `sel``ect ?`"))
          .singleElement()
          .asString()
          .startsWith(evil + "|" + evil + mode + "|");
    }
  }

  @Test
  void aTableWithoutTransactionsOrAConnectionWithoutUnicodeIsRefused() {
    target.execute("create table items (id int primary key, v varchar(9)) engine=MyISAM");
    Change<Row> change = items.upsert("1", "a");
    target.execute(stopFor(change));
    write(change);
    assertThat(items()).containsExactly("1|a");
    assertThatThrownBy(
            () ->
                JdbcSink.at(target.url() + "?characterEncoding=latin1")
                    .user(target.user())
                    .open("test"))
        .hasMessageContaining("characterEncoding=UTF-8");
  }

  @Test
  void failuresToConnectAreSortedAndShowNoPassword() {
    Map<String, SinkException.Kind> kinds =
        Map.of(
            target.url(),
            SinkException.Kind.BLOCKING,
            "jdbc:mysql://127.0.0.1:" + Ports.free() + "/x",
            SinkException.Kind.PASSING);
    kinds.forEach(
        (url, kind) ->
            assertThatThrownBy(
                    () -> JdbcSink.at(url + "?password=hunter2").user(target.user()).open("test"))
                .isInstanceOfSatisfying(
                    SinkException.class, e -> assertThat(e.kind()).isEqualTo(kind))
                .hasMessageNotContaining("hunter2"));
  }

  @Test
  void aTableTooWideForVarcharGetsText() {
    SourceTable wide =
        SourceTable.mysql("shop.wide", "id:varchar(3000)", "a:varchar(9000)", "b:varchar(9000)");
    assertThat(write(wide.upsert("1", "😀".repeat(9000), "b")).refusals()).isEmpty();
    assertThat(target.query("select char_length(a) from wide")).containsExactly("9000");
  }
}
