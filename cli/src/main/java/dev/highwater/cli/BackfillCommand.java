package dev.highwater.cli;

import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.runtime.RemoteAgent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "backfill",
    description = "Ask the running agent to copy tables again, for every consumer.")
final class BackfillCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Parameters(
      index = "1..*",
      paramLabel = "TABLE",
      description = "As schema.table. By default, all but those with backfill: never.")
  List<TableName> tables = new ArrayList<>();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "20s",
      description = "How long to wait for the agent's answer. Default: ${DEFAULT-VALUE}.")
  Duration timeout = Duration.ZERO;

  @Override
  public Integer call() throws InterruptedException {
    try (RemoteAgent agent = Wiring.of(file.read()).agent()) {
      List<TableName> taken = agent.backfill(tables, timeout);
      spec.commandLine()
          .getOut()
          .println(
              taken.isEmpty()
                  ? "Every table has backfill: never. Name the ones to copy."
                  : "The agent copies "
                      + taken.stream().map(TableName::toString).collect(joining(", "))
                      + ". To follow that, run: highwater wait "
                      + file.path);
      return taken.isEmpty() ? ExitCode.SOFTWARE : ExitCode.OK;
    } catch (IllegalArgumentException wrongTable) {
      throw new ConfigurationException(String.valueOf(wrongTable.getMessage()));
    }
  }
}
