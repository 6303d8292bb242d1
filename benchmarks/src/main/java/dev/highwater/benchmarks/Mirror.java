package dev.highwater.benchmarks;

import dev.highwater.cli.Main;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalRedis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;

/** A Highwater pipeline at its defaults, with a slot, a topic and a target database of its own. */
final class Mirror implements AutoCloseable {
  private static final String ARRIVED = " has arrived";

  final LocalDatabase target;
  final Path file;

  private final Bench bench;

  Mirror(Bench bench, LocalDatabase source) throws IOException {
    this.bench = bench;
    target = bench.rig.targetServer.createDatabase("mirror");
    file = bench.rig.configure(target.name(), source, target);
  }

  void use(LocalRedis redis) throws IOException {
    Files.writeString(file, "redis: {url: '" + redis.url() + "'}\n", StandardOpenOption.APPEND);
  }

  /** Launches {@code capture}, {@code sink} or {@code run}. */
  ChildJvm launch(String command) {
    return bench.launch(command, Bench.HEAP, Main.class, command, file.toString());
  }

  void awaitCopies(ChildJvm sink, int tables) {
    bench.rig.await(
        "the first copy",
        () -> sink.output().lines().filter(line -> line.contains(ARRIVED)).count() >= tables);
  }

  /** Mirrors what the source holds now. The process that it returns goes on following it. */
  ChildJvm makeFirstCopy(int tables) throws SQLException {
    ChildJvm both = launch("run");
    awaitCopies(both, tables);
    try (Probe probe = new Probe(target)) {
      var copied = probe.settledOffsets();
      bench.rig.await("a heartbeat after the first copy", () -> probe.everyQueueMovedSince(copied));
    }
    return both;
  }

  @Override
  public void close() {
    target.close();
  }
}
