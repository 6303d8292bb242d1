package dev.highwater.capture.postgres;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.spi.NativeKinds;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Maps the source's types to column types, once each. */
final class Types {
  private static final String DESCRIBE =
      """
      SELECT format_type(t.oid, ?) AS name, format_type(t.oid, -1) AS bare, t.typbasetype::int8 AS base,
        CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname::text ELSE '' END AS builtin,
        CASE WHEN e.typarray = t.oid AND e.typdelim = ',' THEN e.oid::int8 ELSE 0 END AS element
      FROM pg_type t LEFT JOIN pg_type e ON e.oid = t.typelem
      WHERE t.oid = ?::oid
      """;

  /**
   * A type.
   *
   * @param base its name in SQL with no domain and no modifier, to compare values as
   */
  record Type(ColumnType column, String base) {}

  /** A type's name in the catalog. */
  record Name(String schema, String name) {}

  private record Use(long oid, int modifier) {}

  private record Entry(String name, String bare, long base, String builtin, long element) {}

  private final Sql sql;
  private final Map<Use, Type> known = new HashMap<>();

  Types(Sql sql) {
    this.sql = sql;
  }

  /** Returns nothing if the type has been dropped. */
  Optional<Type> find(long oid, int modifier) {
    Use use = new Use(oid, modifier);
    if (!known.containsKey(use)) {
      sql.first(
              DESCRIBE,
              row ->
                  new Entry(
                      row.getString("name"),
                      row.getString("bare"),
                      row.getLong("base"),
                      row.getString("builtin"),
                      row.getLong("element")),
              modifier,
              oid)
          .flatMap(this::resolve)
          .ifPresent(type -> known.put(use, type));
    }
    return Optional.ofNullable(known.get(use));
  }

  /** Describes a dropped type by the name that the log gave, which for a domain is its base's. */
  ColumnType dropped(Name logged) {
    return sql.first(
            "SELECT t.oid::int8 FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE nspname = ? AND typname = ?",
            row -> row.getLong(1),
            logged.schema(),
            logged.name())
        .flatMap(oid -> find(oid, -1))
        .map(Type::column)
        .orElseGet(
            () ->
                ColumnType.of(
                    Kind.OTHER,
                    sql.one(
                        "SELECT format('%I.%I', ?::text, ?::text)",
                        row -> row.getString(1), logged.schema(), logged.name())));
  }

  private Optional<Type> resolve(Entry entry) {
    if (entry.base() != 0) {
      return find(entry.base(), -1)
          .map(
              base ->
                  new Type(
                      new ColumnType(base.column().kind(), base.column().array(), entry.name()),
                      base.base()));
    }
    if (entry.element() != 0) {
      // An element that is itself an array, through a domain, stays one text.
      return find(entry.element(), -1)
          .map(element -> element.column().array() ? Kind.OTHER : element.column().kind())
          .map(kind -> new Type(new ColumnType(kind, true, entry.name()), entry.bare()));
    }
    return Optional.of(
        new Type(
            ColumnType.of(NativeKinds.ofPostgres(entry.builtin()), entry.name()), entry.bare()));
  }
}
