package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import dev.highwater.Row;
import dev.highwater.TableName;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns one transaction's events into steps. Ordinals count every logged row, captured or not, so
 * that a replay gives the same ones whatever has since been configured.
 */
final class RowEvents {
  private final Layouts layouts;
  private final Consumer<Step> out;
  private final Map<Long, TableName> mapped = new HashMap<>();
  private final Set<TableName> missed = new HashSet<>();
  private long ordinal;

  RowEvents(Layouts layouts, Consumer<Step> out) {
    this.layouts = layouts;
    this.out = out;
  }

  void map(TableMapEventData map) {
    mapped.put(map.getTableId(), new TableName(map.getDatabase(), map.getTable()));
  }

  void take(EventData event) {
    if (event instanceof WriteRowsEventData insert) {
      Optional<Layout> layout = layoutOf(insert.getTableId());
      insert.getRows().forEach(row -> edit(layout, null, row));
    } else if (event instanceof UpdateRowsEventData update) {
      Optional<Layout> layout = layoutOf(update.getTableId());
      update.getRows().forEach(rows -> edit(layout, rows.getKey(), rows.getValue()));
    } else if (event instanceof DeleteRowsEventData delete) {
      Optional<Layout> layout = layoutOf(delete.getTableId());
      delete.getRows().forEach(row -> edit(layout, row, null));
    }
  }

  void truncate(TableName table) {
    layoutOf(table).ifPresent(layout -> out.accept(new Step.Edit(layout.schema(), 1, null, null)));
  }

  /** Gives up on the tables that the transaction has touched so far. */
  void missTouched(String cause) {
    if (mapped.isEmpty()) {
      missAll(cause);
    }
    mapped.values().forEach(table -> miss(table, cause));
  }

  boolean hasTouchedTables() {
    return !mapped.isEmpty();
  }

  void missAll(String cause) {
    layouts.all().forEach(table -> miss(table, cause));
  }

  void miss(TableName table, String cause) {
    if (layouts.isWanted(table) && missed.add(table)) {
      out.accept(new Step.Miss(table, cause));
    }
  }

  private Optional<Layout> layoutOf(long tableId) {
    return layoutOf(requireNonNull(mapped.get(tableId), "A row event has no table map."));
  }

  private Optional<Layout> layoutOf(TableName table) {
    if (!layouts.isWanted(table)) {
      return Optional.empty();
    }
    Optional<Layout> layout = layouts.of(table);
    if (layout.isEmpty()) {
      miss(table, "a change was logged while its columns or its key were not known");
    }
    return layout;
  }

  private void edit(
      Optional<Layout> wanted, Serializable @Nullable [] before, Serializable @Nullable [] after) {
    long first = ordinal + 1;
    ordinal += before != null && after != null ? 2 : 1;
    Layout layout = wanted.orElse(null);
    if (layout == null || (layout.schema().isAppendOnly() && before != null)) {
      return;
    }
    TableName table = layout.schema().name();
    try {
      Row old = before == null ? null : layout.row(before);
      Row row = after == null ? null : layout.row(after);
      if ((before != null && old == null) || (after != null && row == null)) {
        miss(
            table,
            "a row was logged with other columns than it has, as under a session's own binlog_row_image");
      } else {
        out.accept(new Step.Edit(layout.schema(), first, old, row));
      }
    } catch (UndecodableText text) {
      miss(table, text.asCause());
    }
  }
}
