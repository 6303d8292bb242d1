package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.HostInfo;
import dev.highwater.capture.internal.Login;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;

/** What Debezium is told, apart from where it starts and keeps its history. */
final class EngineSettings {
  /** The URL's parameters for TLS, under Debezium's names. */
  private static final Map<String, String> PASSED_ON =
      Map.of(
          "trustCertificateKeyStoreUrl", "database.ssl.truststore",
          "trustCertificateKeyStorePassword", "database.ssl.truststore.password",
          "clientCertificateKeyStoreUrl", "database.ssl.keystore",
          "clientCertificateKeyStorePassword", "database.ssl.keystore.password",
          "allowPublicKeyRetrieval", "driver.allowPublicKeyRetrieval",
          "serverRSAPublicKeyFile", "driver.serverRSAPublicKeyFile");

  private EngineSettings() {}

  static Properties of(Login login, Server server, Selection selection) {
    HostInfo host = Connections.hostOf(login);
    Properties settings = new Properties();
    settings.setProperty(
        "connector.class",
        server.isMariaDb()
            ? "io.debezium.connector.mariadb.MariaDbConnector"
            : "io.debezium.connector.mysql.MySqlConnector");
    settings.setProperty("database.hostname", host.getHost());
    settings.setProperty("database.port", Integer.toString(host.getPort()));
    settings.setProperty("database.user", requireNonNullElse(host.getUser(), ""));
    settings.setProperty("database.password", requireNonNullElse(host.getPassword(), ""));
    settings.setProperty("database.server.id", Long.toString(server.freeServerId()));
    settings.setProperty("database.ssl.mode", sslMode(host, server));
    PASSED_ON.forEach(
        (ours, theirs) -> {
          String value = host.getProperty(ours);
          if (value != null) {
            settings.setProperty(
                theirs, ours.endsWith("Url") ? value.replaceFirst("^file:", "") : value);
          }
        });
    // Neither driver is to look up a zone that the server may not know.
    settings.setProperty("driver.connectionTimeZone", "UTC");
    settings.setProperty("driver.timezone", "disable");

    // All tables of these databases, since any of them may be renamed to a captured name.
    settings.setProperty("database.include.list", selection.databases());
    settings.setProperty("schema.history.internal.store.only.captured.databases.ddl", "true");
    settings.setProperty("snapshot.locking.mode", "none");
    settings.setProperty("include.schema.changes", "false");
    // Rows are taken from the events. This mode keeps the digits of a zero date in them.
    settings.setProperty("skipped.operations", "c,u,d");
    settings.setProperty("time.precision.mode", "structured");
    // What Debezium passes over is noticed, and healed by a backfill of the tables concerned.
    settings.setProperty("schema.history.internal.skip.unparseable.ddl", "true");
    settings.setProperty("inconsistent.schema.handling.mode", "skip");
    settings.setProperty("event.processing.failure.handling.mode", "skip");
    settings.setProperty("event.converting.failure.handling.mode", "skip");
    // Positions are files and offsets, and only the agent restarts a stream, from its saved one.
    settings.setProperty("gtid.ignore.on.recovery", "true");
    settings.setProperty("connect.keep.alive", "false");
    settings.setProperty("errors.max.retries", "0");
    settings.setProperty("binlog.net.write.timeout", "600");
    settings.setProperty("use.nongraceful.disconnect", "true");
    settings.setProperty("poll.interval.ms", "100");
    settings.setProperty("record.processing.threads", "1");
    return settings;
  }

  /** Encrypts if the agent's own connection does, and verifies what the URL asks to. */
  private static String sslMode(HostInfo host, Server server) {
    boolean mariaDb = server.isMariaDb();
    String asked = String.valueOf(host.getProperty("sslMode")).toUpperCase(Locale.ROOT);
    if (asked.equals("VERIFY_IDENTITY")) {
      return mariaDb ? "verify-full" : "verify_identity";
    }
    if (asked.equals("VERIFY_CA")
        || Boolean.parseBoolean(host.getProperty("verifyServerCertificate"))) {
      return mariaDb ? "verify-ca" : "verify_ca";
    }
    if (server.isEncrypted()) {
      return mariaDb ? "trust" : "required";
    }
    return mariaDb ? "disable" : "disabled";
  }
}
