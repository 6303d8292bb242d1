package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Batches that hold several tables. */
class JointWriteIT extends SinkFixture {
  private final SourceTable first = new SourceTable("public.a", "id:integer", "v:bigint");
  private final SourceTable second = new SourceTable("public.b", "id:integer", "v:bigint");

  private List<String> rows(String table) {
    return target.query("select id, v from " + table + " order by id");
  }

  @Test
  void eachTableHasItsOwnFloorAndTombstones() {
    Change<Row> kept = first.upsert("3", "3");
    Change<Row> truncated = second.upsert("3", "3");
    write(second.truncate());
    List<Change<Row>> late =
        List.of(
            kept,
            truncated,
            first.upsert("1", "1"),
            first.upsert("2", "2"),
            second.upsert("1", "1"),
            second.upsert("2", "2"));
    write(first.delete("1"), second.delete("2"));

    assertThat(write(late).written()).isEqualTo(3);
    assertThat(rows("a")).containsExactly("2|2", "3|3");
    assertThat(rows("b")).containsExactly("1|1");
  }

  @Test
  void aRefusedRowHoldsUpNoOtherAndNoneCountsTwice() {
    target.execute("create table b (id integer primary key, v bigint check (v > 0))");
    Change<Row> bad = second.upsert("1", "0");
    Outcome outcome = write(first.upsert("1", "1"), bad, second.upsert("2", "2"));

    assertThat(outcome.refusals()).extracting(Outcome.Refusal::change).containsExactly(bad);
    assertThat(outcome.written()).isEqualTo(2);
    assertThat(rows("a")).containsExactly("1|1");
    assertThat(rows("b")).containsExactly("2|2");
  }

  @Test
  void aTableThatAnotherSessionRetypedIsPreparedAgain() {
    SourceTable texts = new SourceTable("public.b", "id:integer", "v:text");
    var earlier = open(sink(), "test");
    write(first.upsert("1", "1"), texts.upsert("1", "one"));
    open(sink(), "test");
    var snapshot = SourceTable.now();
    write(second.backfilled(snapshot, "1", "1"));
    sweep(second, snapshot);

    write(earlier, List.of(first.upsert("2", "2"), texts.upsert("2", "007")));
    assertThat(rows("b")).containsExactly("1|1", "2|007");
  }

  @Test
  void aRevisedTableIsNotWrittenWithItsOldStatements() {
    write(first.upsert("1", "1"), second.upsert("1", "1"));
    target.execute(
        "update highwater.tables set revision = revision + 1 where source_table = 'public.b'");

    try (SinkTransaction transaction = session().begin()) {
      assertThatThrownBy(
              () -> transaction.write(List.of(first.upsert("2", "2"), second.upsert("2", "2"))))
          .isInstanceOfSatisfying(
              SinkException.class, e -> assertThat(e.kind()).isEqualTo(SinkException.Kind.PASSING));
    }
  }
}
