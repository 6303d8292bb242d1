package dev.highwater.cli;

import dev.highwater.servers.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A test's {@code highwater} processes. Closing kills them and prints what they logged. */
final class Commands implements AutoCloseable {
  /** What the launcher passes from Java 24 on. */
  private static final String[] NO_WARNINGS = {
    "--sun-misc-unsafe-memory-access=allow", "--enable-native-access=ALL-UNNAMED"
  };

  private final Path dir;
  private final List<ChildJvm> started = new ArrayList<>();

  Commands(Path dir) {
    this.dir = dir;
  }

  static ChildJvm.Builder highwater(String... arguments) {
    return jvm(Main.class, arguments);
  }

  /** A small JVM that starts quickly. */
  static ChildJvm.Builder jvm(Class<?> main, String... arguments) {
    return ChildJvm.of(main)
        .jvmOptions("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
        .jvmOptions(Runtime.version().feature() < 24 ? new String[0] : NO_WARNINGS)
        .arguments(arguments);
  }

  /** Writes a configuration, and returns its path. */
  String file(String name, String yaml) {
    try {
      return Files.writeString(dir.resolve(name), yaml).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  ChildJvm start(String... arguments) {
    return start(highwater(arguments));
  }

  ChildJvm start(ChildJvm.Builder command) {
    ChildJvm child = command.start(dir.resolve(started.size() + ".log"));
    started.add(child);
    return child;
  }

  @Override
  public void close() {
    for (ChildJvm child : started) {
      child.close();
      System.out.println("--- process " + child.pid() + "\n" + child.output());
    }
  }
}
