package dev.highwater.test;

import dev.highwater.Row;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;
import org.jspecify.annotations.Nullable;

/** One random thing that happens to a {@link ModelTable}. A history is a list of them. */
record Step(Action action, int key, int other, Cell a, Cell b) {
  /** What happens. One that the table's state rules out does nothing. */
  enum Action {
    PUT,
    DELETE,
    CHANGE_KEY,
    TRUNCATE,
    BACKFILL,
    COMMIT
  }

  /** What a put does to a column. */
  enum Cell {
    NEW,
    UNCHANGED,
    NULL
  }

  static Arbitrary<List<Step>> histories() {
    Arbitrary<Action> actions =
        Arbitraries.frequency(
            Tuple.of(12, Action.PUT),
            Tuple.of(3, Action.DELETE),
            Tuple.of(3, Action.CHANGE_KEY),
            Tuple.of(1, Action.TRUNCATE),
            Tuple.of(1, Action.BACKFILL),
            Tuple.of(4, Action.COMMIT));
    Arbitrary<Integer> keys = Arbitraries.integers().between(0, ModelTable.KEYS - 1);
    Arbitrary<Cell> cells =
        Arbitraries.frequency(
            Tuple.of(4, Cell.NEW), Tuple.of(3, Cell.UNCHANGED), Tuple.of(1, Cell.NULL));
    return Combinators.combine(actions, keys, keys, cells, cells)
        .as(Step::new)
        .list()
        .ofMinSize(1)
        .ofMaxSize(60);
  }

  static ModelTable play(List<Step> history) {
    ModelTable table = new ModelTable();
    table.begin();
    for (int i = 0; i < history.size(); i++) {
      history.get(i).playOn(table, "v" + i);
    }
    return table;
  }

  private void playOn(ModelTable table, String fresh) {
    switch (action) {
      case PUT -> table.put(key, value(a, fresh), value(b, fresh));
      case DELETE -> {
        if (table.has(key)) {
          table.delete(key);
        }
      }
      case CHANGE_KEY -> {
        if (table.has(key) && !table.has(other)) {
          table.changeKey(key, other);
        }
      }
      case TRUNCATE -> table.truncate();
      case BACKFILL -> table.backfill();
      case COMMIT -> table.begin();
    }
  }

  private static @Nullable Object value(Cell cell, String fresh) {
    return switch (cell) {
      case NEW -> fresh;
      case UNCHANGED -> Row.UNCHANGED;
      case NULL -> null;
    };
  }
}
