package dev.highwater.capture.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.internal.Login;
import dev.highwater.capture.internal.OpenConnections;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** Opens connections that all print values alike, and ends them together. Safe for many threads. */
final class Connections implements AutoCloseable {
  /** What decides how values and type names are printed, beyond the zone and the date style. */
  private static final Map<String, String> PRINTING =
      Map.of(
          "IntervalStyle",
          "postgres",
          "extra_float_digits",
          "3",
          "bytea_output",
          "hex",
          "lc_monetary",
          "C",
          "search_path",
          "pg_catalog",
          "quote_all_identifiers",
          "off");

  /**
   * Overrides the server's, the database's, the role's and the URL's. Unknown names are passed
   * over.
   */
  private static final String SETTINGS =
      """
      SELECT pg_catalog.set_config(name, wanted, false)
      FROM pg_catalog.pg_settings JOIN (VALUES
        %s, ('TimeZone', 'UTC'), ('DateStyle', 'ISO, MDY'),
        ('standard_conforming_strings', 'on'), ('array_nulls', 'on'), ('row_security', 'off'),
        ('default_transaction_isolation', 'read committed'), ('jit', 'off'),
        ('statement_timeout', '0'), ('lock_timeout', '0'), ('transaction_timeout', '0'),
        ('idle_in_transaction_session_timeout', '0'), ('idle_session_timeout', '0')
      ) AS settings (name, wanted) USING (name)
      """
          .formatted(printing("('%s', '%s')", ", "));

  private static final String NOT_LET_IN = "28000";

  /** A wrong password, no password, no entry in pg_hba.conf or no such role, no such database. */
  private static final Set<String> WRONG_LOGIN = Set.of("28P01", "08004", NOT_LET_IN, "3D000");

  private final Login login;
  private final String pipeline;
  private final OpenConnections opened;
  private volatile boolean replicationTakesSql = true;

  Connections(Login login, String pipeline) {
    this.pipeline = pipeline;
    this.login = login;
    this.opened = new OpenConnections(login.toString());
  }

  /** For statements that may wait for as long as they must. */
  Sql open() {
    return open(login.account(), true);
  }

  /** For short statements. Silence is taken for a lost server. */
  Sql openWithTimeout() {
    Properties properties = login.account();
    PGProperty.SOCKET_TIMEOUT.set(properties, 60);
    return open(properties, true);
  }

  /** Comes after another connection, which has told the server's version. */
  Sql openForReplication() {
    Properties properties = login.account();
    PGProperty.REPLICATION.set(properties, "database");
    PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
    return open(properties, replicationTakesSql);
  }

  private Sql open(Properties properties, boolean takesSql) {

    // By this name a sink notices that its target is its own pipeline's source.
    PGProperty.APPLICATION_NAME.set(properties, "highwater " + pipeline);
    PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "9.4");
    PGProperty.TCP_KEEP_ALIVE.set(properties, true);
    PGProperty.LOGIN_TIMEOUT.set(properties, 30);
    PGProperty.CANCEL_SIGNAL_TIMEOUT.set(properties, 2);
    try {
      String url = takesSql ? login.url().value() : urlWithSettings();
      Connection connection = requireNonNull(new Driver().connect(url, properties));
      Sql sql = new Sql(connection, login, Version.of(connection.getMetaData()));
      opened.add(sql);
      replicationTakesSql = sql.has(Feature.SQL_IN_REPLICATION);
      if (takesSql) {
        sql.execute(SETTINGS);
      }
      return sql;
    } catch (SQLException e) {
      SqlFailure failure = new SqlFailure(login, e);
      boolean mayNotConnect =
          failure.is(SqlFailure.NO_PRIVILEGE)
              && PGProperty.REPLICATION.getOrDefault(properties) == null;
      if (!takesSql && failure.is(NOT_LET_IN)) {
        throw new CaptureRefusedException(
            String.valueOf(failure.getMessage()),
            "Add a line for this user to pg_hba.conf with the word replication as its database, and reload the server.");
      }
      if (mayNotConnect || WRONG_LOGIN.stream().anyMatch(failure::is)) {
        throw new CaptureRefusedException(
            String.valueOf(failure.getMessage()),
            "Check the database's name in the URL, the user and the password, and that pg_hba.conf and the CONNECT privilege let this user in.");
      }
      throw failure;
    }
  }

  /**
   * The last of a URL's parameters wins. The driver's own date style is right, but its time zone is
   * this JVM's and outranks any option, which leaves the rest to {@link UtcText}.
   */
  private String urlWithSettings() {
    String url = login.url().value();
    Properties given = Driver.parseURL(url, null);
    String options =
        (given == null ? "" : given.getProperty("options", "")) + " " + printing("-c %s=%s", " ");
    return url
        + (url.contains("?") ? "&" : "?")
        + "currentSchema=pg_catalog&options="
        + URLEncoder.encode(options, UTF_8);
  }

  private static String printing(String format, String separator) {
    return PRINTING.entrySet().stream()
        .map(setting -> format.formatted(setting.getKey(), setting.getValue()))
        .collect(joining(separator));
  }

  @Override
  public void close() {
    opened.close();
  }
}
