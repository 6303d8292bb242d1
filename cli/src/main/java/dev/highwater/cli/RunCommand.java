package dev.highwater.cli;

import dev.highwater.capture.Agent;
import dev.highwater.cli.config.Broker;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "run",
    description = "Capture and apply in one process. With no rocketmq section, embed a broker.")
final class RunCommand implements Callable<Integer>, StopSignal.Heeding {
  @Mixin final ConfigurationFile file = new ConfigurationFile();
  private final StopSignal signal;

  RunCommand(StopSignal signal) {
    this.signal = signal;
  }

  @Override
  public Integer call() throws Exception {
    Configuration configuration = file.read(Need.SOURCE, Need.TARGET, Need.HTTP);
    if (configuration.broker().isPresent()) {
      try (Endpoints endpoints = Endpoints.open(configuration)) {
        runBothSides(new Wiring(configuration, configuration.broker().get()), endpoints);
      }
    } else {
      Path folder = configuration.stateDir();
      try (FileChannel lock = openLock(folder)) {
        if (awaitTurn(lock, folder)) {
          try (Endpoints endpoints = Endpoints.open(configuration);
              EmbeddedBroker broker =
                  BrokerCommand.start(
                      BrokerAddress.choosePort(configuration), folder.resolve("broker"))) {
            runBothSides(new Wiring(configuration, Broker.at(broker.nameServer())), endpoints);
          }
        }
      }
    }
    return ExitCode.OK;
  }

  private static FileChannel openLock(Path folder) {
    try {
      return FileChannel.open(
          Files.createDirectories(folder).resolve("run.lock"),
          StandardOpenOption.CREATE,
          StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot write to " + folder + " (" + e + "). Name another folder in state-dir.", e);
    }
  }

  /** Returns false if a stop is requested first. */
  private boolean awaitTurn(FileChannel lock, Path folder)
      throws IOException, InterruptedException {
    for (boolean told = false; lock.tryLock() == null; told = true) {
      if (!told) {
        LoggerFactory.getLogger(RunCommand.class)
            .warn(
                "Another agent uses the state folder {} and its broker. This one waits. If that is another pipeline, give each a state-dir of its own.",
                folder);
      }
      if (signal.requested().toCompletableFuture().isDone()) {
        return false;
      }
      Thread.sleep(200);
    }
    return true;
  }

  private void runBothSides(Wiring wiring, Endpoints endpoints) throws Exception {
    try (Pipeline pipeline = endpoints.start(wiring.pipeline());
        Agent agent = endpoints.watch(wiring.startAgent());
        BackfillBar bar = BackfillBar.onTerminal(wiring::agent)) {
      endpoints.started();
      Supervisor.await(signal.requested(), agent::await, pipeline::await);
    }
  }
}
