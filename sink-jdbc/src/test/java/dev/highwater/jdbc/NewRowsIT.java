package dev.highwater.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large batches whose keys are probably new, which are copied in if they are. */
class NewRowsIT extends SinkFixture {
  private final SourceTable table = new SourceTable("public.t", "id:numeric", "v:text");
  private final Position snapshot = SourceTable.now();
  private final List<Change<Row>> copy =
      IntStream.range(0, 300)
          .mapToObj(id -> table.backfilled(snapshot, "" + id, "copied"))
          .toList();

  @Test
  void aNewerRowAndATombstoneOutliveThem() {
    write(table.upsert("7", "newer"), table.delete("8"));
    assertThat(write(copy)).isEqualTo(new Outcome(298, List.of()));
    assertThat(target.query("select id, v from t where id between 6 and 8 order by id"))
        .containsExactly("6|copied", "7|newer");
  }

  @Test
  void aRepeatMeetsNoErrorInTheTarget() {
    assertThat(write(copy).written()).isEqualTo(300);
    noteStatements();

    assertThat(write(copy)).isEqualTo(new Outcome(300, List.of()));
    assertThat(attempts()).isEqualTo(1);
  }

  @Test
  void twoKeysThatTheTargetHoldsEqualEndAsOneRow() {
    List<Change<Row>> changes = new ArrayList<>(copy);
    changes.add(table.backfilled(SourceTable.now(), "7.0", "later"));
    assertThat(write(changes).refusals()).isEmpty();
    assertThat(target.query("select id, v from t where id = 7")).containsExactly("7.0|later");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "id,v"})
  void aStoredRowIsFoundBeforeAnyIsCopied(String key) {
    SourceTable keyed = table.keyedBy(key.split(","));
    List<Change<Row>> inserts = inserts(id -> keyed.insert("" + id, "same"));
    write(inserts.get(7));
    noteStatements();

    assertThat(write(inserts)).isEqualTo(new Outcome(299, List.of()));

    assertThat(statements()).containsExactly("insert");
    assertThat(attempts()).isEqualTo(1);
  }

  @Test
  void valuesAreCopiedExactlyAsTheyAreUpserted() {
    String[] columns = {"id:integer", "v:text", "b:bytea", "a:text[]", "at:timestamptz"};
    SourceTable copied = new SourceTable("public.t", columns);
    SourceTable upserted = new SourceTable("public.u", columns);
    List<String> texts =
        Arrays.asList(
            null, "", "\\N", "\\.", "a\tb", "a\nb\r", "\\t\\", "é😀\u0001", "x".repeat(70_000));
    IntFunction<Object[]> row =
        id -> {
          String text = texts.get(id % texts.size());
          return new Object[] {
            "" + id,
            text,
            text == null ? null : Base64.getEncoder().encodeToString(text.getBytes(UTF_8)),
            Arrays.asList(text, "{\"}"),
            id % 2 == 0 ? "-0043-03-15T12:00:00.000001Z" : "infinity"
          };
        };
    session().prepare(copied.schema);
    noteStatements();

    write(inserts(id -> copied.insert(row.apply(id))));
    write(inserts(id -> upserted.upsert(row.apply(id))));

    assertThat(statements()).containsExactly("copy");
    assertThat(target.query("select v from t where id < 9 order by id"))
        .isEqualTo(texts.stream().map(String::valueOf).toList());
    String digest = "select md5(row(id, v, b, a, at)::text) from %s order by id";
    assertThat(target.query(digest.formatted("t")))
        .hasSize(300)
        .isEqualTo(target.query(digest.formatted("u")));
  }

  @Test
  void aCopiedRowKeepsOutItsOlderChange() {
    Change<Row> older = table.upsert("7", "older");
    write(inserts(id -> table.insert("" + id, "new")));

    assertThat(write(older).written()).isZero();
    assertThat(write(table.upsert("7", "newer")).written()).isOne();
  }

  @Test
  void aNewRowTakesTheUniqueValueThatAnUpdateGivesUp() {
    target.execute("create table t (id numeric primary key, v text unique)");
    write(table.insert("-1", "v0"));
    noteStatements();
    List<Change<Row>> changes = new ArrayList<>(List.of(table.upsert("-1", "free")));
    changes.addAll(inserts(id -> table.insert("" + id, "v" + id)));

    assertThat(write(changes)).isEqualTo(new Outcome(301, List.of()));

    assertThat(statements()).containsExactly("insert", "copy");
    assertThat(attempts()).isEqualTo(2);
  }

  @Test
  void anUpdateMayReferToARowOfTheSameBatch() {
    target.execute("create table t (id numeric primary key, v numeric references t)");
    SourceTable linked = new SourceTable("public.t", "id:numeric", "v:numeric");
    write(linked.insert("-1", null));
    noteStatements();
    List<Change<Row>> changes = new ArrayList<>(inserts(id -> linked.insert("" + id, null)));
    changes.add(linked.upsert("-1", "7"));

    assertThat(write(changes)).isEqualTo(new Outcome(301, List.of()));

    assertThat(attempts()).isOne();
  }

  @Test
  void aKeyThatTheTargetComputesIsNotCopied() {
    target.execute(
        "create table t (id numeric generated always as (v::numeric) stored primary key, v text)");
    session().prepare(table.schema);
    noteStatements();

    assertThat(write(inserts(id -> table.insert("" + id, "" + id))).written()).isEqualTo(300);

    assertThat(statements()).containsExactly("insert");
  }

  @Test
  void aVeryLongValueIsNotCopied() {
    session().prepare(table.schema);
    noteStatements();

    write(inserts(id -> table.insert("" + id, "x".repeat(id == 7 ? 2_000_000 : 1))));

    assertThat(statements()).containsExactly("insert");
    assertThat(target.query("select sum(length(v)) from t")).containsExactly("2000299");
  }

  @Test
  void aRowThatEndsTheCopyHoldsUpNoOther() {
    target.execute("create table t (id numeric primary key, v text check (v <> 'bad'))");
    List<Change<Row>> changes =
        inserts(id -> table.insert("" + id, id == 1 ? "bad" : id == 2 ? "a\0b" : "fine"));

    Outcome outcome = write(changes);

    assertThat(outcome.refusals())
        .extracting(Outcome.Refusal::change)
        .containsExactly(changes.get(1), changes.get(2));
    assertThat(target.query("select count(*) from t")).containsExactly("298");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aTargetThatTalksWhileItCopiesBlocksNobody() {
    checkEachRowWith("raise info '%', v");

    assertThat(write(inserts(id -> table.insert("" + id, "x".repeat(100_000)))).written())
        .isEqualTo(300);
  }

  @Test
  void aSessionThatEndsDuringTheCopyIsAPassingFailure() {
    checkEachRowWith("perform pg_terminate_backend(pg_backend_pid())");

    assertThatThrownBy(() -> write(inserts(id -> table.insert("" + id, "v"))))
        .isInstanceOfSatisfying(
            SinkException.class, e -> assertThat(e.kind()).isEqualTo(SinkException.Kind.PASSING));
  }

  @Test
  void aPoolThatHidesItsDriverGetsUpserts() {
    open(JdbcSink.of(opaque(DataSource.class, target.dataSource())), "test");
    session().prepare(table.schema);
    noteStatements();

    assertThat(write(copy).written()).isEqualTo(300);

    assertThat(statements()).containsExactly("insert");
  }

  private static <T> T opaque(Class<T> type, T inner) {
    InvocationHandler calls =
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "isWrapperFor" -> false;
              case "getConnection" ->
                  opaque(Connection.class, (Connection) method.invoke(inner, arguments));
              default -> method.invoke(inner, arguments);
            };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
  }

  @Test
  void aTableWithAComputedColumnIsCopiedInto() {
    target.execute(
        "create table t (n bigint generated always as identity, id numeric primary key, v text, size int generated always as (length(v)) stored)");
    session().prepare(table.schema);
    noteStatements();

    write(copy);

    assertThat(statements()).containsExactly("copy");
    assertThat(target.query("select count(distinct n), sum(size) from t"))
        .containsExactly("300|1800");
  }

  private void checkEachRowWith(String statement) {
    target.execute(
        "create function fine(v text) returns boolean language plpgsql as $$ begin "
            + statement
            + "; return true; end $$",
        "create table t (id numeric primary key, v text check (fine(v)))");
  }

  private static List<Change<Row>> inserts(IntFunction<Change<Row>> change) {
    return IntStream.range(0, 300).mapToObj(change).toList();
  }

  /** A sequence also counts the statements that were rolled back. */
  private void noteStatements() {
    target.execute(
        "create table statements (place serial, verb text)",
        "create function note() returns trigger language plpgsql as $$ begin insert into statements (verb) values (split_part(current_query(), ' ', 1)); return null; end $$",
        "create trigger note before insert on t execute function note()");
  }

  private List<String> statements() {
    return target.query("select verb from statements order by place");
  }

  private int attempts() {
    return Integer.parseInt(target.query("select last_value from statements_place_seq").get(0));
  }
}
