package dev.highwater.cli.demo;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.LocalRedis;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.file.PathUtils;

/** The demo's temporary folder and every process in it. Closing it leaves nothing behind. */
final class Stage implements AutoCloseable {
  private static final int LOG_LINES = 15;

  private final Class<?> main;
  private final Path dir;
  private final Map<String, ChildJvm> commands = new ConcurrentHashMap<>();
  // The last thing to start comes first.
  private final List<Runnable> stops = new ArrayList<>();

  Stage(Class<?> main) throws IOException {
    this.main = main;
    this.dir = Files.createTempDirectory("highwater-demo-");
    onClose(this::removeFolder);
  }

  Path configuration() {
    return dir.resolve("shop.yaml");
  }

  LocalPostgres startPostgres(String name) {
    LocalPostgres server = LocalPostgres.start(dir.resolve(name));
    onClose(server::close);
    return server;
  }

  LocalBroker startBroker() {
    LocalBroker broker = LocalBroker.start(dir.resolve("broker"));
    onClose(broker::kill);
    return broker;
  }

  LocalRedis startRedis() {
    LocalRedis redis = LocalRedis.start(dir.resolve("redis"));
    onClose(redis::close);
    return redis;
  }

  /** Runs a command on the configuration, and returns its process id. */
  long start(String command) {
    ChildJvm child =
        ChildJvm.of(main)
            .jvmOptions("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
            .arguments(command, configuration().toString())
            .start(dir.resolve(command + ".log"));
    onClose(child::close);
    commands.put(command, child);
    return child.pid();
  }

  long pid(String command) {
    return Objects.requireNonNull(commands.get(command)).pid();
  }

  void kill(String command) {
    commands.computeIfPresent(
        command,
        (name, child) -> {
          child.kill();
          return null;
        });
  }

  /** Throws if a command has exited by itself. */
  void check() {
    commands.forEach(
        (command, child) -> {
          if (!child.isAlive()) {
            throw new IllegalStateException("highwater " + command + " has exited." + logs());
          }
        });
  }

  /** Returns the last lines that each command printed. */
  String logs() {
    StringBuilder text = new StringBuilder();
    commands.forEach(
        (command, child) -> {
          List<String> lines = child.output().lines().toList();
          text.append("\nFrom highwater ").append(command).append(":");
          lines.stream()
              .skip(Math.max(0, lines.size() - LOG_LINES))
              .forEach(line -> text.append("\n  ").append(line));
        });
    return text.toString();
  }

  @Override
  public synchronized void close() {
    if (!stops.isEmpty()) {
      try {
        stops.remove(0).run();
      } finally {
        close();
      }
    }
  }

  private synchronized void onClose(Runnable stop) {
    stops.add(0, stop);
  }

  private void removeFolder() {
    try {
      PathUtils.deleteDirectory(dir);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot remove the demo's folder " + dir + ".", e);
    }
  }
}
