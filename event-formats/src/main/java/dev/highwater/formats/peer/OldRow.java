package dev.highwater.formats.peer;

import dev.highwater.ColumnType.Kind;
import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's {@code before}. PostgreSQL logs only a row's replica identity, and the connector fills
 * the other columns with NULL, a zero or the column's default.
 */
record OldRow(
    Layout layout,
    Map<String, @Nullable Object> cells,
    @Nullable ConnectSchema schema,
    Database database,
    Producer producer,
    Allowance allowance) {
  private static final Pattern ZERO =
      Pattern.compile(
          "false|[0.:]*+Z?|(?:AAAA)*+(?:AA==|AAA=)?|1970-01-01[T0.:]*+Z?|P0Y0M0DT0H0M0S|\\{}|[0-]{36}");
  private static final Set<Kind> TIMES = Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_TZ);

  Optional<Key> key() {
    return layout.key(cells, allowance);
  }

  /** Whether it stands for no row: RocketMQ Connect writes that as NULLs and defaults. */
  boolean isFiller(boolean fromConnect) {
    if (database == Database.MYSQL) {
      return false;
    }
    return schema == null
        ? fromConnect && layout.schema().key().stream().allMatch(this::isFiller)
        : cells.keySet().stream().allMatch(this::isDefault);
  }

  /** Whether one of these columns may not have been logged. */
  boolean hasFillerIn(List<String> columns) {
    return !isSurelyLogged() && columns.stream().anyMatch(this::isFiller);
  }

  /**
   * Whether the replica identity may not cover the key. With no value outside the key, the identity
   * is within it, and a zero is a likely value of any column there but a time.
   */
  boolean mayLackKey() {
    List<String> key = layout.schema().key();
    return hasFillerIn(key)
        && (hasValueOutsideKey()
            || (key.size() > 1 && key.stream().filter(this::isTime).anyMatch(this::isFiller)));
  }

  private boolean isTime(String column) {
    TableSchema table = layout.schema();
    return TIMES.contains(table.fields().get(table.indexOf(column)).type().kind());
  }

  /**
   * Returns the row if the source logged all of it. PostgreSQL logs an old row under an unchanged
   * key only if it logs whole rows.
   */
  Optional<Row> whole(boolean underSameKey) {
    if (!isLogged(underSameKey) || !cells.keySet().equals(layout.columns().keySet())) {
      return Optional.empty();
    }
    try {
      return Optional.of(layout.row(cells, producer.placeholder()::matches, allowance))
          .filter(Row::isWhole);
    } catch (Refusal e) {
      // A value that cannot be read must not hold up the change that replaces it.
      return Optional.empty();
    }
  }

  /** Without a schema, a default cannot be told from a value. */
  private boolean isLogged(boolean underSameKey) {
    return isSurelyLogged() || ((underSameKey || schema != null) && hasValueOutsideKey());
  }

  private boolean isSurelyLogged() {
    return database == Database.MYSQL || producer.choice(Producer.IDENTITY).equals("full");
  }

  private boolean hasValueOutsideKey() {
    return cells.keySet().stream()
        .anyMatch(name -> !layout.schema().key().contains(name) && !isFiller(name));
  }

  private boolean isFiller(String column) {
    return isDefault(column) || isZero(cells.get(column));
  }

  private boolean isDefault(String column) {
    Object value = cells.get(column);
    ConnectSchema field = schema == null ? null : schema.fields().get(column);
    return value == null
        || Codec.isEmptyStruct(value)
        || (field != null && value.equals(field.fallback()));
  }

  private static boolean isZero(@Nullable Object value) {
    if (value instanceof Map<?, ?> parts) {
      return parts.containsKey("wkb") || parts.values().stream().allMatch(OldRow::isZero);
    }
    return value == null
        || (value instanceof List<?> elements
            ? elements.isEmpty()
            : ZERO.matcher(value.toString()).matches());
  }
}
