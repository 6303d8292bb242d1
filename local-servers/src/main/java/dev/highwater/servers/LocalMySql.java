package dev.highwater.servers;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A real MariaDB 11.4 on 127.0.0.1, or the MySQL in {@code MYSQL_HOME} if that is set. It logs
 * whole rows to its binlog, and its default character set is utf8mb4.
 *
 * <p>{@link #USER} connects with no password. The server ends when this JVM ends, even if this JVM
 * is killed. Its log is {@code mysql.log} in its folder.
 */
public final class LocalMySql implements AutoCloseable {
  /** The superuser. */
  public static final String USER = "root";

  private static @Nullable LocalMySql shared;

  private static @Nullable IntSupplier elsewhere;

  private final int port;

  /** Null for a server that runs elsewhere. */
  private final @Nullable MySqlInstance instance;

  private LocalMySql(int port, @Nullable MySqlInstance instance) {
    this.port = port;
    this.instance = instance;
  }

  /**
   * Starts a server that syncs commits, keeping any data that an earlier one left in {@code dir}.
   */
  public static LocalMySql start(Path dir) {
    return start(dir, Map.of());
  }

  /**
   * Starts a server with these system variables, spelled with underscores. Address and port are
   * fixed, and {@code log_bin} may be {@code OFF}.
   */
  public static LocalMySql start(Path dir, Map<String, String> settings) {
    int port = Ports.free();
    return new LocalMySql(port, new MySqlInstance(dir, port, settings));
  }

  /**
   * Returns this JVM's common server, with no syncing, which is removed at exit. Do not stop it.
   */
  public static synchronized LocalMySql shared() {
    if (shared == null && elsewhere != null) {
      shared = new LocalMySql(elsewhere.getAsInt(), null);
    }
    if (shared == null) {
      shared =
          Folders.untilExit(
              "highwater-shared-mysql-",
              dir -> start(dir, Map.of("sync_binlog", "0", "innodb_flush_log_at_trx_commit", "0")),
              LocalMySql::kill);
    }
    return shared;
  }

  /**
   * Makes the common server a MySQL that {@code starter} runs, on the loopback port that it
   * returns.
   */
  public static synchronized void shareFrom(IntSupplier starter) {
    elsewhere = starter;
  }

  public int port() {
    return port;
  }

  public boolean isMariaDb() {
    return instance != null && instance.isMariaDb();
  }

  /** Returns a JDBC URL with no user and no other parameter in it. The name may be empty. */
  public String url(String database) {
    return "jdbc:mysql://" + Ports.LOOPBACK + ":" + port + "/" + database;
  }

  /** Connects as the superuser. The caller closes the connection. */
  public Connection connect(String database) {
    return database(database).connect();
  }

  /** Returns a database that exists, or with the empty name, sessions that have none selected. */
  public LocalMySqlDatabase database(String name) {
    return new LocalMySqlDatabase(this, name);
  }

  /** Creates an empty database with a unique name that starts with {@code prefix}. */
  public LocalMySqlDatabase createDatabase(String prefix) {
    String name = SqlDatabase.uniqueName(prefix);
    database("").execute("CREATE DATABASE " + name);
    return database(name);
  }

  /** Sends SIGKILL to the server, and waits until it is gone. */
  public void kill() {
    own().kill();
  }

  /** Stops the server cleanly, or kills it if that takes more than 10 seconds. */
  public void stop() {
    own().stop();
  }

  /** Stops the server if it runs, and returns once it serves the same data on the same port. */
  public void restart() {
    restart(Map.of());
  }

  /** As {@link #restart()}, with these settings changed from now on. */
  public void restart(Map<String, String> changes) {
    own().restart(changes);
  }

  /** Kills the server and leaves its files, from which the next start recovers. */
  @Override
  public void close() {
    own().close();
  }

  private MySqlInstance own() {
    return requireNonNull(instance, "This server runs elsewhere. Start one of your own to stop.");
  }
}
