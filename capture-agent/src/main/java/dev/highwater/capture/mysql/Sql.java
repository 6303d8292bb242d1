package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.TableName;
import dev.highwater.capture.internal.Login;
import dev.highwater.capture.internal.SourceConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, whose failures are {@link SqlFailure}s. Any thread may close it. */
final class Sql extends SourceConnection {
  private static final Logger LOG = LoggerFactory.getLogger(Sql.class);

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
  protected <T> T run(Work<T> work) {
    return call(() -> work.with(connection));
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
