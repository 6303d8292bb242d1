package dev.highwater.test;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.Pages;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * The part of {@link SinkContract} on which comparing and repairing rest. It is skipped for a sink
 * that cannot be read back.
 */
public abstract class MendingContract extends LedgerContract {
  /** Returns the rows that a user of the target sees, each as the text of these columns. */
  protected abstract List<List<@Nullable String>> rows(TableName table, List<String> columns);

  @Example
  public void aScanGivesEachLiveRowOnceAsItWasWritten() {
    ModelTable table = prepared();
    List<Change<Row>> live =
        List.of(
            table.put(0, "", null),
            table.put(1, "a ", "A"),
            table.put(2, "x", "y"),
            table.put(3, null, ""));
    table.put(4, "gone", "gone");
    table.delete(4);
    apply(table.log());
    MirroredTable mirror = mirror(table);

    List<MirroredTable.Stored> scanned = new ArrayList<>();
    Pages<MirroredTable.Stored> pages = mirror.scan(KeyRange.ALL);
    for (List<MirroredTable.Stored> page = pages.next(1); !page.isEmpty(); page = pages.next(1)) {
      scanned.addAll(page);
    }

    assertThat(scanned)
        .extracting(row -> List.of(row.key(), Arrays.asList(row.texts())))
        .containsExactlyInAnyOrderElementsOf(
            live.stream()
                .map(change -> List.of(change.key(), expected(mirror, rowOf(change))))
                .toList());
    assertThat(live.stream().map(change -> expected(mirror, rowOf(change)).get(2)))
        .doesNotHaveDuplicates();
    assertThat(mirror.scan(new KeyRange("eu,1", "eu,1")).next(10))
        .extracting(MirroredTable.Stored::key)
        .containsExactly(live.get(2).key());
    assertThat(session().mirrored(new ModelTable().schema())).isEmpty();
  }

  @Example
  public void aMendGetsPastTheVersionATombstoneAndTheFloor() {
    for (boolean floored : new boolean[] {false, true}) {
      ModelTable table = prepared();
      Change<Row> damaged = table.put(0, "right", "right");
      Change<Row> buried = table.put(1, "right", "right");
      Change<Row> lost = table.put(2, "right", "right");
      Change<Row> extra = table.put(3, "extra", "extra");
      table.delete(3);
      apply(
          List.of(spoiled(damaged), new Change.Delete<>(buried.origin(), Optional.empty()), extra));
      if (floored) {
        raiseFloor(table);
      }

      MirroredTable mirror = mirror(table);
      assertThat(
              mirror.mend(
                  List.of(
                      order(mirror, damaged),
                      order(mirror, buried),
                      order(mirror, lost),
                      removal(mirror, extra.key()))))
          .isEmpty();
      assertMirrors(table);

      apply(List.of(extra));
      assertMirrors(table);
      table.begin();
      apply(IntStream.range(0, 4).mapToObj(key -> table.put(key, "later", null)).toList());
      assertMirrors(table);
    }
  }

  @Example
  public void aMendUndoesNoChangeThatOvertookIt() {
    ModelTable table = prepared();
    Change<Row> updated = table.put(0, "old", "old");
    Change<Row> deleted = table.put(1, "old", "old");
    Change<Row> lostAndDeleted = table.put(2, "old", "old");
    Change<Row> inserted = table.put(3, "old", "old");
    table.delete(3);
    apply(List.of(spoiled(updated), spoiled(deleted), inserted));
    MirroredTable mirror = mirror(table);
    List<MirroredTable.Mend> orders =
        List.of(
            order(mirror, updated),
            order(mirror, deleted),
            order(mirror, lostAndDeleted),
            removal(mirror, inserted.key()));

    apply(
        List.of(
            table.put(0, "new", "new"),
            table.delete(1),
            table.delete(2),
            table.put(3, "new", "new")));
    mirror.mend(orders);
    assertMirrors(table);

    // The floor purges the tombstones, which alone told of the deletes.
    raiseFloor(table);
    mirror.mend(orders);
    assertMirrors(table);
  }

  @Example
  public void aChangeThatIsOnItsWayWinsOverAMend() {
    ModelTable table = prepared();
    List<Change<Row>> first = List.of(table.put(0, "old", "old"), table.put(1, "old", "old"));
    Change<Row> extra = table.put(2, "old", "old");
    table.delete(2);
    apply(List.of(spoiled(first.get(0)), extra));
    MirroredTable mirror = mirror(table);

    mirror.mend(
        List.of(
            order(mirror, first.get(0)),
            order(mirror, first.get(1)),
            removal(mirror, extra.key())));
    assertMirrors(table);
    // These are of the same transaction, so no position lies closer behind the rows' own.
    apply(List.of(table.put(0, Row.UNCHANGED, "new"), table.delete(1), table.put(2, "new", "new")));

    assertMirrors(table);
  }

  @Example
  public void aMendUndoesNoTruncate() {
    ModelTable table = prepared();
    Change<Row> lost = table.put(0, "old", "old");
    MirroredTable mirror = mirror(table);
    MirroredTable.Mend order = order(mirror, lost);

    apply(List.of(table.truncate()));
    mirror.mend(List.of(order));

    assertMirrors(table);
  }

  final ModelTable prepared() {
    ModelTable table = new ModelTable();
    table.begin();
    session().prepare(table.schema());
    return table;
  }

  private MirroredTable mirror(ModelTable table) {
    try {
      return session().mirrored(table.schema()).orElseThrow();
    } catch (UnsupportedOperationException e) {
      throw new TestAbortedException("The sink cannot be read back.", e);
    }
  }

  private static Row rowOf(Change<Row> change) {
    return ((Change.Upsert<Row>) change).row();
  }

  private static List<@Nullable String> expected(MirroredTable mirror, Row row) {
    List<@Nullable String> texts = new ArrayList<>();
    for (int field = 0; field < row.schema().fields().size(); field++) {
      Object value = row.value(field);
      texts.add(value == null ? null : requireNonNull(mirror.expected(field, value)));
    }
    return texts;
  }

  /** Returns other values under the change's own version. */
  private static Change<Row> spoiled(Change<Row> change) {
    return change.map(
        row ->
            new Row(
                row.schema(), new @Nullable Object[] {row.value(0), row.value(1), "wrong", null}));
  }

  private static MirroredTable.Mend order(MirroredTable mirror, Change<Row> change) {
    return new MirroredTable.Mend(
        change.key(), mirror.find(List.of(change.key())).get(0), rowOf(change));
  }

  private static MirroredTable.Mend removal(MirroredTable mirror, Key key) {
    return new MirroredTable.Mend(key, mirror.find(List.of(key)).get(0), null);
  }

  /** A sink may hold a floor back until its next change, so one follows. */
  private void raiseFloor(ModelTable table) {
    Position floor = table.begin();
    commit(transaction -> transaction.raiseFloor(table.schema().name(), floor));
    apply(List.of(table.put(5, "after", "the floor")));
  }

  private void apply(List<Change<Row>> changes) {
    commit(transaction -> assertThat(transaction.write(changes).refusals()).isEmpty());
  }

  final void commit(Consumer<SinkTransaction> work) {
    try (SinkTransaction transaction = session().begin()) {
      work.accept(transaction);
      transaction.commit();
    }
  }

  final void assertMirrors(ModelTable table) {
    assertThat(rows(table.schema().name(), ModelTable.COLUMNS))
        .containsExactlyInAnyOrderElementsOf(table.rows());
  }
}
