package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.spi.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Large batches whose keys are probably new, which take a plain insert if they are. */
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
    // A sequence also counts statements that were rolled back.
    target.execute(
        "create sequence inserts",
        "create function note() returns trigger language plpgsql as $$ begin perform nextval('inserts'); return null; end $$",
        "create trigger note before insert on t execute function note()");
    assertThat(write(copy)).isEqualTo(new Outcome(300, List.of()));
    assertThat(target.query("select nextval('inserts')")).containsExactly("2");
  }

  @Test
  void twoKeysThatTheTargetHoldsEqualEndAsOneRow() {
    List<Change<Row>> changes = new ArrayList<>(copy);
    changes.add(table.backfilled(SourceTable.now(), "7.0", "later"));
    assertThat(write(changes).refusals()).isEmpty();
    assertThat(target.query("select id, v from t where id = 7")).containsExactly("7.0|later");
  }
}
