package dev.highwater.cli;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.runtime.Pipeline;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "sink",
    description = "Apply changes from RocketMQ to the target. Several share the queues.")
final class SinkCommand implements Callable<Integer>, StopSignal.Heeding {
  @Mixin final ConfigurationFile file = new ConfigurationFile();
  private final StopSignal signal;

  SinkCommand(StopSignal signal) {
    this.signal = signal;
  }

  @Override
  public Integer call() throws Exception {
    Configuration configuration = file.read(Need.ROCKETMQ, Need.TARGET, Need.HTTP);
    Wiring wiring = new Wiring(configuration, configuration.broker().orElseThrow());
    try (Endpoints endpoints = Endpoints.open(configuration);
        Pipeline pipeline = endpoints.start(wiring.pipeline())) {
      endpoints.started();
      Supervisor.await(signal.requested(), pipeline::await);
    }
    return ExitCode.OK;
  }
}
