package dev.highwater.jdbc.internal.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetTable.Write;
import dev.highwater.jdbc.internal.postgres.TableLayout.Slot;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;

/**
 * Stores rows that a table lacks. Looking for them and then copying them is cheaper than {@code on
 * conflict}, and as safe, because their keys are locked.
 */
final class NewRows {
  /** With fewer rows, one more statement costs more than COPY saves. */
  private static final int FEWEST_ROWS = 128;

  private final Unnest keys;
  private final Unnest wholeRows;
  private final boolean hasPlainKey;
  private final boolean hasComputedKey;
  private final String count;
  private final String copy;

  NewRows(TableLayout layout, Unnest keys, Unnest wholeRows) {
    this.keys = keys;
    this.wholeRows = wholeRows;
    hasComputedKey = layout.key().stream().anyMatch(slot -> slot.column().generated());
    String table = Names.quote(layout.target());
    Slot first = layout.key().get(0);
    // One pass over the index is cheaper than a join, but takes a single column that is no array.
    hasPlainKey = layout.key().size() == 1 && !first.column().castTo().endsWith("]");
    // A limit would tempt the planner to scan the table for an early match.
    count =
        "select count(*) from "
            + table
            + (hasPlainKey
                ? " t where t." + first.quoted() + " = any(" + Unnest.array(first) + ")"
                : " t join " + keys.stream() + " on " + keys.sameKey());
    copy =
        "copy %s (%s, _hw_version) from stdin"
            .formatted(table, wholeRows.slots().stream().map(Slot::quoted).collect(joining(", ")));
  }

  /** Whether there are enough rows, and the table has none of their keys. */
  boolean canCopy(Sql sql, List<Write> rows) {
    if (rows.size() < FEWEST_ROWS || hasComputedKey) {
      return false;
    }
    Object[] columns = keys.parameters(rows);
    Object[] parameters = hasPlainKey ? new Object[] {columns[0]} : columns;
    return sql.query(count, row -> row.getLong(1), parameters).get(0) == 0;
  }

  /** Returns how many rows were stored, or nothing if these rows or this connection do not suit. */
  Optional<Integer> copy(Sql sql, List<Write> rows) {
    return CopyLines.of(wholeRows.parameters(rows))
        .flatMap(lines -> sql.withDriver(PGConnection.class, driver -> lines.send(driver, copy)));
  }
}
