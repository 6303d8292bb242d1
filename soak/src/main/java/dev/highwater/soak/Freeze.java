package dev.highwater.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A process and its children under SIGSTOP. They go on at {@link #close}, or if this JVM dies. */
final class Freeze implements AutoCloseable {
  // Standard input is a pipe from this JVM, which closes however the JVM ends.
  private static final String HOLDER =
      """
      trap '' HUP INT PIPE TERM
      kill -s STOP "$@"
      echo stopped
      read -r ignored
      kill -s CONT "$@"
      """;

  private final List<Process> holders = new ArrayList<>();

  private Freeze() {}

  /** Returns once the system shows the process as stopped. It must descend from this JVM. */
  static Freeze of(long pid) throws IOException, InterruptedException {
    ProcessHandle process =
        ProcessHandle.current()
            .descendants()
            .filter(each -> each.pid() == pid)
            .findAny()
            .orElseThrow(() -> new Failure("Process " + pid + " is not one of this soak's."));
    Freeze freeze = new Freeze();
    try {
      // A stopped parent neither forks nor reaps, so the list of its children stays true.
      freeze.hold(List.of(process));
      while (!isStopped(pid)) {
        if (!process.isAlive()) {
          throw new Failure("Process " + pid + " ended before it could be paused.");
        }
      }
      freeze.hold(process.descendants().toList());
      return freeze;
    } catch (IOException | InterruptedException | RuntimeException e) {
      freeze.close();
      throw e;
    }
  }

  private void hold(List<ProcessHandle> processes) throws IOException {
    if (processes.isEmpty()) {
      return;
    }
    ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", HOLDER, "soak-freeze");
    processes.forEach(each -> builder.command().add(Long.toString(each.pid())));
    Process holder = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    holders.add(0, holder);
    if (holder.inputReader(UTF_8).readLine() == null) {
      throw new Failure("The shell that was to pause " + processes + " has ended.");
    }
  }

  private static boolean isStopped(long pid) throws IOException, InterruptedException {
    Process ps = new ProcessBuilder("ps", "-o", "stat=", "-p", Long.toString(pid)).start();
    String state = new String(ps.getInputStream().readAllBytes(), UTF_8);
    ps.waitFor();
    return state.strip().startsWith("T");
  }

  @Override
  public void close() throws IOException {
    for (Process holder : holders) {
      holder.getOutputStream().close();
      holder.onExit().join();
    }
  }
}
