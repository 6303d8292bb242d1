package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.TableName;
import dev.highwater.capture.spi.OpenConnections;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, whose failures are {@link SqlFailure}s. Any thread may close it. */
final class Sql implements OpenConnections.Member {
  private static final Logger LOG = LoggerFactory.getLogger(Sql.class);

  interface Mapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  interface Call<T> {
    T get() throws SQLException;
  }

  private final Connection connection;
  private final Login login;
  private volatile boolean closed;

  Sql(Connection connection, Login login) {
    this.connection = connection;
    this.login = login;
  }

  static String identifier(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  static String identifier(TableName table) {
    return identifier(table.schema()) + "." + identifier(table.name());
  }

  void execute(String sql) {
    call(
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(sql);
          }
        });
  }

  <T> List<T> list(String sql, Mapper<T> mapper, String... parameters) {
    return call(
        () -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setString(i + 1, parameters[i]);
            }
            try (ResultSet rows = statement.executeQuery()) {
              List<T> mapped = new ArrayList<>();
              while (rows.next()) {
                mapped.add(mapper.map(rows));
              }
              return mapped;
            }
          }
        });
  }

  <T> T one(String sql, Mapper<T> mapper, String... parameters) {
    return list(sql, mapper, parameters).get(0);
  }

  /** Returns the rows of a statement such as SHOW VARIABLES, with the names in lower case. */
  Map<String, String> named(String sql) {
    Map<String, String> values = new HashMap<>();
    list(sql, row -> Map.entry(row.getString(1), requireNonNullElse(row.getString(2), "")))
        .forEach(each -> values.put(each.getKey().toLowerCase(Locale.ROOT), each.getValue()));
    return values;
  }

  /** Starts a query whose rows come one by one. Until it is closed, no other can start. */
  ResultSet stream(String sql) {
    return call(
        () -> {
          Statement statement = connection.createStatement();
          statement.setEscapeProcessing(false);
          statement.setFetchSize(Integer.MIN_VALUE);
          statement.closeOnCompletion();
          return statement.executeQuery(sql);
        });
  }

  <T> T call(Call<T> call) {
    try {
      return call.get();
    } catch (SQLException e) {
      throw new SqlFailure(login, e);
    }
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  /** Drops the connection, since a polite close would first read a streamed result to its end. */
  @Override
  public void close() {
    closed = true;
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.debug("A connection to {} did not close cleanly.", login, e);
    }
  }
}
