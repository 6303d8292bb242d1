package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlSchemaChangesIT extends MySqlFixture {
  private static SourceTable with(String type) {
    return SourceTable.mysql("shop.t", "id:int", "v:" + type);
  }

  private List<String> rows() {
    return target.query("select id, convert(v using utf8mb4) from t order by id");
  }

  @Test
  void aColumnEndsAsTheWidestOfItsTypesInEitherOrder() {
    List<String[]> cases =
        """
        tinyint(1)|int|int
        int|int unsigned|bigint
        bigint|bigint unsigned|decimal(20,0)
        decimal(10,4)|decimal(12,2)|decimal(14,4)
        float|double|double
        varchar(5)|varchar(9)|varchar(9)
        varchar(5)|text|longtext
        binary(2)|binary(3)|varbinary(3)
        varbinary(2)|blob|longblob
        timestamp|timestamp(3)|timestamp(3)
        bit(2)|bit(9)|bit(9)"""
            .lines()
            .map(line -> line.split("\\|", -1))
            .toList();
    for (int first = 0; first < 2; first++) {
      for (int side : new int[] {first, 1 - first}) {
        session()
            .prepare(
                SourceTable.mysql(
                        "shop.t" + first,
                        Stream.concat(
                                Stream.of("id:int"),
                                IntStream.range(0, cases.size())
                                    .mapToObj(i -> "c" + i + ":" + cases.get(i)[side]))
                            .toArray(String[]::new))
                    .schema);
      }
      for (int i = 0; i < cases.size(); i++) {
        assertThat(typeOf("t" + first, "c" + i)).isEqualTo(cases.get(i)[2]);
      }
    }
  }

  @Test
  void anOwnersColumnKeepsItsDefinitionWhenItIsWidenedOrRelaxed() {
    target.execute(
        "create table t (id int primary key, v int not null default 5 comment 'mine', gone varchar(3) not null comment 'too')");
    write(
        SourceTable.mysql("shop.t", "id:int", "v:int", "gone:varchar(3)").upsert("1", "1", "old"));
    write(
        SourceTable.mysql("shop.t", "id:int", "v:bigint", "added:date")
            .upsert("2", "3000000000", "2024-01-01"));
    assertThat(target.query("select v, gone, added from t order by id"))
        .containsExactly("1|old|null", "3000000000|null|2024-01-01");
    assertThat(target.query("show create table t").get(0))
        .containsPattern("`v` bigint\\S* NOT NULL DEFAULT '?5'? COMMENT 'mine'")
        .contains("DEFAULT NULL COMMENT 'too'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      int         | 1          | datetime(1)  | 2024-01-01T00:00:00.5 | 2024-01-01 00:00:00.5
      varchar(9)  | one        | decimal(5,2) | 1.50                  | 1.50
      blob        | AP8=       | int          | 7                     | 7
      date        | 2024-01-01 | varbinary(3) | YWJj                  | abc""")
  void anotherSortOfTypeIsTakenOnceItsBackfillIsSwept(
      String oldType, String oldValue, String type, String value, String stored) {
    write(with(oldType).upsert("1", oldValue));
    Change<Row> late = with(oldType).upsert("2", oldValue);
    Position snapshot = SourceTable.now();
    assertThat(write(with(type).backfilled(snapshot, "1", value)).refusals()).isEmpty();
    assertThat(write(late)).isEqualTo(new Outcome(1, List.of()));
    sweep(with(type), snapshot);
    assertThat(write(late)).isEqualTo(new Outcome(0, List.of()));
    assertThat(typeOf("t", "v")).isEqualTo(type.startsWith("varbinary") ? "longblob" : type);
    assertThat(rows()).containsExactly("1|" + stored);
  }

  @Test
  void aValueThatTheNewTypeWouldAlterKeepsTheColumnText() {
    write(with("text").upsert("1", "one"));
    Position snapshot = SourceTable.now();
    write(with("int").backfilled(snapshot, "1", "1"), with("text").upsert("2", "007"));
    sweep(with("int"), snapshot);
    assertThat(rows()).containsExactly("1|1", "2|007");
  }

  @Test
  void ourTableTakesANewKeyEvenOnAColumnThatWasLongText() {
    SourceTable byId = with("text");
    write(byId.upsert("1", "a"));
    String id = session().prepare(byId.schema);
    Change<Row> late = byId.delete("1");
    SourceTable byText = byId.keyedBy("v");
    write(byText.upsert("1", "A"), byText.upsert(null, "a "));
    write(late);
    assertThat(rows()).containsExactlyInAnyOrder("1|a", "1|A", "null|a ");
    assertThat(session().prepare(byText.schema)).isNotEqualTo(id);
  }

  @Test
  void anOwnersTableOrAStrictSchemaStopsWithSqlThatLetsItResume() {
    open(sink().strictSchema(), "test");
    SourceTable wider = SourceTable.mysql("shop.t", "id:int", "v:bigint", "w:text");
    for (Change<Row> change :
        List.of(
            with("int").upsert("1", "1"),
            wider.upsert("2", "3000000000", "w"),
            wider.keyedBy("id", "v").upsert("2", "2", "w"))) {
      String ddl = stopFor(change);
      assertThat(stopFor(change)).isEqualTo(ddl);
      target.execute(ddl.split(";\n", -1));
      assertThat(write(change).written()).isEqualTo(1);
    }
    assertThat(rows()).containsExactlyInAnyOrder("1|1", "2|2", "2|3000000000");
  }

  @Test
  void aDroppedTableIsNoticedAndMadeAnewWithAnotherId() {
    SourceTable table = with("text");
    write(table.upsert("1", "a"));
    String id = session().prepare(table.schema);
    assertThat(session().droppedTables()).isEmpty();
    target.execute("drop table t");
    Change<Row> change = table.upsert("2", "b");
    assertThatThrownBy(() -> write(change)).isInstanceOf(SinkException.class);
    assertThat(session().droppedTables()).containsExactly(table.schema.name());
    write(change);
    assertThat(session().prepare(table.schema)).isNotEqualTo(id);
  }

  @Test
  void twoConsumersAddOneColumnAtOnce() {
    List<SinkSession> sessions = List.of(open(sink(), "test"), open(sink(), "test"));
    List<String> columns = new ArrayList<>(List.of("id:int"));
    for (int round = 0; round < 6; round++) {
      columns.add("c" + round + ":text");
      TableSchema schema = SourceTable.mysql("shop.t", columns.toArray(String[]::new)).schema;
      CompletableFuture<String> other =
          CompletableFuture.supplyAsync(
              () -> sessions.get(0).prepare(schema), task -> new Thread(task).start());
      assertThat(sessions.get(1).prepare(schema)).isEqualTo(other.join());
    }
    assertThat(target.query("show columns from t like 'c%'")).hasSize(6);
  }

  @Test
  void aKeylessTableGainsTheRowIdAndItsCopyIsTriedBeforeItIsStaged() {
    target.execute("create table log (n int unique)");
    SourceTable log = SourceTable.mysql("shop.log", "n:bigint", "_hw_row:text").keyedBy("_hw_row");
    write(log.upsert("1", "old"));
    Position snapshot = SourceTable.now();
    Change<Row> large = log.backfilled(snapshot, "3000000000", "b");
    assertThat(refused(write(log.backfilled(snapshot, "1", "a"), large))).containsExactly(large);
    sweep(log, snapshot);
    assertThat(target.query("select n, _hw_row from log")).containsExactly("1|a");
  }

  @Test
  void marksArePurgedUnderTheFloor() {
    SourceTable table = with("text");
    write(table.upsert("1", "big"), table.upsert("1", Row.UNCHANGED), table.delete("2"));
    Position floor = SourceTable.now();
    write(table.delete("3"));
    assertThat(target.query("select count(*) from highwater_row_marks")).containsExactly("3");
    try (SinkTransaction transaction = session().begin()) {
      transaction.raiseFloor(table.schema.name(), floor);
      transaction.commit();
    }
    assertThat(target.query("select count(*) from highwater_row_marks")).containsExactly("1");
  }

  @Test
  void aColumnThatTakesTheCurrentTimeIsWidenedWithItsClauses() {
    target.execute(
        "create table t (id int primary key, v datetime default current_timestamp on update current_timestamp)");
    write(with("datetime").upsert("1", "2024-01-01T00:00:00"));
    write(with("datetime(3)").upsert("2", "2024-01-01T00:00:00.125"));
    write(with("datetime(6)").upsert("3", "2024-01-01T00:00:00.000001"));

    assertThat(rows()).endsWith("3|2024-01-01 00:00:00.000001");
    assertThat(target.query("show create table t").get(0))
        .containsIgnoringCase("DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6)");
  }

  @Test
  void aGrantOnTheDatabaseEndsAStopForIt() {
    String user = target.name();
    String scope = " on " + target.name() + ".* to " + user;
    target.execute("create user " + user, "grant select, insert, update, delete, create" + scope);
    try {
      open(sink().user(user), "test");
      write(with("int").upsert("1", "1"));
      Change<Row> wider = with("bigint").upsert("2", "3000000000");
      stopFor(wider);

      target.execute("grant alter" + scope);

      // Each of the pool's older sessions may fail once.
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreException(SinkException.class)
          .until(() -> write(wider).written() == 1);
    } finally {
      target.execute("drop user " + user);
    }
  }

  @Test
  void aValueThatAnOwnersColumnIsNotWidenedForNamesTheFix() {
    target.execute(
        "create table t (id int primary key, v tinytext character set latin1, w enum('a'))");
    SourceTable table = SourceTable.mysql("shop.t", "id:int", "v:text", "w:enum('a','b')");

    assertThat(
            write(
                    table.upsert("1", "x".repeat(300), "a"),
                    table.upsert("2", "😀", "a"),
                    table.upsert("3", "x", "b"))
                .refusals())
        .extracting(Outcome.Refusal::cause)
        .satisfiesExactly(
            cause -> assertThat(cause).contains("the source's type and character set"),
            cause -> assertThat(cause).contains("the source's type and character set"),
            cause -> assertThat(cause).contains("Give the column that label"));
  }
}
