package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SchemaChangesIT extends SinkFixture {
  private static SourceTable with(String type) {
    return new SourceTable("public.t", "id:integer", "v:" + type);
  }

  private String typeOfV() {
    return target
        .query(
            "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass and attname = 'v'")
        .get(0);
  }

  private List<String> rows() {
    return target.query("select id, v from t order by id");
  }

  @Test
  void aColumnEndsAsTheWidestOfItsTypesInEitherOrder() {
    String cases =
        """
        smallint|integer|integer
        integer|bigint|bigint
        bigint|numeric|numeric
        integer|numeric(5,2)|numeric(12,2)
        numeric(10,4)|numeric(12,2)|numeric(14,4)
        real|double precision|double precision
        character varying(5)|character varying(9)|character varying(9)
        character varying(5)|text|text
        character(2)|character(3)|character(3)
        bit(2)|bit(3)|bit varying(3)
        timestamp(0) with time zone|timestamp(3) with time zone|timestamp(3) with time zone
        time(2) without time zone|time without time zone|time without time zone
        integer[]|bigint[]|bigint[]
        character varying(5)[]|text[]|text[]""";
    for (String line : cases.lines().toList()) {
      String[] types = line.split("\\|", -1);
      for (int first = 0; first < 2; first++) {
        target.execute("drop table if exists t");
        session().droppedTables();
        String id = session().prepare(with(types[first]).schema);
        assertThat(session().prepare(with(types[1 - first]).schema)).isEqualTo(id);
        assertThat(typeOfV()).as(line).isEqualTo(types[2]);
      }
    }
  }

  @Test
  void anOwnersTableIsWidenedAndRelaxedOnlyWhereItFollowedTheSource() {
    target.execute(
        "create table t (id integer primary key, v integer not null, small smallint, gone text not null)");
    SourceTable old =
        new SourceTable("public.t", "id:integer", "v:integer", "small:integer", "gone:text");
    SourceTable now = new SourceTable("public.t", "id:integer", "v:bigint", "small:bigint");
    Change<Row> late = old.upsert("3", "3", "3", "late");
    write(old.upsert("1", "1", "1", "kept"));
    assertThat(write(now.upsert("2", "3000000000", "2"), late).refusals()).isEmpty();
    assertThat(target.query("select id, v, pg_typeof(small), gone from t order by id"))
        .containsExactly("1|1|smallint|kept", "2|3000000000|smallint|null", "3|3|smallint|late");

    target.execute("delete from t", "alter table t add own text not null");
    open(sink(), "test");
    assertThat(stopFor(now.upsert("4", "4", "4"))).contains("\"own\" DROP NOT NULL");
  }

  @Test
  void textStandsInForAnotherSortOfTypeUntilItsBackfillIsSwept() {
    SourceTable numbers = with("integer");
    SourceTable times = with("timestamptz");
    write(numbers.upsert("1", "1"), numbers.upsert("9", "9"));
    Change<Row> late = numbers.upsert("2", "2");
    write(times.upsert("3", "2024-01-03T00:00:00Z"));
    assertThat(write(late).refusals()).isEmpty();
    assertThat(rows()).containsExactly("1|1", "2|2", "3|2024-01-03 00:00:00+00", "9|9");

    Position snapshot = SourceTable.now();
    write(
        times.backfilled(snapshot, "1", "2024-01-01T00:00:00.5Z"),
        times.backfilled(snapshot, "2", null));
    sweep(times, snapshot);
    assertThat(write(late).refusals()).isEmpty();
    assertThat(typeOfV()).isEqualTo("timestamp with time zone");
    assertThat(target.query("select id, v at time zone 'UTC' from t order by id"))
        .containsExactly("1|2024-01-01 00:00:00.5", "2|null");
  }

  @Test
  void aTypeThatComesBackIsNotCoercedEvenByAnotherSession() {
    SourceTable texts = with("text");
    SourceTable numbers = with("integer");
    SinkSession other = open(sink(), "test");
    write(texts.upsert("1", "one"));
    open(sink(), "test");
    Position snapshot = SourceTable.now();
    write(numbers.backfilled(snapshot, "1", "1"));
    sweep(numbers, snapshot);
    assertThat(typeOfV()).isEqualTo("integer");
    write(other, List.of(texts.upsert("2", "007")));
    assertThat(rows()).containsExactly("1|1", "2|007");
  }

  @Test
  void theLastCopyDecidesTheTypeAndNoValueChangesForIt() {
    SourceTable texts = with("text");
    SourceTable numbers = with("integer");
    session().prepare(numbers.schema);
    session().prepare(texts.schema);
    Position snapshot = SourceTable.now();
    write(numbers.backfilled(snapshot, "1", "1"), texts.upsert("2", "007"));
    sweep(numbers, snapshot);
    assertThat(rows()).containsExactly("1|1", "2|007");

    snapshot = SourceTable.now();
    write(numbers.backfilled(snapshot, "2", "7"));
    sweep(numbers, snapshot);
    assertThat(typeOfV()).isEqualTo("integer");
  }

  @Test
  void ourTableTakesANewKeyAndOlderChangesDoNotTurnItBack() {
    SourceTable byId = with("text");
    SourceTable byBoth = byId.keyedBy("id", "v");
    write(byId.upsert("1", "a"));
    String id = session().prepare(byId.schema);
    Change<Row> late = byId.delete("1");
    write(byBoth.upsert("1", "b"), byBoth.upsert("1", "c"));
    assertThat(write(late)).isEqualTo(new Outcome(0, List.of()));
    assertThat(target.query("select id, v from t order by v")).containsExactly("1|a", "1|b", "1|c");
    assertThat(session().prepare(byId.schema))
        .isNotEqualTo(id)
        .isEqualTo(session().prepare(byBoth.schema));

    SourceTable recreated = new SourceTable("public.t", "code:text", "id:integer");
    write(byId.upsert("2", "d"), recreated.upsert("x", null), recreated.upsert("y", null));
    assertThat(target.query("select code, id from t order by code"))
        .containsExactly("x|null", "y|null");
  }

  @Test
  void anOwnersTableStopsForANewKeyUntilItsSqlIsRun() {
    target.execute("create table t (id integer primary key, v text)");
    SourceTable byId = with("text");
    write(byId.upsert("1", "same"), byId.upsert("2", "same"));
    Change<Row> late = byId.upsert("2", "other");
    Change<Row> change = byId.keyedBy("v").upsert("1", "new");
    String sql = stopFor(change);
    assertThat(rows()).containsExactly("1|same", "2|same");
    target.execute(sql);
    open(sink(), "test");
    assertThat(write(late, change).refusals()).isEmpty();
    assertThat(rows()).containsExactly("1|new");
  }

  @Test
  void aStrictSchemaChangesNothingAndResumesOnceItsDdlIsRun() {
    open(sink().strictSchema(), "test");
    SourceTable wider = new SourceTable("public.t", "id:integer", "v:bigint", "w:text");
    SourceTable retyped = new SourceTable("public.t", "id:integer", "v:uuid", "w:text");
    String columns =
        "select attname, atttypid from pg_attribute where attrelid = to_regclass('t') order by 1";
    for (Change<Row> change :
        List.of(
            with("integer").upsert("1", "1"),
            wider.upsert("2", "3000000000", "w"),
            retyped.upsert("3", new UUID(0, 3).toString(), "w"))) {
      List<String> before = target.query(columns);
      String ddl = stopFor(change);
      assertThat(stopFor(change)).isEqualTo(ddl);
      assertThat(target.query(columns)).isEqualTo(before);
      target.execute(ddl);
      assertThat(write(change).written()).isEqualTo(1);
    }
    assertThat(rows()).containsExactly("1|1", "2|3000000000", "3|" + new UUID(0, 3));

    String id = session().prepare(wider.schema);
    target.execute("drop table t");
    session().droppedTables();
    target.execute(stopFor(wider.upsert("1", "1", "w")));
    assertThat(session().prepare(wider.schema)).isNotEqualTo(id);
  }

  @Test
  void aTableDroppedUnderAWriterIsMadeAnewWithAnotherId() {
    SourceTable table = with("text");
    write(table.upsert("1", "a"));
    String id = session().prepare(table.schema);
    target.execute("drop table t");
    Change<Row> change = table.upsert("2", "b");
    assertThatThrownBy(() -> write(change)).isInstanceOf(SinkException.class);
    write(change);
    assertThat(rows()).containsExactly("2|b");
    assertThat(session().prepare(table.schema)).isNotEqualTo(id);
  }

  @Test
  void twoConsumersAddOneColumnAtOnce() {
    List<SinkSession> sessions = List.of(open(sink(), "test"), open(sink(), "test"));
    List<String> columns = new ArrayList<>(List.of("id:integer"));
    for (int round = 0; round < 10; round++) {
      columns.add("c" + round + ":text");
      TableSchema schema = new SourceTable("public.t", columns.toArray(String[]::new)).schema;
      CompletableFuture<String> other =
          CompletableFuture.supplyAsync(
              () -> sessions.get(0).prepare(schema), task -> new Thread(task).start());
      assertThat(sessions.get(1).prepare(schema)).isEqualTo(other.join());
    }
    assertThat(
            target.query(
                "select count(*) from pg_attribute where attrelid = 't'::regclass and attname ~ '^c\\d'"))
        .containsExactly("10");
  }

  @Test
  void marksStayBoundedOnATableThatChurns() {
    SourceTable table = new SourceTable("public.t", "id:integer", "v:text", "big:text");
    for (int round = 0; round < 5; round++) {
      Position floor = SourceTable.now();
      List<Change<Row>> changes = new ArrayList<>();
      for (int id = round * 20; id < round * 20 + 20; id += 2) {
        changes.add(table.upsert("" + id, "a", "big"));
        changes.add(table.upsert("" + id, "b", Row.UNCHANGED));
        changes.add(table.upsert("" + (id + 1), "a", "big"));
        changes.add(table.delete("" + (id + 1)));
      }
      write(changes);
      try (SinkTransaction transaction = session().begin()) {
        transaction.raiseFloor(table.schema.name(), floor);
        transaction.commit();
      }
      assertThat(
              target.query(
                  "select count(*) filter (where older_columns = ''), count(*) filter (where older_columns <> '') from highwater.row_marks"))
          .containsExactly("10|10");
    }
    assertThat(target.query("select count(*) from t where v = 'b' and big = 'big'"))
        .containsExactly("50");
  }

  @Test
  void aRowsChangesLandInOrderWhicheverShapesShareTheirBatch() {
    SourceTable without = new SourceTable("public.t", "id:integer");
    SourceTable texts = with("text");

    write(
        without.upsert("1"),
        texts.upsert("2", "kept"),
        without.upsert("2"),
        texts.upsert("1", "new"),
        without.upsert("1"));

    assertThat(rows()).containsExactly("1|new", "2|kept");
  }

  @Test
  void aTypeOnTheSearchPathIsKnownAsTheSourcesAndIsFollowedWhenThatChanges() {
    target.execute("create type mood as enum ('calm')");
    for (String type : List.of("public.mood[]", "public.mood")) {
      target.execute(
          "drop table if exists t", "create table t (id int primary key, v " + type + ")");
      assertThat(findings(sink(), "test", "types", with(type))).isEmpty();
    }
    write(with("public.mood").upsert("1", "calm"));

    assertThat(write(with("text").upsert("2", "any")).refusals()).isEmpty();
    assertThat(rows()).containsExactly("1|calm", "2|any");
  }
}
