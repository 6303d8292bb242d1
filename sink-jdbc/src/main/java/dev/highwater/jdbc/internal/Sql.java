package dev.highwater.jdbc.internal;

import dev.highwater.spi.SinkException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One transaction on a borrowed connection. Every failure leaves as a {@link SinkException}. */
public final class Sql implements AutoCloseable {
  /** Reads the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Uses an interface that is the driver's own. */
  public interface DriverCall<D, T> {
    T with(D driver) throws SQLException;
  }

  private interface Call<T> {
    T run() throws SQLException;
  }

  private final Connection connection;
  private final Dialect dialect;
  private final Deque<String> cleanUps = new ArrayDeque<>();
  private boolean restoreAutoCommit;
  private boolean committed;
  private boolean keep;
  private boolean spoilt;

  private Sql(Connection connection, Dialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
  }

  static Sql begin(DataSource dataSource, Dialect dialect) {
    Sql sql;
    try {
      sql = new Sql(dataSource.getConnection(), dialect);
    } catch (SQLException e) {
      throw dialect.explain(e);
    }
    try {
      sql.start();
      return sql;
    } catch (RuntimeException e) {
      sql.close();
      throw e;
    }
  }

  private void start() {
    call(
        () -> {
          restoreAutoCommit = connection.getAutoCommit();
          if (restoreAutoCommit) {
            connection.setAutoCommit(false);
          } else {
            // A pool's test query may have begun a transaction, whose isolation is then fixed.
            connection.rollback();
          }
          return true;
        });
    dialect.begin(this);
  }

  /** Has a statement run once the transaction has ended, to leave the session as it was. */
  public void onClose(String statement) {
    cleanUps.push(statement);
  }

  /** Ends the session, so that the pool opens a new one. */
  public void discard() {
    call(
        () -> {
          connection.abort(Runnable::run);
          return true;
        });
  }

  /** Runs statements that have no parameters. */
  public void execute(String statements) {
    call(
        () -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(statements);
          }
        });
  }

  public int update(String statement, @Nullable Object... parameters) {
    dialect.checkSize(this, statement, parameters);
    return call(
        () -> {
          try (PreparedStatement prepared = connection.prepareStatement(statement)) {
            bind(prepared, parameters);
            return prepared.executeUpdate();
          }
        });
  }

  public <T> List<T> query(String statement, RowReader<T> reader, @Nullable Object... parameters) {
    return call(
        () -> {
          try (PreparedStatement prepared = connection.prepareStatement(statement)) {
            bind(prepared, parameters);
            try (ResultSet rows = prepared.executeQuery()) {
              List<T> result = new ArrayList<>();
              while (rows.next()) {
                result.add(reader.read(rows));
              }
              return result;
            }
          }
        });
  }

  public <T> Optional<T> first(
      String statement, RowReader<T> reader, @Nullable Object... parameters) {
    return query(statement, reader, parameters).stream().findFirst();
  }

  /** Returns nothing if the connection hides its driver, as a wrapper may. */
  public <D, T> Optional<T> withDriver(Class<D> type, DriverCall<D, T> work) {
    return call(
        () ->
            connection.isWrapperFor(type)
                ? Optional.of(work.with(connection.unwrap(type)))
                : Optional.empty());
  }

  private static void bind(PreparedStatement statement, @Nullable Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
  }

  /** Runs work that leaves no trace, and the transaction usable, if it fails. */
  public <T> T attempt(Supplier<T> work) {
    execute("savepoint highwater");
    T result;
    try {
      result = work.get();
    } catch (RuntimeException e) {
      try {
        execute("rollback to savepoint highwater");
        execute("release savepoint highwater");
      } catch (SinkException lost) {
        // A broken connection explains more than the failed rollback does.
        throw e instanceof SinkException first && first.kind() == SinkException.Kind.PASSING
            ? first
            : lost;
      }
      throw e;
    }
    execute("release savepoint highwater");
    return result;
  }

  /** As {@link #attempt}, and returns nothing if values can be to blame for a failure. */
  public <T> Optional<T> unlessRefused(Supplier<T> work) {
    try {
      return Optional.of(attempt(work));
    } catch (SinkException | UnfitRowException e) {
      if (rowsFault(e).isEmpty()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Runs DDL, and if it is refused says what a person can run instead. */
  public void define(List<String> statements) {
    try {
      dialect.define(this, statements);
    } catch (SinkException e) {
      if (e.kind() == SinkException.Kind.PASSING) {
        throw e;
      }
      throw new SinkException(
          e.kind(),
          e.getMessage()
              + "\nWriting resumes once Highwater, or any user, has run: "
              + script(statements),
          e.getCause());
    }
  }

  static String script(List<String> statements) {
    return String.join(";\n", statements) + ";";
  }

  /** Runs work and undoes it. */
  void rehearse(Runnable work) {
    execute("savepoint highwater_rehearsal");
    work.run();
    execute("rollback to savepoint highwater_rehearsal");
    execute("release savepoint highwater_rehearsal");
  }

  /** Returns the database's words if the values of a row can have caused this failure. */
  public Optional<String> rowsFault(RuntimeException failure) {
    if (failure instanceof UnfitRowException) {
      return Optional.ofNullable(failure.getMessage());
    }
    return failure.getCause() instanceof SQLException cause && dialect.mayBlameRows(cause)
        ? Optional.ofNullable(cause.getMessage()).map(words -> advised(words, cause))
        : Optional.empty();
  }

  /** Advice joins the first line, which is all that some commands show. */
  private String advised(String words, SQLException failure) {
    String first = words.lines().findFirst().orElse("");
    return dialect
        .adviceOn(failure)
        .map(advice -> first + ". " + advice + words.substring(first.length()))
        .orElse(words);
  }

  LentConnection lend() {
    return new LentConnection(this, connection, dialect.endingStatements());
  }

  void commit() {
    committed =
        call(
            () -> {
              connection.commit();
              return true;
            });
  }

  /** Has {@link #close} try to commit, although the work ends in an exception. */
  void keepOnClose() {
    keep = true;
  }

  @Override
  public void close() {
    try (connection) {
      if (keep) {
        connection.commit();
      } else if (!committed) {
        connection.rollback();
      }
      if (spoilt) {
        // The next statement fails, which tells the pool.
        connection.abort(Runnable::run);
      }
      while (!cleanUps.isEmpty()) {
        try (Statement statement = connection.createStatement()) {
          statement.execute(cleanUps.pop());
        }
      }
      if (restoreAutoCommit) {
        connection.setAutoCommit(true);
      }
    } catch (SQLException e) {
      // The connection is broken, so the server rolls back, and the pool replaces it.
    }
  }

  private <T> T call(Call<T> call) {
    try {
      return call.run();
    } catch (SQLException e) {
      spoilt |= dialect.spoilsSession(e);
      throw dialect.explain(e);
    }
  }
}
