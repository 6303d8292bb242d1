package dev.highwater.cli;

import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.config.Need;
import dev.highwater.runtime.RemoteControl;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "replay",
    description =
        "Deliver the broker's messages again to this consumer's handlers, past their marks.")
final class ReplayCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Option(
      names = "--since",
      required = true,
      paramLabel = "TIME",
      description =
          "When the broker stored the first of them: 2026-05-01T12:00:00Z, or so long ago, such as 2h.")
  Instant since = Instant.EPOCH;

  @Option(names = "--handler", paramLabel = "NAME", description = "Only to this handler.")
  String handler = "";

  @Override
  public Integer call() {
    try (RemoteControl pipeline = Wiring.ofRunning(file.read(Need.TARGET)).pipeline().attach()) {
      if (handler.isEmpty()) {
        pipeline.replay(since);
      } else {
        pipeline.replay(since, handler);
      }
    } catch (IllegalArgumentException refusal) {
      throw new ConfigurationException(String.valueOf(refusal.getMessage()));
    }
    spec.commandLine()
        .getOut()
        .println(
            "Changes since "
                + since
                + " are delivered again as soon as the consumer runs."
                + (handler.isEmpty()
                    ? " Mirrored rows never go back to an older version; to repair them, run highwater verify --repair."
                    : ""));
    return ExitCode.OK;
  }
}
