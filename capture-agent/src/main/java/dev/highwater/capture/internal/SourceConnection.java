package dev.highwater.capture.internal;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One connection to a source, whose failures are outages. Any thread may close it. */
public abstract class SourceConnection implements AutoCloseable {
  /** Reads the row that a result is on. */
  public interface Mapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** A use of the driver's connection. */
  protected interface Work<T> {
    T with(Connection connection) throws SQLException;
  }

  /** Does the work, and reports a failure in the source's words. */
  protected abstract <T> T run(Work<T> work);

  public abstract boolean isClosed();

  @Override
  public abstract void close();

  public final void execute(String sql) {
    run(
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(sql);
          }
        });
  }

  public final <T> List<T> list(String sql, Mapper<T> mapper, Object... parameters) {
    return run(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setObject(i + 1, parameters[i]);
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

  public final <T> Optional<T> first(String sql, Mapper<T> mapper, Object... parameters) {
    return list(sql, mapper, parameters).stream().findFirst();
  }

  public final <T> T one(String sql, Mapper<T> mapper, Object... parameters) {
    return first(sql, mapper, parameters).orElseThrow();
  }
}
