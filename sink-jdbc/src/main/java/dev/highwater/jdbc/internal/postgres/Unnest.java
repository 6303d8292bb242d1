package dev.highwater.jdbc.internal.postgres;

import static java.util.stream.Collectors.joining;

import dev.highwater.jdbc.internal.TargetTable.Write;
import dev.highwater.jdbc.internal.postgres.TableLayout.Slot;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Many rows as one relation {@code u}, bound as an array for each column, with {@code version} and
 * {@code place}.
 */
final class Unnest {
  private final TableLayout layout;
  private final List<Slot> slots;

  /** Carries the key and these columns. */
  Unnest(TableLayout layout, List<Slot> columns) {
    this.layout = layout;
    this.slots = Stream.concat(layout.key().stream(), columns.stream()).distinct().toList();
  }

  /** Returns the columns in the order of {@link #parameters}. */
  List<Slot> slots() {
    return slots;
  }

  String relation() {
    return "unnest("
        + slots.stream().map(slot -> parameter(slot) + ", ").collect(joining())
        + "?::bytea[]) with ordinality u("
        + slots.stream().map(slot -> "c" + slot.field() + ", ").collect(joining())
        + "version, place)";
  }

  /** As {@link #relation} with no {@code place}. The server need not store these rows first. */
  String stream() {
    return "(select "
        + slots.stream()
            .map(slot -> "unnest(" + parameter(slot) + ") c" + slot.field() + ", ")
            .collect(joining())
        + "unnest(?::bytea[]) as version) u";
  }

  private static String parameter(Slot slot) {
    return slot.isBinary() ? "?::bytea[]" : "?::text[]";
  }

  /** Binds one column's values as an array of its own type. */
  static String array(Slot slot) {
    return parameter(slot) + "::" + slot.column().castTo() + "[]";
  }

  static String value(Slot slot) {
    return "u.c" + slot.field() + "::" + slot.column().castTo();
  }

  /** Matches {@code u} with the target table {@code t}. */
  String sameKey() {
    return layout.key().stream()
        .map(slot -> "t." + slot.quoted() + " = " + value(slot))
        .collect(joining(" and "));
  }

  Object[] parameters(List<Write> rows) {
    Object[] parameters = new Object[slots.size() + 1];
    for (int column = 0; column < slots.size(); column++) {
      Slot slot = slots.get(column);
      boolean inKey = column < layout.key().size();
      @Nullable Object[] values =
          slot.isBinary() ? new byte[rows.size()][] : new String[rows.size()];
      for (int i = 0; i < values.length; i++) {
        Write row = rows.get(i);
        values[i] =
            layout.bound(
                slot, inKey ? row.key().values().get(column) : row.values().apply(slot.field()));
      }
      parameters[column] = values;
    }
    parameters[slots.size()] =
        rows.stream().map(row -> row.version().toBytes()).toArray(byte[][]::new);
    return parameters;
  }
}
