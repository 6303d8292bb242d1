package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.QueryParameterValue;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.protobuf.ByteString;
import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.Pages;
import dev.highwater.spi.SinkException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows that a table's view shows: all in one query, since each query is billed for the
 * table. A mended row is one more row of the log, which wins a tie and loses to any newer change.
 */
final class MirroredView implements MirroredTable {
  /** Starts like no stored text, since half a surrogate pair has no form in UTF-8. */
  private static final String UNFIT = "\uD800 ";

  private record Slot(StoredType type, Layout.Column column) {}

  private final Warehouse warehouse;
  private final Appenders appenders;
  private final Options options;
  private final MirrorTable table;
  private final TableSchema schema;
  private final Map<Integer, Slot> slots = new LinkedHashMap<>();
  private final List<String> lacking = new ArrayList<>();

  MirroredView(
      Warehouse warehouse,
      Appenders appenders,
      Options options,
      MirrorTable table,
      TableSchema schema,
      Layout layout) {
    this.warehouse = warehouse;
    this.appenders = appenders;
    this.options = options;
    this.table = table;
    this.schema = schema;
    for (TableSchema.Field field : Layout.mirrored(schema)) {
      StoredType type = options.typeOf(schema.name(), field);
      Layout.Column column = layout.find(field);
      if (column == null || !column.variants.containsKey(type)) {
        lacking.add(field.name());
      } else {
        slots.put(schema.indexOf(field.name()), new Slot(type, column));
      }
    }
  }

  @Override
  public List<Column> columns() {
    return slots.entrySet().stream()
        .map(
            slot ->
                new Column(
                    slot.getKey(),
                    slot.getValue().type().element() == StandardSQLTypeName.JSON
                        ? Likeness.JSON_OF_DOUBLES
                        : Likeness.NOTHING))
        .toList();
  }

  @Override
  public List<String> lacking() {
    return List.copyOf(lacking);
  }

  @Override
  public String expected(int field, Object value) {
    try {
      return Texts.expected(requireNonNull(slots.get(field)).type(), value);
    } catch (Values.UnfitException e) {
      return UNFIT + value;
    }
  }

  @Override
  public Pages<Stored> scan(KeyRange range) {
    Map<String, QueryParameterValue> parameters = new HashMap<>();
    String within =
        bound("low", ">=", range.from(), parameters)
            + " AND "
            + bound("high", "<=", range.to(), parameters);
    MirrorTable.Found found = found();
    Pages<FieldValueList> pages =
        warehouse
            .jobs()
            .pages(found.fold().liveRows(found.merged().from(), texts(), within), parameters);
    return most -> pages.next(most).stream().map(this::stored).toList();
  }

  private String bound(
      String name,
      String comparison,
      @Nullable String value,
      Map<String, QueryParameterValue> parameters) {
    if (value == null) {
      return "TRUE";
    }
    Slot first = requireNonNull(slots.get(schema.indexOf(schema.key().get(0))));
    try {
      parameters.put(
          name, QueryParameterValue.string(Texts.written(Values.convert(first.type(), value))));
    } catch (Values.UnfitException e) {
      throw new IllegalArgumentException(
          "BigQuery's " + first.type() + " cannot hold '" + value + "'.", e);
    }
    return "r.`%s` %s %s"
        .formatted(
            first.column().variants.get(first.type()),
            comparison,
            Texts.value(first.type().element(), "@" + name));
  }

  /** Returns an expression for each column, each behind a comma. */
  private String texts() {
    return slots.values().stream()
        .map(
            slot ->
                slot.column().variants.entrySet().stream()
                    .map(
                        variant -> Texts.select(variant.getKey(), "r.`" + variant.getValue() + "`"))
                    .collect(joining(", ", ", COALESCE(", ")")))
        .collect(joining());
  }

  /** Takes a row that starts with its key and its texts. */
  private Stored stored(FieldValueList row) {
    @Nullable String[] texts = new String[schema.fields().size()];
    int index = 1;
    for (Map.Entry<Integer, Slot> slot : slots.entrySet()) {
      FieldValue cell = row.get(index++);
      texts[slot.getKey()] =
          cell.isNull() ? null : Texts.read(slot.getValue().type(), cell.getStringValue());
    }
    Key key = KeyText.parse(schema.key(), row.get(0).getStringValue());
    if (key == null) {
      throw SinkException.blocking(
          table.view
              + " holds rows by another key than "
              + schema.key()
              + ". The next backfill of "
              + schema.name()
              + " removes them.");
    }
    return new Stored(key, texts);
  }

  @Override
  public List<State> find(List<Key> keys) {
    MirrorTable.Found found = found();
    List<String> wanted =
        Stream.concat(keys.stream().map(Key::text), Stream.of(LogRows.CUT, LogRows.FLOOR)).toList();
    Map<String, FieldValueList> rows = new HashMap<>();
    warehouse
        .jobs()
        .query(
            found.fold().states(found.merged().from(), texts()), Map.of("keys", Jobs.texts(wanted)))
        .forEach(row -> rows.put(row.get(0).getStringValue(), row));
    Position floor =
        position(rows.get(LogRows.CUT), "version")
            .max(position(rows.get(LogRows.FLOOR), "version"));
    List<State> states = new ArrayList<>();
    for (Key key : keys) {
      FieldValueList row = rows.get(key.text());
      states.add(
          new State(
              row != null && row.get("live").getLongValue() == 1 ? stored(row) : null,
              position(row, "version"),
              position(row, "deleted"),
              floor));
    }
    return states;
  }

  private static Position position(@Nullable FieldValueList row, String column) {
    return row == null || row.get(column).isNull()
        ? Position.START
        : LogRows.position(row.get(column).getBytesValue());
  }

  @Override
  public Map<Key, String> mend(List<Mend> orders) {
    Map<Key, String> refused = new HashMap<>();
    if (!lacking.isEmpty()) {
      orders.forEach(
          order -> refused.put(order.key(), "The target lacks the columns " + lacking + "."));
      return refused;
    }
    LogRows format = new LogRows(schema, found().fold().layout(), options);
    List<ByteString> rows = new ArrayList<>();
    List<Key> keys = new ArrayList<>();
    for (Mend order : orders) {
      Position version = order.seen().mendedVersion();
      Origin origin = new Origin(schema, order.key(), version, Instant.now());
      Row row = order.row();
      Change<Row> change =
          row == null
              ? new Change.Delete<>(origin, Optional.empty())
              : new Change.Backfilled<>(origin, row);
      try {
        rows.add(format.encode(change, !version.isAfter(order.seen().deletedAt())));
        keys.add(order.key());
      } catch (Values.UnfitException e) {
        refused.put(order.key(), String.valueOf(e.getMessage()));
      }
    }
    if (!rows.isEmpty()) {
      appenders
          .to(warehouse.id(table.log), format.format())
          .send(rows)
          .await()
          .forEach((index, cause) -> refused.put(keys.get(index), cause));
    }
    return refused;
  }

  private MirrorTable.Found found() {
    return Calls.present(table.find(), table.view);
  }
}
