package dev.highwater.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The folder, the settings and the process of a {@link LocalMySql} that this JVM runs. */
final class MySqlInstance {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "log_bin", "binlog",
          "binlog_format", "ROW",
          "binlog_row_image", "FULL",
          "sync_binlog", "1",
          "server_id", "1",
          "character_set_server", "utf8mb4",
          "default_time_zone", "+00:00",
          "max_allowed_packet", "64M",
          "max_connections", "200",
          "performance_schema", "OFF");
  private static final Patience CLEAN_STOP = new Patience(Duration.ofSeconds(10));

  private final MySqlBinaries binaries = MySqlBinaries.find();
  private final Map<String, String> settings = new TreeMap<>(DEFAULTS);
  private final Path dir;
  private final int port;
  private final ExitHook exitHook;
  private ServerProcess process;

  /** Returns once the server accepts connections. */
  MySqlInstance(Path folder, int port, Map<String, String> overrides) {
    this.port = port;
    dir = Folders.create(folder);
    settings.putAll(overrides);
    Path data = Folders.create(dir.resolve("data"));
    if (!Files.exists(data.resolve("mysql"))) {
      List<String> options =
          new ArrayList<>(List.of("--skip-log-bin", "--innodb-flush-log-at-trx-commit=0"));
      if (settings.containsKey("lower_case_table_names")) {
        options.add("--lower_case_table_names=" + settings.get("lower_case_table_names"));
      }
      binaries.initialize(data, options, dir.resolve("mysql.log"));
    }
    process = launch();
    exitHook = new ExitHook(this::kill);
  }

  boolean isMariaDb() {
    return binaries.mariaDb();
  }

  synchronized void kill() {
    process.kill();
  }

  synchronized void stop() {
    process.stop(CLEAN_STOP);
  }

  synchronized void restart(Map<String, String> changes) {
    stop();
    settings.putAll(changes);
    process = launch();
  }

  void close() {
    kill();
    exitHook.cancel();
  }

  private ServerProcess launch() {
    Map<String, String> variables = new TreeMap<>(settings);
    List<String> options = new ArrayList<>();
    if (variables.remove("log_bin", "OFF")) {
      options.add("--skip-log-bin");
    }
    variables.forEach((name, value) -> options.add("--" + name + "=" + value));
    options.addAll(List.of("--bind-address=" + Ports.LOOPBACK, "--port=" + port, "--socket="));
    return ServerProcess.start(
        "MySQL", binaries.command(dir.resolve("data"), options), dir, "ready for connections");
  }
}
