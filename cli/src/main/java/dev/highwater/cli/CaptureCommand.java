package dev.highwater.cli;

import dev.highwater.capture.Agent;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "capture", description = "Publish the source's changes to RocketMQ.")
final class CaptureCommand implements Callable<Integer>, StopSignal.Heeding {
  @Mixin final ConfigurationFile file = new ConfigurationFile();
  private final StopSignal signal;

  CaptureCommand(StopSignal signal) {
    this.signal = signal;
  }

  @Override
  public Integer call() throws Exception {
    Configuration configuration = file.read(Need.SOURCE, Need.ROCKETMQ, Need.HTTP);
    Wiring wiring = new Wiring(configuration, configuration.broker().orElseThrow());
    try (Endpoints endpoints = Endpoints.open(configuration);
        Agent agent = endpoints.watch(wiring.startAgent());
        BackfillBar bar = BackfillBar.onTerminal(wiring::agent)) {
      endpoints.started();
      Supervisor.await(signal.requested(), agent::await);
    }
    return ExitCode.OK;
  }
}
