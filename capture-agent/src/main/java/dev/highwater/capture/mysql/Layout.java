package dev.highwater.capture.mysql;

import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.TableRules;
import dev.highwater.capture.spi.Projection;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How to make a published row of a logged one, for a table as it was at one time. */
final class Layout {
  private final Projection projection;
  private final int width;
  private final int[] kept;
  private final List<Function<Object, String>> readers;

  private Layout(Projection projection, List<Column> columns, LoggedValues values) {
    this.projection = projection;
    this.width = columns.size();
    this.kept = projection.kept().stream().mapToInt(Integer::intValue).toArray();
    this.readers = IntStream.of(kept).mapToObj(i -> values.reader(columns.get(i))).toList();
  }

  /** Returns nothing if rows with these columns and this key cannot be published. */
  static Optional<Layout> of(
      TableName table,
      List<Column> columns,
      List<String> key,
      TableRules rules,
      LoggedValues values) {
    List<String> needed = rules.appendOnly() ? List.of() : key;
    boolean fits =
        (rules.appendOnly() || !key.isEmpty())
            && Column.names(columns).containsAll(needed)
            && Projection.misfits(table, Column.names(columns), needed, rules).isEmpty()
            && columns.stream()
                .allMatch(
                    each -> each.type().isReadable() || rules.excluded().contains(each.name()));
    return fits
        ? Optional.of(
            new Layout(Definition.projection(table, columns, key, rules), columns, values))
        : Optional.empty();
  }

  TableSchema schema() {
    return projection.schema();
  }

  /**
   * Returns the row, with an empty id if it is append-only, or null if the logged values are not
   * those of this layout.
   *
   * @throws UndecodableText if a text of it cannot be read
   */
  @Nullable Row row(Serializable[] logged) {
    if (logged.length != width) {
      return null;
    }
    @Nullable Object[] values = new Object[schema().fields().size()];
    try {
      for (int i = 0; i < kept.length; i++) {
        Object value = logged[kept[i]];
        values[i] = value == null ? null : readers.get(i).apply(value);
      }
    } catch (ClassCastException
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | UncheckedIOException ofAnotherType) {
      return null;
    }
    if (schema().isAppendOnly()) {
      values[kept.length] = "";
    }
    for (String column : schema().key()) {
      if (values[schema().indexOf(column)] == null) {
        return null;
      }
    }
    return new Row(schema(), values);
  }
}
