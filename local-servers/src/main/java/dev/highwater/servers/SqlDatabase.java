package dev.highwater.servers;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import javax.sql.DataSource;

/**
 * One database of a local PostgreSQL or MySQL, used as the superuser.
 *
 * <p>A failure is an {@link IllegalStateException} caused by the {@link SQLException}.
 */
public abstract sealed class SqlDatabase implements AutoCloseable
    permits LocalDatabase, LocalMySqlDatabase {
  private final String name;
  private final String url;
  private final String user;
  private final String switchToUtc;

  SqlDatabase(String name, String url, String user, String switchToUtc) {
    this.name = name;
    this.url = url;
    this.user = user;
    this.switchToUtc = switchToUtc;
  }

  public String name() {
    return name;
  }

  /** Returns a JDBC URL with no user and no other parameter in it. */
  public String url() {
    return url;
  }

  public String user() {
    return user;
  }

  /** Returns a data source with no pool. */
  public abstract DataSource dataSource();

  /** Opens a connection with the driver's defaults. The caller closes it. */
  public Connection connect() {
    try {
      return dataSource().getConnection();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Runs the statements in order, in one new session in UTC, with auto-commit on. */
  public void execute(String... sql) {
    inSession(
        statement -> {
          for (String each : sql) {
            statement.execute(each);
          }
        });
  }

  /**
   * Returns one string for each row: the text of its columns joined by {@code |}, with NULL as
   * {@code null}. The session is in UTC, so the results of two servers compare. On MySQL, select
   * {@code HEX(column)} for bytes.
   */
  public List<String> query(String sql) {
    List<String> rows = new ArrayList<>();
    // A statement that is run once is never prepared, so its results come as text.
    inSession(
        statement -> {
          try (ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
              rows.add(line(result));
            }
          }
        });
    return rows;
  }

  /** Ends the database's sessions, and drops it. */
  @Override
  public abstract void close();

  static String uniqueName(String prefix) {
    if (!prefix.matches("[a-z_][a-z0-9_]{0,49}")) {
      throw new IllegalArgumentException(
          "\"%s\" cannot start a database's name. Use up to 50 of a-z, 0-9 and _, with no digit first."
              .formatted(prefix));
    }
    return prefix + "_" + UUID.randomUUID().toString().substring(0, 8);
  }

  interface Work {
    void with(Statement statement) throws SQLException;
  }

  void inSession(Work work) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(switchToUtc);
      work.with(statement);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  IllegalStateException failure(SQLException cause) {
    return new IllegalStateException(url + ": " + cause.getMessage(), cause);
  }

  private static String line(ResultSet row) throws SQLException {
    StringJoiner line = new StringJoiner("|");
    int columns = row.getMetaData().getColumnCount();
    for (int column = 1; column <= columns; column++) {
      line.add(String.valueOf(row.getString(column)));
    }
    return line.toString();
  }
}
