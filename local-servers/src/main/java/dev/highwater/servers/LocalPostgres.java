package dev.highwater.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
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

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "wal_level", "logical",
          "max_replication_slots", "64",
          "max_wal_senders", "64",
          "max_connections", "200",
          "fsync", "on",
          "timezone", "UTC",
          "unix_socket_directories", "",
          // Keeps a killed server's segments in its folder and out of /dev/shm.
          "dynamic_shared_memory_type", "mmap");

  private static final Map<String, LocalPostgres> SHARED = new HashMap<>();

  private static @Nullable IntSupplier oldestElsewhere;

  private final int major;
  private final @Nullable PostgresCommand command;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Path log;
  private final int port;
  private final ExitHook exitHook;
  private @Nullable Postmaster postmaster;

  private LocalPostgres(int major, int port) {
    this.major = major;
    this.port = port;
    this.command = null;
    this.log = Path.of("");
    this.exitHook = new ExitHook(() -> {});
  }

  private LocalPostgres(String version, Path dir, Map<String, String> overrides) {
    port = Ports.free();
    PostgresCommand command = PostgresCommand.in(dir.resolve("data"), version);
    this.command = command;
    major = Integer.parseInt(version.substring(0, version.indexOf('.')));
    log = dir.resolve("postgres.log");
    settings.putAll(DEFAULTS);
    settings.putAll(overrides);
    settings.values().removeIf(STOCK::equals);
    settings.put("listen_addresses", Ports.LOOPBACK);
    settings.put("port", Integer.toString(port));
    if (!Files.exists(command.data().resolve("PG_VERSION"))) {
      List<String> arguments =
          List.of("--username=" + USER, "--auth=trust", "--encoding=UTF8", "--locale=C", "-N");
      LoggedProcess.run("initdb", command.of("initdb", arguments), log);
      if (major < 10) {
        allowReplication(command);
      }
    }
    postmaster = Postmaster.start(command, settings, log, this::accepts);
    exitHook = new ExitHook(this::stop);
  }

  private static void allowReplication(PostgresCommand command) {
    try {
      Files.writeString(
          command.data().resolve("pg_hba.conf"),
          "host replication all 127.0.0.1/32 trust\n",
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean accepts() {
    try {
      maintenanceDatabase().execute();
      return true;
    } catch (IllegalStateException notYet) {
      return false;
    }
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
    return new LocalPostgres(version, dir, settings);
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
                ? new LocalPostgres(9, oldestElsewhere.getAsInt())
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
    String name = LocalDatabase.uniqueName(prefix);
    maintenanceDatabase().execute("CREATE DATABASE " + name);
    return new LocalDatabase(this, name);
  }

  /** Sends SIGKILL to the server and all its backends, and waits until they are gone. */
  public synchronized void kill() {
    requireNonNull(postmaster).kill();
  }

  /** Stops the server cleanly, or kills it if that takes more than 10 seconds. */
  public synchronized void stop() {
    requireNonNull(postmaster).stop();
  }

  /** Stops the server if it runs, and returns once it serves the same data on the same port. */
  public synchronized void restart() {
    stop();
    postmaster = Postmaster.start(requireNonNull(command), settings, log, this::accepts);
  }

  /** Stops the server and leaves its files. */
  @Override
  public void close() {
    stop();
    exitHook.cancel();
  }

  LocalDatabase maintenanceDatabase() {
    return new LocalDatabase(this, "postgres");
  }
}
