package dev.highwater.capture.postgres;

import dev.highwater.TableName;
import dev.highwater.capture.internal.Login;
import dev.highwater.capture.internal.SourceConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, whose failures are {@link SqlFailure}s. Any thread may close it. */
final class Sql extends SourceConnection {
  private static final Logger LOG = LoggerFactory.getLogger(Sql.class);

  interface Call<T> {
    T with(PGConnection connection) throws SQLException;
  }

  private final Connection connection;
  private final Login login;
  private final Version version;
  private volatile boolean waiting;
  private volatile boolean closed;

  Sql(Connection connection, Login login, Version version) {
    this.version = version;
    this.connection = connection;
    this.login = login;
  }

  static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String identifier(TableName table) {
    return identifier(table.schema()) + "." + identifier(table.name());
  }

  /** For statements that take no parameters. Every connection has standard-conforming strings. */
  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  Version version() {
    return version;
  }

  boolean has(Feature feature) {
    return version.has(feature);
  }

  /** Runs a statement, and returns the messages that the server sent beside its result. */
  List<ServerErrorMessage> notices(String sql) {
    return call(
        driver -> {
          try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
            List<ServerErrorMessage> notices = new ArrayList<>();
            for (SQLWarning next = statement.getWarnings();
                next != null;
                next = next.getNextWarning()) {
              if (next instanceof PSQLWarning notice) {
                notices.add(notice.getServerErrorMessage());
              }
            }
            return notices;
          }
        });
  }

  /**
   * Hands over a query's rows one by one as lines of COPY's text. Unlike a result set, that holds
   * one row in memory, and is always what the types' output functions print.
   */
  void copy(String query, Consumer<byte[]> receiver) {
    CopyOut copy = startCopy(query);
    for (byte[] line; (line = nextLine(copy)) != null; ) {
      receiver.accept(line);
    }
  }

  /** As {@link #copy}, for a reader that takes each line by {@link #nextLine}. */
  CopyOut startCopy(String query) {
    return call(driver -> driver.getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT"));
  }

  byte @Nullable [] nextLine(CopyOut copy) {
    // It stays set between lines, so that closing breaks the query off.
    waiting = true;
    try {
      byte[] line = copy.readFromCopy();
      waiting = line != null;
      return line;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  <T> T call(Call<T> call) {
    waiting = true;
    try {
      return call.with(connection.unwrap(PGConnection.class));
    } catch (SQLException e) {
      throw failure(e);
    } finally {
      waiting = false;
    }
  }

  SqlFailure failure(SQLException cause) {
    return new SqlFailure(login, cause);
  }

  @Override
  protected <T> T run(Work<T> work) {
    return call(driver -> work.with(connection));
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (connection) {
      if (waiting) {
        // A backend that waits for a lock does not notice that its client has left.
        connection.unwrap(PGConnection.class).cancelQuery();
        connection.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("A connection to {} did not close cleanly.", login, e);
    }
  }
}
