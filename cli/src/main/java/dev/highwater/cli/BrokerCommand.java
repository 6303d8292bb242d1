package dev.highwater.cli;

import dev.highwater.servers.EmbeddedBroker;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(name = "broker", description = "Run a one-node RocketMQ on loopback.")
final class BrokerCommand implements Callable<Integer>, StopSignal.Heeding {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerCommand.class);

  @Option(
      names = "--port",
      required = true,
      paramLabel = "N",
      converter = FirstPort.class,
      description = "The name server's port. The broker's ports are within N+1 to N+9.")
  int port;

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "The folder for its messages. It is created if missing.")
  Path dir = Path.of("");

  private final StopSignal signal;

  BrokerCommand(StopSignal signal) {
    this.signal = signal;
  }

  static EmbeddedBroker start(int port, Path dir) {
    EmbeddedBroker broker = EmbeddedBroker.start(port, dir);
    LOG.info("RocketMQ is ready at {}, with its files in {}.", broker.nameServer(), dir);
    return broker;
  }

  @Override
  public Integer call() throws Exception {
    try (EmbeddedBroker broker = start(port, dir)) {
      Supervisor.await(signal.requested());
      LOG.info("Stopping RocketMQ at {}.", broker.nameServer());
    }
    return ExitCode.OK;
  }

  static final class FirstPort implements ITypeConverter<Integer> {
    private static final int HIGHEST = 65_536 - EmbeddedBroker.PORT_COUNT;

    @Override
    public Integer convert(String text) {
      if (!text.matches("[1-9][0-9]{0,4}") || Integer.parseInt(text) > HIGHEST) {
        throw new TypeConversionException("choose a port from 1 to " + HIGHEST + ".");
      }
      return Integer.valueOf(text);
    }
  }
}
