package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Topic;
import dev.highwater.cli.Main;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.EmbeddedBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.LocalRedis;
import dev.highwater.servers.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.awaitility.Awaitility;

/** A fresh source, broker and target with fsync on, and the highwater processes between them. */
final class Rig {
  static final String NAME = "benchmark";
  static final int QUEUES = Topic.QUEUES;

  private static final String[] OS_OPTIONS =
      System.getProperty("os.name").equals("Linux")
          ? new String[] {"-XX:+UseTransparentHugePages"}
          : new String[0];
  private static final String CONFIGURATION =
      """
      name: %s
      source: {url: '%s', user: postgres, tables: ['public.*']}
      rocketmq: {name-server: '%s', queues: %s}
      target: {url: '%s?ApplicationName=${PROCESS}', user: postgres}
      state-dir: state/%1$s
      """;

  /** What is done on a rig. */
  interface Work<T> {
    T on(Rig rig) throws Exception;
  }

  final LocalPostgres sourceServer;
  final LocalPostgres targetServer;
  final ChildJvm broker;
  final String nameServer;
  final Path dir;

  /** The two ends of the rig's own pipeline, which is named {@link #NAME}. */
  final LocalDatabase source;

  final LocalDatabase target;

  private final Path file;
  private final List<String> jvmOptions;
  private final List<ChildJvm> processes = new ArrayList<>();

  private Rig(LocalPostgres from, LocalPostgres to, Path dir, List<String> jvmOptions)
      throws IOException {
    this.sourceServer = from;
    this.targetServer = to;
    this.dir = dir;
    this.jvmOptions = jvmOptions;
    int port = Ports.freeRange(EmbeddedBroker.PORT_COUNT);
    nameServer = "127.0.0.1:" + port;
    source = from.createDatabase("source");
    target = to.createDatabase("target");
    file = configure(NAME, source, target);
    broker =
        jvm(Main.class.getName(), "broker", "--port=" + port, "--dir=" + dir.resolve("broker"))
            .start(dir.resolve("broker.log"));
  }

  /** Writes the configuration of a pipeline. */
  Path configure(String name, LocalDatabase from, LocalDatabase to) throws IOException {
    return Files.writeString(
        dir.resolve(name + ".yaml"),
        CONFIGURATION.formatted(name, from.url(), nameServer, QUEUES, to.url()));
  }

  /** Starts the servers, does the work, and removes all. A failure leaves the files to look at. */
  static <T> T run(List<String> jvmOptions, Work<T> work) throws IOException {
    Path dir = Files.createTempDirectory("highwater-benchmark-");
    T result;
    try (var from = LocalPostgres.start(dir.resolve("source"));
        var to = LocalPostgres.start(dir.resolve("target"))) {
      Rig rig = new Rig(from, to, dir, jvmOptions);
      try (rig.broker) {
        rig.broker.awaitOutput("RocketMQ is ready");
        result = work.on(rig);
      } finally {
        rig.processes.forEach(ChildJvm::close);
      }
    } catch (Exception e) {
      throw new IllegalStateException("The run failed. Its logs and data are in " + dir + ".", e);
    }
    PathUtils.deleteDirectory(dir);
    return result;
  }

  ChildJvm startCapture() {
    return start("capture", "capture", file);
  }

  /** The name is that of its log, and its {@code application_name} on the target. */
  ChildJvm startSink(String name) {
    return start("sink", name, file);
  }

  ChildJvm startSink(String name, LocalRedis redis) throws IOException {
    String yaml = Files.readString(file) + "redis: {url: '" + redis.url() + "'}\n";
    return start("sink", name, Files.writeString(file.resolveSibling("redis.yaml"), yaml));
  }

  /** Takes the place of the source, with a database named {@link #NAME}. The caller closes it. */
  LocalMySql startMySqlSource() throws IOException {
    LocalMySql server = LocalMySql.start(file.resolveSibling("mysql"));
    server.database("").execute("CREATE DATABASE " + NAME);
    Files.writeString(
        file,
        Files.readString(file)
            .replaceFirst(
                "source: .*",
                "source: {url: '%s', user: root, tables: [%s.orders]}"
                    .formatted(server.url(NAME), NAME)));
    return server;
  }

  /** The caller closes it. */
  LocalRedis startRedis() {
    return LocalRedis.start(file.resolveSibling("redis"));
  }

  /** Starts a main class that ends by itself. The caller closes it. */
  ChildJvm startService(Class<?> main, String... arguments) {
    return jvm(main.getName(), arguments)
        .jvmOptions(jvmOptions.toArray(String[]::new))
        .start(file.resolveSibling("service.log"));
  }

  CpuTime watchServers() {
    return new CpuTime()
        .watch("source", postmaster(source))
        .watch("broker", broker.pid())
        .watch("target", postmaster(target));
  }

  private static long postmaster(LocalDatabase database) {
    String firstLine = "SELECT split_part(pg_read_file('postmaster.pid'), chr(10), 1)";
    return Long.parseLong(database.query(firstLine).get(0));
  }

  /** Sends SIGKILL. */
  void kill(ChildJvm process) {
    processes.remove(process);
    process.close();
  }

  /** Stops the agent and the sinks in good order. */
  void stopAll() {
    processes.forEach(ChildJvm::stop);
    killAll();
  }

  void killAll() {
    List.copyOf(processes).forEach(this::kill);
  }

  /** Polls every 20 ms, so the condition must be cheap. Fails if a process exits by itself. */
  void await(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(15))
        .failFast(
            "A contender's process exited", () -> !processes.stream().allMatch(ChildJvm::isAlive))
        .until(condition);
  }

  /** A sink that had gone on without Redis would never get past this. */
  void awaitMarks(LocalRedis redis, int rows) {
    await("a mark for each row", () -> redis.command("DBSIZE").equals(Integer.toString(rows)));
  }

  /** Returns a number from Redis's {@code INFO}. */
  static long info(LocalRedis redis, String field) {
    return Long.parseLong(
        redis.command("INFO").replaceAll("(?s).*\\b" + field + ":(\\d+).*", "$1"));
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  private ChildJvm start(String command, String name, Path configuration) {
    return start(
        name,
        jvm(Main.class.getName(), command, configuration.toString())
            .jvmOptions(jvmOptions.toArray(String[]::new)));
  }

  /** Starts a process that has to run until the rig stops it. */
  ChildJvm start(String name, ChildJvm.Builder jvm) {
    ChildJvm process = jvm.environment("PROCESS", name).start(dir.resolve(name + ".log"));
    processes.add(process);
    return process;
  }

  /** With the launcher's options. A later {@code -Xmx} replaces this one. */
  static ChildJvm.Builder jvm(String main, String... arguments) {
    return ChildJvm.of(main)
        .jvmOptions("@" + Checkout.JVM_OPTIONS, "-Xmx512m")
        .jvmOptions(OS_OPTIONS)
        .arguments(arguments);
  }
}
