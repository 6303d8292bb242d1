package dev.highwater.cli;

import dev.highwater.cli.config.Need;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "drop",
    description = "Remove the slot and the publications that Highwater made. Stop the agent first.")
final class DropCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Override
  public Integer call() {
    List<String> done = Wiring.capture(file.read(Need.SOURCE)).drop();
    spec.commandLine()
        .getOut()
        .println(
            done.isEmpty() ? "The source has nothing of this pipeline." : String.join("\n", done));
    return ExitCode.OK;
  }
}
