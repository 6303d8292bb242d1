package dev.highwater.benchmarks.shared;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The columns of a workload's tables. The first, {@code id}, is the key. No value is NULL. */
public enum Shape {
  NARROW(0),
  WIDE(10);

  /** A column's type. */
  public enum Type {
    BIGINT("bigint"),
    INTEGER("integer"),
    TEXT("text"),
    VARCHAR("character varying(80)"),
    NUMERIC("numeric(12,2)"),
    BOOLEAN("boolean"),
    TIMESTAMPTZ("timestamp with time zone"),
    UUID("uuid");

    private final String sql;

    Type(String sql) {
      this.sql = sql;
    }

    public String sql() {
      return sql;
    }
  }

  /** A column, with the SQL of its first value in the row whose id is {@code n}. */
  public record Column(String name, Type type, String value) {}

  private static final String TIME = "timestamptz '2025-01-01 00:00Z' + n * interval '1.001 s'";

  private final int extraGroups;

  Shape(int extraGroups) {
    this.extraGroups = extraGroups;
  }

  public List<Column> columns() {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                new Column("id", Type.BIGINT, "n"),
                new Column("customer", Type.INTEGER, "n % 50000"),
                new Column("status", Type.TEXT, "'placed'"),
                new Column("quantity", Type.INTEGER, "1 + n % 9"),
                new Column("total", Type.NUMERIC, "n % 100000 / 100.0"),
                new Column("paid", Type.BOOLEAN, "false"),
                new Column("placed_at", Type.TIMESTAMPTZ, TIME),
                new Column("token", Type.UUID, "md5(n::text)::uuid"),
                new Column("email", Type.VARCHAR, "'customer' || n % 50000 || '@example.com'"),
                new Column("note", Type.TEXT, "md5('a' || n) || md5('b' || n)")));
    for (int i = 1; i <= extraGroups; i++) {
      columns.add(new Column("count_" + i, Type.INTEGER, "n % 1000 * " + i));
      columns.add(new Column("price_" + i, Type.NUMERIC, "n % 9999 / 100.0 + " + i));
      columns.add(new Column("time_" + i, Type.TIMESTAMPTZ, TIME + " * " + i));
      columns.add(new Column("code_" + i, Type.TEXT, "'code-' || n + " + i));
      columns.add(new Column("text_" + i, Type.TEXT, "repeat(md5('" + i + "-' || n), 2)"));
    }
    return columns;
  }

  /** Returns a list of SQL with one item for each column. */
  public String each(Function<Column, String> item) {
    return columns().stream().map(item).collect(joining(", "));
  }

  public String definition(String table) {
    return "CREATE TABLE %s (%s, PRIMARY KEY (id))"
        .formatted(table, each(column -> column.name() + " " + column.type().sql()));
  }

  /** Takes the first and the last id as parameters. */
  public String insert(String table) {
    return "INSERT INTO %s SELECT %s FROM generate_series(?::bigint, ?::bigint) n"
        .formatted(table, each(Column::value));
  }
}
