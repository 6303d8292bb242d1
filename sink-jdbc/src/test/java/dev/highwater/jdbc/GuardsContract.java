package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which a target would differ from its source with every change applied. */
interface GuardsContract {
  SourceTable PARENT = new SourceTable("public.parent", "id:integer");
  SourceTable CHILD = new SourceTable("public.child", "id:integer", "p:integer");
  SourceTable WIDE = new SourceTable("public.t", "id:integer", "v:integer", "w:integer");
  SourceTable NARROW = new SourceTable("public.t", "id:integer", "v:integer");

  SessionFixture fixture();

  void execute(String... statements);

  List<String> query(String statement);

  private void runFixFor(Change<Row> change) {
    execute(fixture().stopFor(change).split(";\n", -1));
  }

  private void restart() {
    fixture().open(fixture().sink(), "test");
  }

  private String id(SourceTable table) {
    return fixture().session().prepare(table.schema);
  }

  @ParameterizedTest
  @ValueSource(strings = {"delete cascade", "delete set null", "update cascade"})
  default void aForeignKeyThatChangesMirroredRowsStopsUntilItIsReplaced(String action) {
    execute(
        "create table parent (id int primary key)",
        "create table child (id int primary key, p int, constraint up foreign key (p) references parent (id) on "
            + action
            + ")");
    fixture().write(PARENT.upsert("1"));
    Change<Row> child = CHILD.upsert("5", "1");
    assertThatThrownBy(() -> fixture().write(child)).hasMessageContaining("foreign key up ");
    runFixFor(child);
    fixture().write(child);
    assertThat(fixture().write(PARENT.delete("1")).refusals())
        .singleElement()
        .satisfies(refusal -> assertThat(refusal.cause()).contains("drop the key in the target"));
    assertThat(query("select id, p from child")).containsExactly("5|1");
  }

  @Test
  default void aCascadeIntoAnIdleMirrorStopsItsAncestorAndBringsABackfill() {
    fixture().write(PARENT.upsert("1"), CHILD.upsert("5", "1"));
    String before = id(CHILD);
    execute(
        "create table own (id int primary key, foreign key (id) references parent (id) on delete cascade)",
        "insert into own values (1)",
        "alter table child add constraint up foreign key (p) references own (id) on delete cascade");
    restart();
    assertThatThrownBy(() -> fixture().sweep(PARENT, SourceTable.now()))
        .hasMessageContaining("foreign key up ");
    runFixFor(PARENT.delete("1"));
    assertThat(query("select id from child")).containsExactly("5");
    assertThat(fixture().session().droppedTables()).containsExactly(CHILD.schema.name());
    assertThat(id(CHILD)).isNotEqualTo(before);
    assertThat(fixture().session().droppedTables()).isEmpty();

    fixture().write(CHILD.delete("5"));
    fixture().write(PARENT.delete("1"));
    assertThat(query("select id from own")).isEmpty();
  }

  @Test
  default void aLeftOutColumnThatTheOwnerAddsRenewsTheTable() {
    execute("create table t (id int primary key, v int)");
    fixture().write(WIDE.upsert("1", "1", "7"));
    String before = id(WIDE);
    assertThat(fixture().session().droppedTables()).isEmpty();
    execute("alter table t add w int");
    assertThat(fixture().session().droppedTables()).containsExactly(WIDE.schema.name());
    String after = id(WIDE);
    assertThat(after).isNotEqualTo(before);
    fixture().write(WIDE.backfilled(SourceTable.now(), "1", "1", "7"));
    assertThat(query("select w from t")).containsExactly("7");
    restart();
    assertThat(fixture().session().droppedTables()).isEmpty();
    assertThat(id(WIDE)).isEqualTo(after);
  }

  private void copyWithoutW() {
    Position snapshot = SourceTable.now();
    fixture().write(NARROW.backfilled(snapshot, "1", "1"));
    fixture().sweep(NARROW, snapshot);
  }

  @Test
  default void aColumnThatABackfillLackedRenewsTheTableOnceWhenItIsSeenAgain() {
    Change<Row> parked = WIDE.backfilled(SourceTable.now(), "1", "1", "7");
    fixture().write(parked, NARROW.upsert("2", "2"));
    String first = id(WIDE);
    copyWithoutW();
    assertThat(fixture().session().droppedTables()).isEmpty();
    String second = id(WIDE);
    assertThat(second).isNotEqualTo(first);

    for (int round = 0; round < 2; round++) {
      copyWithoutW();
      fixture().write(parked);
      assertThat(fixture().session().droppedTables()).isEmpty();
      assertThat(id(WIDE)).isEqualTo(second);
    }

    fixture().write(WIDE.backfilled(SourceTable.now(), "1", "1", null));
    restart();
    copyWithoutW();
    assertThat(id(WIDE)).isNotEqualTo(second);
  }

  @Test
  default void aColumnThatComesBackInTheBatchOfThatBackfillIsNoticedToo() {
    fixture().write(WIDE.upsert("1", "1", "7"));
    String before = id(WIDE);
    fixture().write(NARROW.backfilled(SourceTable.now(), "1", "1"), WIDE.upsert("2", "2", null));
    assertThat(fixture().session().droppedTables()).containsExactly(WIDE.schema.name());
    assertThat(id(WIDE)).isNotEqualTo(before);
  }

  /** Adds a trigger that runs this statement after each insert. */
  void afterInsert(String table, String name, String statement);

  @Test
  default void aTriggerThatWritesAMirroredTableStopsBothAndBringsABackfill() {
    fixture().write(NARROW.upsert("1", "1"), CHILD.upsert("5", "1"));
    String before = id(NARROW);
    execute("create table audit (id int)");
    afterInsert("child", "noting", "insert into audit select id from t");
    afterInsert("child", "counting", "update t set v = v + 1 where id = new.p");
    restart();

    assertThat(
            SessionFixture.findings(
                fixture().sink(), "test", "foreign keys and triggers", NARROW, CHILD))
        .singleElement()
        .asString()
        .contains("trigger counting ");
    assertThat(fixture().stopFor(NARROW.upsert("1", "2"))).contains("counting");
    runFixFor(CHILD.upsert("6", "1"));
    fixture().write(CHILD.upsert("6", "1"));

    assertThat(query("select v from t")).containsExactly("1");
    assertThat(query("select id from audit")).containsExactly("1");
    assertThat(id(NARROW)).isNotEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "7"})
  default void aColumnThatTheTargetHadFirstRenewsTheTableIfItHoldsValues(String filling) {
    fixture().write(NARROW.upsert("1", "1"));
    String before = id(NARROW);
    execute("alter table t add w int default " + filling);

    String after = id(WIDE);

    assertThat(after.equals(before)).isEqualTo(filling.equals("null"));
    restart();
    assertThat(id(WIDE)).isEqualTo(after);
  }

  @Test
  default void aColumnThatOnlyTheTargetGeneratesIsToldOfAndReadBack() {
    execute("create table t (id int primary key, v int, w int generated always as (v + 1) stored)");
    fixture().write(WIDE.upsert("1", "1", "7"));

    assertThat(fixture().sink().diagnose("test", List.of(WIDE.schema)).toString())
        .contains("t.w, so the source's values for it are not mirrored");
    assertThat(fixture().session().mirrored(WIDE.schema).orElseThrow().scan(KeyRange.ALL).next(9))
        .singleElement()
        .satisfies(row -> assertThat(row.texts()).containsExactly("1", "1", "2"));
  }

  String bookkeeping(String table);

  @Test
  default void aSessionLeavesAloneTheConsumerThatHasItsNumberNow() {
    SinkSession old = fixture().session();
    try (SinkTransaction transaction = old.begin()) {
      transaction.ledger().claim("mirror", "q");
      transaction.commit();
    }
    assertThat(old.isSuperseded()).isFalse();

    execute("update " + bookkeeping("consumers") + " set name = 'other', target_id = 'new'");

    assertThat(old.isSuperseded()).isTrue();
    assertThatThrownBy(() -> old.prepare(NARROW.schema)).hasMessageContaining("bookkeeping");
    try (SinkTransaction transaction = old.begin()) {
      assertThatThrownBy(transaction.ledger()::lockNotes).hasMessageContaining("bookkeeping");
      assertThatThrownBy(() -> transaction.ledger().claim("mirror", "q"))
          .hasMessageContaining("bookkeeping");
    }
  }

  @Test
  default void aUniqueValueThatASoftDeletedRowKeepsIsWarnedOfAndNamesTheWayOut() {
    execute("create table t (id int primary key, v int, constraint once unique (v))");
    JdbcSink soft = fixture().sink().softDeletes();
    assertThat(fixture().sink().diagnose("test", List.of(NARROW.schema)).toString())
        .doesNotContain("soft");
    assertThat(soft.diagnose("test", List.of(NARROW.schema)).toString())
        .containsOnlyOnce("in the unique key")
        .contains("unique key once,");

    fixture().open(soft, "test");
    fixture().write(NARROW.upsert("1", "7"));
    fixture().write(NARROW.delete("1"));

    assertThat(fixture().write(NARROW.upsert("2", "7")).refusals().get(0).cause())
        .contains("soft-deleted, drop the index");
  }
}
