package dev.highwater.formats.peer;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.KnownTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One of Canal's flat messages that inserts, updates or deletes rows. */
record CanalRows(Layouts layouts, Delivery.Label label, Map<String, @Nullable Object> message)
    implements PeerMessage.Rows {
  /** INIT is a copied row, as Alibaba's DTS writes it in this format. */
  static final Set<String> TYPES = Set.of("INSERT", "UPDATE", "DELETE", "INIT");

  private String type() {
    return String.valueOf(message.get("type"));
  }

  @Override
  public Clues clues() {
    return new Clues(
        type().equals("INIT") ? Clues.Kind.SNAPSHOT : Clues.Kind.STREAMED,
        Clues.UNKNOWN,
        Clues.UNKNOWN,
        Facts.time(message.get("es")),
        Facts.time(message.get("ts")),
        true);
  }

  @Override
  public TableName table() throws UnreadableMessageException {
    try {
      return new Tables(layouts.settings(), label)
          .mapped()
          .orElseGet(
              () ->
                  Tables.named(
                      JsonTree.string(message.get("database"), "its database"),
                      JsonTree.string(message.get("table"), "its table")));
    } catch (Refusal e) {
      throw e.checked();
    }
  }

  @Override
  public List<Change<Row>> changes(Supplier<Optional<KnownTable>> known)
      throws UnreadableMessageException, UnknownColumnsException {
    TableName table = table();
    try {
      List<?> rows = JsonTree.array(message.get("data"), "its data");
      List<?> olds =
          type().equals("UPDATE") && message.get("old") != null
              ? JsonTree.array(message.get("old"), "its old")
              : List.of();
      if (!olds.isEmpty() && olds.size() != rows.size()) {
        throw new Refusal("its data and its old have different numbers of rows.");
      }
      Supplier<Optional<KnownTable>> once = new AskedOnce(known);
      Allowance allowance = new Allowance();
      List<Change<Row>> changes = new ArrayList<>();
      Layout layout = null;
      for (int i = 0; i < rows.size(); i++) {
        Map<String, @Nullable Object> cells = JsonTree.object(rows.get(i), "a row of its data");
        if (layout == null) {
          layout = layoutOf(table, cells.keySet(), once);
        } else if (!layout.columns().keySet().equals(cells.keySet())) {
          throw new Refusal(
              "its rows have different columns.\nSet the source's binlog_row_image=FULL.");
        }
        add(changes, layout, cells, olds.isEmpty() ? null : olds.get(i), allowance);
      }
      return changes;
    } catch (Refusal e) {
      throw e.checked();
    }
  }

  private Layout layoutOf(
      TableName table, Set<String> columns, Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    Object types = message.get("mysqlType");
    return layouts.canal(
        table,
        new Tables(layouts.settings(), label).key(table, this::primaryKey, columns, known),
        List.copyOf(columns),
        types == null ? Map.of() : JsonTree.object(types, "its mysqlType"),
        known);
  }

  private List<String> primaryKey() {
    Object names = message.get("pkNames");
    return names == null
        ? List.of()
        : JsonTree.array(names, "its pkNames").stream()
            .map(name -> JsonTree.name(JsonTree.string(name, "one of its pkNames")))
            .distinct()
            .toList();
  }

  /** {@code old} holds only the columns that an update changed. */
  private void add(
      List<Change<Row>> changes,
      Layout layout,
      Map<String, @Nullable Object> cells,
      @Nullable Object old,
      Allowance allowance) {
    Row row = layout.row(cells, value -> false, allowance);
    Origin origin = layout.origin(layout.keyOf(row), clues(), label);
    if (old == null) {
      changes.add(
          switch (type()) {
            case "INSERT" -> new Change.Insert<>(origin, row);
            case "INIT" -> new Change.Backfilled<>(origin, row);
            case "DELETE" -> new Change.Delete<>(origin, Optional.of(row));
            default -> new Change.Update<>(origin, row, Optional.empty());
          });
      return;
    }
    Map<String, @Nullable Object> former = new LinkedHashMap<>(cells);
    former.putAll(JsonTree.object(old, "a row of its old"));
    Row before = layout.row(former, value -> false, allowance);
    Key oldKey = layout.keyOf(before);
    if (oldKey.equals(origin.key())) {
      changes.add(new Change.Update<>(origin, row, Optional.of(before)));
    } else {
      changes.add(new Change.Delete<>(layout.origin(oldKey, clues(), label), Optional.of(before)));
      changes.add(new Change.Insert<>(origin, row));
    }
  }
}
