package dev.highwater.soak;

import dev.highwater.servers.ChildJvm;
import java.nio.file.Path;
import java.util.List;

/** An agent or a consumer in a JVM of its own. Its log runs on across restarts. */
final class Worker {
  private final Part part;
  private final Class<?> main;
  private final List<String> arguments;
  private final Path dir;
  private volatile ChildJvm child;

  Worker(Part part, Class<?> main, List<String> arguments, Path dir) {
    this.part = part;
    this.main = main;
    this.arguments = arguments;
    this.dir = dir;
    child = launch("-XX:ArchiveClassesAtExit=");
  }

  /** Ends the first run, which leaves the classes it has loaded to make each restart cheap. */
  void archiveClasses() {
    child.stop();
    restart();
  }

  Victim victim() {
    return new Victim(() -> child.pid(), this::kill, this::restart);
  }

  void requireAlive() {
    if (!child.isAlive()) {
      throw new Failure("The process " + part + " has ended by itself. See " + part + ".log.");
    }
  }

  private void restart() {
    kill();
    child = launch("-XX:SharedArchiveFile=");
  }

  private ChildJvm launch(String archiveOption) {
    return ChildJvm.of(main)
        .jvmOptions(
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError",
            "-Xlog:cds*=off",
            archiveOption + dir.resolve(part + ".jsa"),
            "-Djava.io.tmpdir=" + dir,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            "-Dorg.slf4j.simpleLogger.log.dev.highwater=info",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS")
        .arguments(arguments.toArray(String[]::new))
        .start(dir.resolve(part + ".log"));
  }

  private void kill() {
    child.close();
  }
}
