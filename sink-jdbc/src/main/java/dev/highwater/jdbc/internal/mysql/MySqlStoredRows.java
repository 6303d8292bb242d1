package dev.highwater.jdbc.internal.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType;
import dev.highwater.Key;
import dev.highwater.jdbc.internal.NativeType;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.StoredRows;
import dev.highwater.jdbc.internal.mysql.MySqlSlot.Sort;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable.Column;
import dev.highwater.spi.MirroredTable.Likeness;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table back as the texts by which {@link MySqlSlot} tells values apart. */
final class MySqlStoredRows implements StoredRows {
  private final KeyedRows rows;
  private final Map<Integer, MySqlSlot> slots = new LinkedHashMap<>();
  private final List<MySqlSlot> order;
  private final String select;

  MySqlStoredRows(Sql sql, KeyedRows rows, List<MySqlSlot> mirrored) {
    this.rows = rows;
    this.order = rows.indexOrder(sql);
    Stream.concat(rows.key().stream(), mirrored.stream())
        .forEach(slot -> slots.put(slot.field(), slot));
    // HEX gives NULL for a value that would outgrow a packet. Labels sort by their numbers.
    this.select =
        Stream.concat(
                slots.values().stream()
                    .map(slot -> slot.sort() == Sort.BYTES ? slot.quoted() : slot.selected()),
                order.stream()
                    .map(
                        slot ->
                            slot.sort() == Sort.LABELS
                                ? "cast(" + slot.quoted() + " as unsigned)"
                                : "null"))
            .collect(
                joining(
                    ", ",
                    "select _hw_version, "
                        + (rows.hasDeletedFlag() ? "_hw_deleted" : "false")
                        + ", ",
                    " from " + rows.indexedTable() + " where "));
  }

  @Override
  public List<Column> columns() {
    return slots.values().stream().map(slot -> new Column(slot.field(), likeness(slot))).toList();
  }

  private static Likeness likeness(MySqlSlot slot) {
    return slot.sort() == Sort.JSON ? Likeness.JSON : Likeness.NOTHING;
  }

  @Override
  public String expected(int field, Object value) {
    MySqlSlot slot = requireNonNull(slots.get(field));
    return slot.identity(slot.parameter(value));
  }

  @Override
  public String keyValue(int field, String text) {
    MySqlSlot slot = requireNonNull(slots.get(field));
    ColumnType source = slot.source();
    if (slot.sort() == Sort.BYTES && source.kind() == ColumnType.Kind.BYTES && !source.array()) {
      return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text));
    }
    String value =
        switch (slot.sort()) {
          case BYTES -> new String(HexFormat.of().parseHex(text), UTF_8);
          case EXACT -> exact(new BigDecimal(text), source);
          default -> text;
        };
    if (source.array()) {
      return value;
    }
    return switch (source.kind()) {
      case BOOLEAN -> value.equals("1") ? "true" : value.equals("0") ? "false" : value;
      case FLOAT32 ->
          slot.sort() == Sort.FLOAT ? Float.toString((float) Double.parseDouble(value)) : value;
      case DATE -> value.replace(" 00:00:00", "");
      case TIMESTAMP -> value.replace(' ', 'T');
      case TIMESTAMP_TZ -> value.replace(' ', 'T') + "Z";
      default -> value;
    };
  }

  private static String exact(BigDecimal number, ColumnType source) {
    NativeType type = NativeType.parse(source.nativeName());
    if (source.kind() == ColumnType.Kind.OTHER && type.is("bit")) {
      String digits = number.toBigInteger().toString(2);
      return "0".repeat(Math.max(0, type.sizeOr(1) - digits.length())) + digits;
    }
    return number.setScale(Math.max(number.scale(), type.scale())).toPlainString();
  }

  @Override
  public List<Scanned> page(Sql sql, int width, KeyRange range, List<Object> after, int most) {
    List<String> conditions = new ArrayList<>();
    List<Object> parameters = new ArrayList<>();
    if (!after.isEmpty()) {
      conditions.add(above(after, 0, parameters));
    }
    MySqlSlot first = rows.key().get(0);
    if (range.from() != null) {
      conditions.add(first.quoted() + " >= ?");
      parameters.add(first.parameter(range.from()));
    }
    if (range.to() != null) {
      conditions.add(first.quoted() + " <= ?");
      parameters.add(first.parameter(range.to()));
    }
    order.stream()
        .filter(slot -> slot.column().nullable())
        .forEach(slot -> conditions.add(slot.quoted() + " is not null"));
    conditions.add(rows.hasDeletedFlag() ? "_hw_deleted is not true" : "true");
    return sql.query(
        select
            + String.join(" and ", conditions)
            + order.stream()
                .map(MySqlSlot::quoted)
                .collect(joining(", ", " order by ", " limit " + most)),
        row -> {
          @Nullable String[] texts = texts(row, width);
          return new Scanned(texts, place(row, texts));
        },
        parameters.toArray());
  }

  /** Spelled out, because the server uses no index to compare rows. */
  private String above(List<Object> place, int part, List<Object> parameters) {
    String column = order.get(part).quoted();
    parameters.add(place.get(part));
    if (part == order.size() - 1) {
      return column + " > ?";
    }
    parameters.add(place.get(part));
    return "(%s > ? or (%s = ? and %s))"
        .formatted(column, column, above(place, part + 1, parameters));
  }

  private List<Object> place(ResultSet row, @Nullable String[] texts) throws SQLException {
    List<Object> place = new ArrayList<>(order.size());
    for (MySqlSlot slot : order) {
      String text = requireNonNull(texts[slot.field()]);
      place.add(
          switch (slot.sort()) {
            case LABELS -> row.getBigDecimal(3 + slots.size() + place.size());
            case EXACT -> new BigDecimal(new BigDecimal(text).toPlainString());
            case BYTES -> HexFormat.of().parseHex(text);
            default -> text;
          });
    }
    return place;
  }

  private @Nullable String[] texts(ResultSet row, int width) throws SQLException {
    @Nullable String[] texts = new String[width];
    int column = 3;
    for (MySqlSlot slot : slots.values()) {
      Object value = slot.sort() == Sort.BYTES ? row.getBytes(column++) : row.getString(column++);
      texts[slot.field()] = value == null ? null : slot.identity(value);
    }
    return texts;
  }

  @Override
  public List<Found> find(Sql sql, int width, List<Key> keys) {
    List<KeyedRows.Bound> bound = keys.stream().map(rows::bind).toList();
    Map<List<String>, Found> stored = new HashMap<>();
    for (List<KeyedRows.Bound> run : Packets.split(bound, KeyedRows.Bound::parameters)) {
      sql.query(
              select + rows.isAnyOf(run.size()),
              row -> Found.of(0, texts(row, width), row),
              run.stream().flatMap(key -> key.parameters().stream()).toArray())
          .forEach(
              row ->
                  stored.put(
                      rows.key().stream()
                          .map(slot -> requireNonNull(row.texts()[slot.field()]))
                          .toList(),
                      row));
    }
    List<Found> found = new ArrayList<>();
    for (int i = 0; i < bound.size(); i++) {
      Found row = stored.get(bound.get(i).identity());
      if (row != null) {
        found.add(new Found(i, row.texts(), row.version(), row.deleted()));
      }
    }
    return found;
  }
}
