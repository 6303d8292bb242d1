package dev.highwater.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The folder, the settings and the process of a {@link LocalPostgres} that this JVM runs. */
final class PostgresInstance {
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

  private final PostgresCommand command;
  private final Map<String, String> settings = new LinkedHashMap<>(DEFAULTS);
  private final Path log;
  private final BooleanSupplier accepts;
  private final ExitHook exitHook;
  private Postmaster postmaster;

  /** Returns once the server accepts connections, which {@code accepts} tries. */
  PostgresInstance(
      String version, Path dir, int port, Map<String, String> overrides, BooleanSupplier accepts) {
    this.accepts = accepts;
    command = PostgresCommand.in(dir.resolve("data"), version);
    log = dir.resolve("postgres.log");
    settings.putAll(overrides);
    settings.values().removeIf(LocalPostgres.STOCK::equals);
    settings.put("listen_addresses", Ports.LOOPBACK);
    settings.put("port", Integer.toString(port));
    if (!Files.exists(command.data().resolve("PG_VERSION"))) {
      String superuser = "--username=" + LocalPostgres.USER;
      List<String> arguments =
          List.of(superuser, "--auth=trust", "--encoding=UTF8", "--locale=C", "-N");
      LoggedProcess.run("initdb", command.of("initdb", arguments), log);
      if (version.startsWith("9.")) {
        allowReplication(command.data());
      }
    }
    postmaster = Postmaster.start(command, settings, log, accepts);
    exitHook = new ExitHook(this::stop);
  }

  synchronized void kill() {
    postmaster.kill();
  }

  synchronized void stop() {
    postmaster.stop();
  }

  synchronized void restart() {
    stop();
    postmaster = Postmaster.start(command, settings, log, accepts);
  }

  void close() {
    stop();
    exitHook.cancel();
  }

  /** From 10 on, {@code initdb} writes this line itself. */
  private static void allowReplication(Path data) {
    try {
      Files.writeString(
          data.resolve("pg_hba.conf"),
          "host replication all 127.0.0.1/32 trust\n",
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
