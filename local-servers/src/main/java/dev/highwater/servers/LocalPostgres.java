package dev.highwater.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL on 127.0.0.1, ready for logical replication: 17, unless a version is named.
 *
 * <p>Every role connects with no password, also for replication. The server ends when this JVM
 * ends, even if this JVM is killed. Its log is {@code postgres.log} in its folder.
 */
public final class LocalPostgres implements AutoCloseable {
  /** The superuser. */
  public static final String USER = "postgres";

  /** The oldest version that can be captured. It runs only on x86-64. */
  public static final String OLDEST = "9.5.3";

  /** The newest version that the build fetches. */
  public static final String NEWEST = "19.0.0";

  /** As a setting's value, leaves it at PostgreSQL's own default, which ALTER SYSTEM can change. */
  public static final String STOCK = "(stock)";

  private static final Map<String, LocalPostgres> SHARED = new HashMap<>();

  private static @Nullable IntSupplier oldestElsewhere;

  private final int major;
  private final int port;

  /** Null for a server that runs elsewhere. */
  private final @Nullable PostgresInstance instance;

  private LocalPostgres(String version, int port, @Nullable PostgresInstance instance) {
    this.major = Integer.parseInt(version.substring(0, version.indexOf('.')));
    this.port = port;
    this.instance = instance;
  }

  /** Starts a server with fsync on, keeping any data that an earlier one left in {@code dir}. */
  public static LocalPostgres start(Path dir) {
    return start(dir, Map.of());
  }

  /** Starts a server with these {@code postgresql.conf} settings. Address and port are fixed. */
  public static LocalPostgres start(Path dir, Map<String, String> settings) {
    return start(PostgresArchive.BUNDLED, dir, settings);
  }

  /**
   * Starts {@link #OLDEST}, {@link #NEWEST}, or the version that {@code -Dpostgres.version} named.
   */
  public static LocalPostgres start(String version, Path dir, Map<String, String> settings) {
    int port = Ports.free();
    LocalPostgres client = new LocalPostgres(version, port, null);
    return new LocalPostgres(
        version, port, new PostgresInstance(version, dir, port, settings, client::accepts));
  }

  /**
   * Returns this JVM's common server, with fsync off, which is removed at exit. Do not stop it.
   * {@code mvn -Dpostgres.version=12.22.0} makes it another version.
   */
  public static LocalPostgres shared() {
    return shared(System.getProperty("postgres.version", PostgresArchive.BUNDLED));
  }

  /** Returns this JVM's common server of one version. */
  public static synchronized LocalPostgres shared(String version) {
    return SHARED.computeIfAbsent(
        version,
        key ->
            version.equals(OLDEST) && oldestElsewhere != null
                ? new LocalPostgres(OLDEST, oldestElsewhere.getAsInt(), null)
                : Folders.untilExit(
                    "highwater-shared-postgres-",
                    dir -> start(version, dir, Map.of("fsync", "off")),
                    LocalPostgres::close));
  }

  /**
   * Makes the common {@link #OLDEST} one that {@code starter} runs, on the loopback port that it
   * returns.
   */
  public static synchronized void shareOldestFrom(IntSupplier starter) {
    oldestElsewhere = starter;
  }

  /** Returns the first number of its version. */
  public int major() {
    return major;
  }

  public int port() {
    return port;
  }

  /** Returns a JDBC URL with no user and no other parameter in it. */
  public String url(String database) {
    return "jdbc:postgresql://"
        + Ports.LOOPBACK
        + ":"
        + port
        + "/"
        + URLEncoder.encode(database, UTF_8);
  }

  /** Connects as the superuser. The caller closes the connection. */
  public Connection connect(String database) {
    return new LocalDatabase(this, database).connect();
  }

  /** Creates an empty database with a unique name that starts with {@code prefix}. */
  public LocalDatabase createDatabase(String prefix) {
    String name = SqlDatabase.uniqueName(prefix);
    maintenanceDatabase().execute("CREATE DATABASE " + name);
    return new LocalDatabase(this, name);
  }

  /** Sends SIGKILL to the server and all its backends, and waits until they are gone. */
  public void kill() {
    own().kill();
  }

  /** Stops the server cleanly, or kills it if that takes more than 10 seconds. */
  public void stop() {
    own().stop();
  }

  /** Stops the server if it runs, and returns once it serves the same data on the same port. */
  public void restart() {
    own().restart();
  }

  /** Stops the server and leaves its files. */
  @Override
  public void close() {
    own().close();
  }

  LocalDatabase maintenanceDatabase() {
    return new LocalDatabase(this, "postgres");
  }

  private boolean accepts() {
    try {
      maintenanceDatabase().execute();
      return true;
    } catch (IllegalStateException notYet) {
      return false;
    }
  }

  private PostgresInstance own() {
    return requireNonNull(instance, "This server runs elsewhere. Start one of your own to stop.");
  }
}
