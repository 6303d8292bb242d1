package dev.highwater.benchmarks;

import dev.highwater.servers.ChildJvm;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The clock of one run, the CPU time of its processes, and their flight recordings if wanted. */
final class Watch {
  private final Rig rig;
  private final boolean profile;
  private final String run;
  private final Map<String, Long> recorded = new LinkedHashMap<>();
  private final Map<String, Long> launches = new LinkedHashMap<>();
  private CpuTime cpu = new CpuTime();
  private long start;
  private String report = "";

  Watch(Rig rig, boolean profile, String run) {
    this.rig = rig;
    this.profile = profile;
    this.run = run;
  }

  static String[] recordingFromLaunch() {
    return new String[] {
      "-XX:+UnlockDiagnosticVMOptions",
      "-XX:+DebugNonSafepoints",
      "-XX:StartFlightRecording=name=launch,settings=profile"
    };
  }

  /** Returns the options for a JVM that ends by itself. */
  String[] recordingUntilExit(String process) throws IOException {
    return profile
        ? new String[] {"-XX:StartFlightRecording=settings=profile,filename=" + file(process)}
        : new String[0];
  }

  /** Starts the clock, with the servers and these JVMs that already run. */
  void start(Map<String, ChildJvm> running) throws IOException, InterruptedException {
    if (profile) {
      Map<String, ChildJvm> jvms = new LinkedHashMap<>(running);
      jvms.put("broker", rig.broker);
      for (Map.Entry<String, ChildJvm> jvm : jvms.entrySet()) {
        jcmd(jvm.getValue().pid(), "JFR.start", "name=run", "settings=profile");
        recorded.put(jvm.getKey(), jvm.getValue().pid());
      }
    }
    cpu = rig.watchServers();
    running.forEach((name, jvm) -> cpu.watch(name, jvm.pid()));
    start = System.nanoTime();
  }

  /** Adds a JVM that has been launched since the start. */
  ChildJvm launched(String name, ChildJvm jvm) {
    cpu.watch(name, jvm.pid());
    launches.put(name, jvm.pid());
    return jvm;
  }

  void also(String name, long pid) {
    cpu.watch(name, pid);
  }

  double seconds() {
    return Rig.secondsSince(start);
  }

  /** Returns the seconds since the start. The processes must still run. */
  double stop() throws IOException, InterruptedException {
    double seconds = seconds();
    report = cpu.report() + ".";
    saveRecordings();
    return seconds;
  }

  /** Ends a run whose clock is in another process, so that its CPU time would mislead. */
  void saveRecordings() throws IOException, InterruptedException {
    if (profile) {
      save(recorded, "run");
      save(launches, "launch");
      report = (report + " Recordings: " + file("*")).strip();
    }
  }

  String report() {
    return report;
  }

  private Path file(String process) throws IOException {
    return Files.createDirectories(Checkout.OUTPUT.resolve("profiles"))
        .resolve(run + "-" + process + ".jfr")
        .toAbsolutePath();
  }

  private void save(Map<String, Long> jvms, String recording)
      throws IOException, InterruptedException {
    for (Map.Entry<String, Long> jvm : jvms.entrySet()) {
      jcmd(
          jvm.getValue(),
          "JFR.stop",
          "name=" + recording,
          "filename=\"" + file(jvm.getKey()) + "\"");
    }
  }

  private static void jcmd(long pid, String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString());
    command.add(Long.toString(pid));
    command.addAll(List.of(arguments));
    Process jcmd = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(jcmd.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (jcmd.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + output);
    }
  }
}
