package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Worker;
import dev.highwater.capture.Agent;
import dev.highwater.capture.Capture;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.rocketmq.BrokerAccess;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** Highwater's agent at its defaults, started and stopped in one JVM. */
final class AgentWorker {
  private AgentWorker() {}

  /** Takes {@code stop}, or {@code start} with the source's URL, name server, name and a folder. */
  public static void main(String[] args) {
    Deque<Agent> running = new ArrayDeque<>();
    Worker.serve(
        args[0],
        request -> {
          while (!running.isEmpty()) {
            running.pop().close();
          }
          if (request.get(0).equals("start")) {
            running.push(
                Capture.named(request.get(3))
                    .from(PostgresSource.at(request.get(1)).user("postgres").tables("public.*"))
                    .to(BrokerAccess.at(request.get(2)))
                    .stateDir(Path.of(request.get(4), request.get(3)))
                    .start());
          }
          return "done";
        });
  }
}
