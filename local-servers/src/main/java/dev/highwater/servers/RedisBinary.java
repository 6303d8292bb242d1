package dev.highwater.servers;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** Finds {@code redis-server}: the one on PATH, or else the one on the class path. */
final class RedisBinary {
  static final String FIX =
      "Put a redis-server that runs here on PATH: `apt-get install redis-server` or `brew install redis`.";

  private static final Map<String, String> BUNDLED =
      Map.of(
          "Linux amd64", "/redis-server-6.2.6-v5-linux-amd64",
          "Linux aarch64", "/redis-server-6.2.7-linux-arm64",
          "Mac OS X x86_64", "/redis-server-6.2.6-v5-darwin-amd64",
          "Mac OS X aarch64", "/redis-server-6.2.6-v5-darwin-arm64");

  private RedisBinary() {}

  /** Returns a program that has been seen to run, unpacked into {@code dir} if need be. */
  static Path find(Path dir) {
    Path program =
        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
            .filter(folder -> !folder.isEmpty())
            .map(folder -> Path.of(folder, "redis-server").toAbsolutePath())
            .filter(Files::isExecutable)
            .findFirst()
            .orElseGet(() -> unpack(dir.resolve("redis-server")));
    try {
      ProcessBuilder version = new ProcessBuilder(program.toString(), "--version");
      LoggedProcess.run("redis-server --version", version, dir.resolve("redis.log"));
    } catch (IllegalStateException | UncheckedIOException e) {
      throw new IllegalStateException(
          "%s does not run on this machine. %s\n%s".formatted(program, FIX, e.getMessage()), e);
    }
    return program;
  }

  private static Path unpack(Path target) {
    String platform = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    String name = BUNDLED.get(platform);
    try (InputStream program = name == null ? null : RedisBinary.class.getResourceAsStream(name)) {
      if (program == null) {
        throw new IllegalStateException("No Redis is bundled for " + platform + ". " + FIX);
      }
      return LoggedProcess.install(program, target);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot unpack Redis to %s (%s). %s".formatted(target, e, FIX), e);
    }
  }
}
