package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusedValuesIT extends SinkFixture {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bigint           | integer       | 7                     | 7                      | 3000000000
          numeric          | integer       | 7                     | 7                      | 7.5
          numeric          | numeric(5,2)  | 1.500                 | 1.50                   | 1.505
          numeric          | numeric(3,-1) | 120                   | 120                    | 125
          numeric          | cents         | 1.5                   | 1.50                   | 1.505
          numeric          | money         | 1.5                   | $1.50                  | 1.505
          numeric          | float8        | 0.1                   | 0.1                    | 0.12345678901234567891
          bigint           | float4        | 16777216              | 1.6777216e+07          | 16777217
          double precision | float4        | NaN                   | NaN                    | 0.123456789012
          text             | varchar(3)    | äö😀                  | äö😀                   | abcd
          text             | varchar(3)    | abc                   | abc                    | 'abc '
          text             | short         | abc                   | abc                    | abcd
          text             | char(2)       | ab                    | ab                     | abc
          text             | "char"        | a                     | a                      | ab
          text             | bit(3)        | 101                   | 101                    | 1011
          text             | mood          | ok                    | ok                     | odd
          text             | regclass      | pg_class              | pg_class               | no_such_table
          text             | tsquery       | a                     | '''a'''                | a b &
          timestamp        | timestamp(1)  | 2024-01-01T10:00:00.5 | 2024-01-01 10:00:00.5  | 2024-01-01T10:00:00.55
          timestamp        | date          | 2024-01-01T00:00:00   | 2024-01-01             | 2024-01-01T00:00:01
          timestamp        | timestamptz(0)| 2024-01-01T10:00:00   | 2024-01-01 10:00:00+00 | 2024-01-01T10:00:00.1
          timetz           | time          | 10:00:00              | 10:00:00               | 10:00:00+02
          interval         | interval(0)   | 00:00:01              | 00:00:01               | 00:00:01.5
          numeric[]        | cents[]       | [0:1]={1.5,NULL}      | [0:1]={1.50,NULL}      | [0:1]={1,1.505}
          bytea            | bytea         | AP8=                  | \\x00ff                | not base64
          """)
  void aValueThatANarrowerColumnWouldAlterIsRefusedAndTheRestLands(
      String source, String column, String fits, String stored, String unfit) {
    target.execute(
        "create domain cents as numeric(9,2)",
        "create domain short as varchar(3)",
        "create type mood as enum ('ok')",
        "create table t (id integer primary key, v " + column + ")");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:" + source);
    Change<Row> bad = table.upsert("2", unfit);
    Outcome outcome = write(table.upsert("1", fits), bad, table.upsert("3", null));
    assertThat(outcome.refusals()).extracting(Outcome.Refusal::change).containsExactly(bad);
    assertThat(target.query("select id, v from t order by id"))
        .containsExactly("1|" + stored, "3|null");
  }

  @Test
  void anElementOfAnArrayIsNotRoundedEither() {
    target.execute("create table t (id integer primary key, v numeric(5,2)[])");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:numeric[]");
    Outcome outcome =
        write(table.upsert("1", List.of(List.of("1.505"))), table.upsert("2", List.of("1.5")));
    assertThat(outcome.refusals())
        .singleElement()
        .extracting(Outcome.Refusal::cause)
        .asString()
        .contains("public.t.v is numeric(5,2)[]", "Widen it to numeric[]");
    assertThat(target.query("select v from t")).containsExactly("{1.50}");
  }

  @Test
  void aRefusedChangeGoesStaleOnceAWholeNewerRowOrADeleteHasLanded() {
    target.execute("create table t (id integer primary key, v integer, w text)");
    SourceTable table = new SourceTable("public.t", "id:bigint", "v:bigint", "w:text");
    write(table.upsert("3", "1", "w"));
    List<Change<Row>> bad =
        List.of(
            table.upsert("1", "3000000000", "w"),
            table.upsert("3000000000", "1", "w"),
            table.upsert("2", "1", "a\0b"),
            table.upsert("3", "3000000000", "w"));
    assertThat(write(bad).refusals()).hasSize(4);
    assertThat(
            write(
                    table.upsert("1", "2", "w"),
                    table.delete("3000000000"),
                    table.delete("2"),
                    table.upsert("3", Row.UNCHANGED, "new"))
                .refusals())
        .isEmpty();
    assertThat(write(bad).refusals())
        .extracting(Outcome.Refusal::change)
        .containsExactly(bad.get(3));
  }

  @Test
  void valuesOfAUniqueColumnCanBeSwappedWithinABatch() {
    target.execute("create table t (id integer primary key, v text unique)");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:text");
    write(table.upsert("1", "a"), table.upsert("2", "b"));
    assertThat(
            write(table.upsert("1", "spare"), table.upsert("2", "a"), table.upsert("1", "b"))
                .refusals())
        .isEmpty();
    assertThat(target.query("select id, v from t order by id")).containsExactly("1|b", "2|a");
  }

  @Test
  void orphansAreFoundAsASetAlsoUnderADeferredConstraint() {
    target.execute(
        "create table parent (id integer primary key)",
        "insert into parent values (0)",
        "create table child (id integer primary key, parent integer references parent deferrable initially deferred)",
        "create sequence statements",
        "create function count_one() returns trigger language plpgsql as $$ begin perform nextval('statements'); return null; end $$",
        "create trigger counted before insert on child for each statement execute function count_one()");
    SourceTable child = new SourceTable("public.child", "id:integer", "parent:integer");
    List<Change<Row>> batch =
        IntStream.range(0, 600)
            .mapToObj(
                id ->
                    child.upsert(
                        Integer.toString(id), id % 3 == 2 ? null : Integer.toString(id % 3)))
            .toList();
    assertThat(write(batch).refusals())
        .hasSize(200)
        .allSatisfy(
            refusal -> assertThat(refusal.cause()).contains("child_parent_fkey", "public.parent"));
    assertThat(target.query("select count(*), (select last_value from statements) from child"))
        .containsExactly("400|3");

    write(child.upsert("1", "0"));
    assertThat(write(batch).refusals()).hasSize(199);
  }

  @Test
  void aTableThatLostAColumnBlamesNoRowAndIsMended() {
    SourceTable table = new SourceTable("public.t", "id:integer", "v:text");
    write(table.upsert("1", "a"));
    String id = session().prepare(table.schema);
    target.execute("alter table t drop column v");
    Change<Row> change = table.upsert("2", "b");
    assertThatThrownBy(() -> write(change)).isInstanceOf(SinkException.class);
    assertThat(write(change)).isEqualTo(new Outcome(1, List.of()));
    assertThat(session().prepare(table.schema))
        .as("the id, so that a backfill follows")
        .isNotEqualTo(id);
  }

  @Test
  void aTypeThatWasTakenFromTheTargetIsNotNamedAsTheSources() {
    target.execute("create table t (id integer primary key, v numeric(5,2))");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:numeric(5,2)").inferred();

    assertThat(write(table.upsert("1", "1.234")).refusals())
        .singleElement()
        .extracting(Outcome.Refusal::cause)
        .asString()
        .endsWith("Widen it to the type that it has in the source.");
  }

  @Test
  void rowsThatBlockEachOtherNameAWayOutThatWorks() {
    target.execute("create table t (id integer primary key, v text unique)");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:text");
    write(table.upsert("1", "a"), table.upsert("2", "b"));
    List<Change<Row>> swap = List.of(table.upsert("1", "b"), table.upsert("2", "a"));

    assertThat(write(swap).refusals())
        .hasSize(2)
        .allSatisfy(
            each -> assertThat(each.cause().lines().findFirst().get()).contains("spare value"));

    target.execute("update t set v = 'spare' where id = 1");
    write(swap);
    assertThat(write(swap).refusals()).isEmpty();
    assertThat(target.query("select id, v from t order by id")).containsExactly("1|b", "2|a");
  }

  @Test
  void aLabelThatTheTargetsEnumLacksNamesTheStatement() {
    target.execute("create type mood as enum ('calm')");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:public.mood");

    assertThat(write(table.upsert("1", "glad")).refusals().get(0).cause())
        .contains("glad", "ALTER TYPE ... ADD VALUE");
  }

  @Test
  void aValueThatExceedsItsOwnTypeDoesNotAskForThatType() {
    SourceTable table = SourceTable.mysql("shop.t", "id:int", "v:varchar(2)");

    assertThat(write(table.upsert("1", "abc")).refusals().get(0).cause())
        .endsWith("Widen it to the type that it has in the source.");
  }

  @Test
  void aValueThatTheColumnCannotReadNamesTheWayOut() {
    target.execute("create table t (id integer primary key, v integer)");
    SourceTable table = new SourceTable("public.t", "id:integer", "v:text");

    assertThat(write(table.upsert("1", "many")).refusals().get(0).cause())
        .contains("many", "a type that holds the value");
  }
}
