package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Replay;
import dev.highwater.benchmarks.shared.Shape;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.postgresql.PGConnection;

/**
 * The least that guards against an older change: for each table of a batch, one upsert and one
 * delete over arrays, both by a version column. It keeps no tombstone and no checkpoint.
 */
final class BareUpsert implements Replay.Writer<BareUpsert.Write> {
  /** The values are of the types that are bound, and the last is the version. */
  record Write(String table, boolean delete, List<Object> values) {}

  private static final String DELETE =
      "DELETE FROM %s t USING unnest(?, ?) u (id, version) WHERE t.id = u.id AND t.version < u.version";

  /** The settings of Highwater's sink. */
  private static final String PLANNER =
      "SET random_page_cost = 1; SET plan_cache_mode = force_custom_plan; SET jit = off";

  private static final List<Shape.Type> KEY_AND_VERSION =
      List.of(Shape.Type.BIGINT, Shape.Type.BIGINT);

  private final List<Connection> connections = new ArrayList<>();
  private final List<Shape.Type> types = new ArrayList<>();
  private final Map<String, String> upserts = new HashMap<>();
  private final boolean rewrites;

  private BareUpsert(Replay replay, List<String> tables) throws SQLException {
    Shape shape = replay.shape();
    rewrites = replay.rewrites();
    shape.columns().forEach(column -> types.add(column.type()));
    types.add(Shape.Type.BIGINT);
    for (int lane = 0; lane < replay.lanes(); lane++) {
      connections.add(DriverManager.getConnection(replay.url(), "postgres", ""));
      try (Statement statement = connections.get(lane).createStatement()) {
        statement.execute(PLANNER);
      }
      connections.get(lane).setAutoCommit(false);
    }
    try (Statement statement = connections.get(0).createStatement()) {
      for (String table : tables) {
        statement.execute(
            shape.definition(table) + "; ALTER TABLE " + table + " ADD version bigint");
        upserts.put(table, upsert(table, shape));
      }
    }
    connections.get(0).commit();
  }

  public static void main(String[] args) {
    Replay.serve(args[0], BareUpsert::new);
  }

  private static String upsert(String table, Shape shape) {
    return """
        INSERT INTO %s AS t SELECT %s, version FROM unnest(%s, ?) u (%s, version)
        ON CONFLICT (id) DO UPDATE SET %s WHERE t.version < excluded.version"""
        .formatted(
            table,
            shape.each(column -> column.name() + "::" + column.type().sql()),
            shape.each(column -> "?"),
            shape.each(Shape.Column::name),
            shape.each(
                column ->
                    "%1$s = excluded.%1$s"
                        .formatted(column.name().equals("id") ? "version" : column.name())));
  }

  @Override
  public Write record(Event event, int number) {
    List<Object> values = new ArrayList<>();
    for (String text : event.values()) {
      values.add(
          switch (types.get(values.size())) {
            case BIGINT -> (Object) Long.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BOOLEAN -> Boolean.valueOf(text);
            default -> text;
          });
    }
    values.add((long) number);
    return new Write(event.table(), event.isDelete(), values);
  }

  @Override
  public void write(int lane, List<Write> batch) throws SQLException {
    Connection connection = connections.get(lane);
    Map<String, List<Write>> byTable = new LinkedHashMap<>();
    batch.forEach(row -> byTable.computeIfAbsent(row.table(), table -> new ArrayList<>()).add(row));
    for (Map.Entry<String, List<Write>> table : byTable.entrySet()) {
      Collection<Write> rows = rewrites ? lastOfEachKey(table.getValue()) : table.getValue();
      String upsert = Objects.requireNonNull(upserts.get(table.getKey()));
      execute(connection, upsert, types, rows.stream().filter(row -> !row.delete()).toList());
      execute(
          connection,
          DELETE.formatted(table.getKey()),
          KEY_AND_VERSION,
          rows.stream().filter(Write::delete).toList());
    }
    connection.commit();
  }

  private static Collection<Write> lastOfEachKey(List<Write> rows) {
    Map<Object, Write> last = new LinkedHashMap<>();
    rows.forEach(row -> last.put(row.values().get(0), row));
    return last.values();
  }

  private static void execute(
      Connection connection, String sql, List<Shape.Type> types, List<Write> rows)
      throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int column = 0; column < types.size(); column++) {
        Object[] values =
            switch (types.get(column)) {
              case BIGINT -> new Long[rows.size()];
              case INTEGER -> new Integer[rows.size()];
              case BOOLEAN -> new Boolean[rows.size()];
              default -> new String[rows.size()];
            };
        for (int i = 0; i < values.length; i++) {
          values[i] = rows.get(i).values().get(column);
        }
        String type = values instanceof String[] ? "text" : types.get(column).sql();
        statement.setArray(
            column + 1, connection.unwrap(PGConnection.class).createArrayOf(type, values));
      }
      statement.execute();
    }
  }

  @Override
  public void close() throws SQLException {
    for (Connection connection : connections) {
      connection.close();
    }
  }
}
