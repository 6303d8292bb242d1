package dev.highwater.jdbc.internal.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.ColumnType.Kind;
import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.StoredRows;
import dev.highwater.jdbc.internal.TargetTable.Write;
import dev.highwater.jdbc.internal.postgres.TableLayout.Slot;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable.Column;
import dev.highwater.spi.MirroredTable.Likeness;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a table back as the texts that its types print. */
final class PostgresStoredRows implements StoredRows {
  /** For these, a cast to text gives what is written, and costs less than {@code format}. */
  private static final Set<String> CAST_PRINTS =
      Set.of(
          "bool",
          "int2",
          "int4",
          "int8",
          "float4",
          "float8",
          "numeric",
          "text",
          "varchar",
          "bytea",
          "uuid",
          "json",
          "jsonb",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "interval");

  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4,})(-\\d\\d-\\d\\d)(?: ([\\d:.]+)(?:\\+00)?)?( BC)?");

  private static final String INDEX_ORDER =
      """
      select a.attname from (
        select indrelid, (indkey::int2[])[0:indnkeyatts - 1] as parts from pg_index
        where indrelid = ?::regclass and indisunique and indisvalid and indpred is null
          and array(select attname::text from pg_attribute
                    where attrelid = indrelid and attnum = any((indkey::int2[])[0:indnkeyatts - 1])) @> ?::text[]
          and indnkeyatts = ?
        order by indisprimary desc limit 1) i
      cross join unnest(parts) with ordinality u(attnum, place)
      join pg_attribute a on a.attrelid = i.indrelid and a.attnum = u.attnum
      order by place""";

  private static final AtomicLong PAGES = new AtomicLong();

  private final TableLayout layout;
  private final String table;
  private final List<Slot> slots;
  private final List<Slot> order;
  private final String texts;
  private final String rawTexts;

  PostgresStoredRows(Sql sql, TableLayout layout) {
    this.layout = layout;
    this.table = Names.quote(layout.target());
    this.slots = Stream.concat(layout.key().stream(), layout.all()).distinct().toList();
    this.texts = each(slots, slot -> print(slot, "t." + slot.quoted()));
    this.rawTexts =
        each(
            slots,
            slot ->
                layout.key().contains(slot) || slot.column().base().equals("bool")
                    ? print(slot, "t." + slot.quoted())
                    : "t." + slot.quoted());
    this.order =
        sql
            .query(
                INDEX_ORDER,
                row -> row.getString(1),
                table,
                layout.key().stream().map(slot -> slot.column().name()).toArray(String[]::new),
                layout.key().size())
            .stream()
            .flatMap(
                name -> layout.key().stream().filter(slot -> slot.column().name().equals(name)))
            .toList();
  }

  private static String each(List<Slot> slots, Function<Slot, String> item) {
    return slots.stream().map(item).collect(joining(", "));
  }

  private static String print(Slot slot, String value) {
    return CAST_PRINTS.contains(slot.column().base())
        ? value + "::text"
        : "case when " + value + "::text is not null then format('%s', " + value + ") end";
  }

  @Override
  public List<Column> columns() {
    return slots.stream().map(slot -> new Column(slot.field(), likeness(slot))).toList();
  }

  private static Likeness likeness(Slot slot) {
    if (slot.column().castTo().endsWith("]")) {
      return Likeness.NOTHING;
    }
    boolean sameType = slot.type().nativeName().equals(slot.column().declared());
    return switch (slot.column().base()) {
      case "float4" -> Likeness.FLOAT32;
      case "float8" -> Likeness.FLOAT64;
      case "int2", "int4", "int8" ->
          sameType || isInteger(slot.type().kind()) ? Likeness.NOTHING : Likeness.NUMBER;
      case "numeric" -> sameType ? Likeness.NOTHING : Likeness.NUMBER;
      case "jsonb" -> sameType ? Likeness.NOTHING : Likeness.JSON;
      case "bpchar" -> sameType ? Likeness.NOTHING : Likeness.PADDING;
      case "uuid" -> sameType ? Likeness.NOTHING : Likeness.LETTER_CASE;
      default -> Likeness.NOTHING;
    };
  }

  private static boolean isInteger(Kind kind) {
    return kind == Kind.INT16 || kind == Kind.INT32 || kind == Kind.INT64;
  }

  @Override
  public @Nullable String expected(int field, Object value) {
    Object bound = layout.bound(layout.slot(field), value);
    return bound instanceof byte[] bytes ? "\\x" + HexFormat.of().formatHex(bytes) : (String) bound;
  }

  @Override
  public String keyValue(int field, String text) {
    Slot slot = layout.slot(field);
    if (slot.type().array()) {
      return text;
    }
    return switch (slot.type().kind()) {
      case BYTES ->
          text.matches("\\\\x(?:\\p{XDigit}{2})*+")
              ? Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text, 2, text.length()))
              : text;
      case DATE, TIMESTAMP, TIMESTAMP_TZ -> iso(slot.type().kind(), text);
      default -> text;
    };
  }

  private static String iso(Kind kind, String text) {
    Matcher parts = MOMENT.matcher(text);
    if (!parts.matches()) {
      return text;
    }
    String year = parts.group(1).length() > 4 ? "+" + parts.group(1) : parts.group(1);
    if (parts.group(4) != null) {
      int before = Integer.parseInt(parts.group(1)) - 1;
      year = String.format(Locale.ROOT, before == 0 ? "%04d" : "-%04d", before);
    }
    String time = parts.group(3) == null ? "00:00:00" : parts.group(3);
    return year
        + parts.group(2)
        + (kind == Kind.DATE && time.equals("00:00:00") ? "" : "T" + time)
        + (kind == Kind.TIMESTAMP_TZ ? "Z" : "");
  }

  @Override
  public void beforeReading(Sql sql) {
    sql.execute("set local extra_float_digits = 3; set local bytea_output = hex");
  }

  @Override
  public List<Scanned> page(Sql sql, int width, KeyRange range, List<Object> after, int most) {
    List<String> conditions = new ArrayList<>();
    List<@Nullable Object> parameters = new ArrayList<>(after);
    String sorted = each(order, slot -> "t." + slot.quoted());
    if (!after.isEmpty()) {
      conditions.add("(" + sorted + ") > (" + each(order, PostgresStoredRows::parameter) + ")");
    }
    Slot first = layout.key().get(0);
    if (range.from() != null) {
      conditions.add("t." + first.quoted() + " >= " + parameter(first));
      parameters.add(expected(first.field(), range.from()));
    }
    if (range.to() != null) {
      conditions.add("t." + first.quoted() + " <= " + parameter(first));
      parameters.add(expected(first.field(), range.to()));
    }
    order.forEach(slot -> conditions.add("t." + slot.quoted() + " is not null"));
    if (layout.hasDeletedFlag()) {
      conditions.add("t._hw_deleted is not true");
    }
    // Casts would cost the server time. The driver asks for a statement's results as the
    // server prints them, unless it has seen that statement before, so each page has a number.
    return sql.query(
        "select %s from %s t where %s order by %s limit %s -- page %s"
            .formatted(
                rawTexts,
                table,
                String.join(" and ", conditions),
                sorted,
                most,
                PAGES.incrementAndGet()),
        row -> {
          @Nullable String[] read = texts(row, 1, width);
          Object[] place = new Object[order.size()];
          for (int i = 0; i < place.length; i++) {
            place[i] = requireNonNull(read[order.get(i).field()]);
          }
          return new Scanned(read, List.of(place));
        },
        parameters.toArray());
  }

  private static String parameter(Slot slot) {
    return "?::text::" + slot.column().castTo();
  }

  private @Nullable String[] texts(ResultSet row, int first, int width) throws SQLException {
    @Nullable String[] read = new String[width];
    for (int i = 0; i < slots.size(); i++) {
      read[slots.get(i).field()] = row.getString(first + i);
    }
    return read;
  }

  @Override
  public List<Found> find(Sql sql, int width, List<Key> wanted) {
    Unnest keys = new Unnest(layout, List.of());
    return sql.query(
        "select t._hw_version, %s, u.place, %s from %s join %s t on %s"
            .formatted(
                layout.hasDeletedFlag() ? "t._hw_deleted" : "false",
                texts,
                keys.relation(),
                table,
                keys.sameKey()),
        row -> Found.of(row.getInt(3) - 1, texts(row, 4, width), row),
        keys.parameters(Write.ofKeys(wanted)));
  }

  /** Two servers, or two types, can print one value differently: a point, an interval, an array. */
  @Override
  public Map<Integer, @Nullable String[]> printed(Sql sql, List<Row> rows) {
    Unnest source = new Unnest(layout, slots);
    int width = rows.get(0).schema().fields().size();
    Map<Integer, @Nullable String[]> printed = new HashMap<>();
    sql.query(
            "select u.place, "
                + each(slots, slot -> print(slot, asStored(slot)))
                + " from "
                + source.relation(),
            row -> Map.entry(row.getInt(1) - 1, texts(row, 2, width)),
            source.parameters(
                rows.stream()
                    .map(row -> new Write(row.key(), Position.START, row::value))
                    .toList()))
        .forEach(row -> printed.put(row.getKey(), row.getValue()));
    return printed;
  }

  /** A cast cuts or pads a bit string to the column's length, where a write refuses it. */
  private static String asStored(Slot slot) {
    return Set.of("bit", "varbit").contains(slot.column().base())
        ? Unnest.value(slot)
        : Unnest.value(slot) + "::" + slot.column().declared();
  }
}
