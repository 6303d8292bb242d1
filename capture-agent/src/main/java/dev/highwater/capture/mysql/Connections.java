package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.internal.Login;
import dev.highwater.capture.internal.OpenConnections;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.Set;

/** Opens connections that all print values alike, and ends them together. Safe for many threads. */
final class Connections implements AutoCloseable {
  /** Text comes in its column's own character set, as it does in the binlog. */
  private static final String SETTINGS =
      "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', character_set_results = NULL,"
          + " sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, autocommit = 1"
          + " /*!50708 , max_execution_time = 0 */ /*M! , max_statement_time = 0 */";

  /** No access to the database, a wrong password, no such database, a host that is not let in. */
  private static final Set<Integer> WRONG_LOGIN = Set.of(1044, 1045, 1049, 1130, 1698);

  private final Login login;
  private final OpenConnections opened;

  Connections(Login login) {
    this.login = login;
    this.opened = new OpenConnections(login.toString());
  }

  /** Returns address, account and parameters as the driver reads them. */
  static HostInfo hostOf(Login login) {
    return ConnectionUrl.getConnectionUrlInstance(login.url().value(), login.account())
        .getMainHost();
  }

  static String databaseOf(Login login) {
    return requireNonNullElse(hostOf(login).getDatabase(), "");
  }

  /** For statements that may wait for as long as they must. */
  Sql open() {
    return open(Duration.ZERO);
  }

  /** For short statements. Silence is taken for a lost server. */
  Sql openWithTimeout() {
    return open(Duration.ofSeconds(60));
  }

  private Sql open(Duration timeout) {
    Properties properties = login.account();
    properties.setProperty("connectTimeout", "30000");
    properties.setProperty("socketTimeout", Long.toString(timeout.toMillis()));
    properties.setProperty("characterEncoding", "UTF-8");
    properties.setProperty("useServerPrepStmts", "false");
    properties.setProperty("useCursorFetch", "false");
    properties.setProperty("autoReconnect", "false");
    try {
      Sql sql = new Sql(new NonRegisteringDriver().connect(login.url().value(), properties), login);
      opened.add(sql);
      sql.execute(SETTINGS);
      return sql;
    } catch (SQLException e) {
      SqlFailure failure = new SqlFailure(login, e);
      if (WRONG_LOGIN.contains(e.getErrorCode())) {
        throw new CaptureRefusedException(
            String.valueOf(failure.getMessage()),
            "Check the database's name in the URL, the user and the password, and that the user may connect from this host and has SELECT on the database.");
      }
      throw failure;
    }
  }

  @Override
  public void close() {
    opened.close();
  }
}
