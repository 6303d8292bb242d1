package dev.highwater.cli;

import dev.highwater.TableName;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.text.Words;
import dev.highwater.runtime.Applied;
import dev.highwater.runtime.Highwater;
import dev.highwater.spi.SinkException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "apply",
    description = "Apply JSON Lines files of events to the target, with no broker and no source.")
final class ApplyCommand implements Callable<Integer> {
  private static final String STANDARD_INPUT = "-";

  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Parameters(
      index = "1..*",
      paramLabel = "EVENTS",
      description = "Files with one event on each line. With none, or with -, standard input.")
  List<String> events = new ArrayList<>();

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "The source table of all events, whichever they name.")
  @Nullable TableName table;

  private long applied;
  private long stale;
  private long parked;
  private boolean warned;

  @Override
  public Integer call() throws InterruptedException {
    Configuration configuration = file.read(Need.TARGET);
    Highwater pipeline = Wiring.mirror(configuration);
    if (table != null) {
      pipeline.tableOfTopic("", table.toString());
    }
    for (String name : events) {
      if (!name.equals(STANDARD_INPUT)
          && (!Files.isReadable(Path.of(name)) || Files.isDirectory(Path.of(name)))) {
        complain(name + " is not a file that can be read. Nothing was applied.");
        return ExitCode.USAGE;
      }
    }
    boolean finished = true;
    for (String name : events.isEmpty() ? List.of(STANDARD_INPUT) : events) {
      finished = finished && apply(pipeline, name);
    }
    if (finished) {
      spec.commandLine()
          .getOut()
          .println(applied + " applied, " + stale + " stale, " + parked + " parked");
    }
    return finished && parked == 0 && !warned ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** Returns false if the file has stopped the work. */
  private boolean apply(Highwater pipeline, String name) throws InterruptedException {
    boolean piped = name.equals(STANDARD_INPUT);
    String shown = piped ? "standard input" : name;
    try (InputStream in = piped ? System.in : new FileInputStream(name)) {
      Applied result = pipeline.apply(in);
      applied += result.applied();
      stale += result.stale();
      parked += result.parked().size();
      warned |= !result.warnings().isEmpty();
      result.warnings().forEach(warning -> complain(shown + ": " + warning));
      result
          .parked()
          .forEach(line -> complain(shown + ", line " + line.number() + ": " + line.cause()));
      return true;
    } catch (IOException e) {
      complain(shown + " cannot be read: " + e.getMessage() + ".");
    } catch (SinkException e) {
      complain(shown + ": " + e.getMessage());
    }
    return false;
  }

  /** A cause may quote an event. */
  private void complain(String text) {
    text.lines().map(Words::harmless).forEach(spec.commandLine().getErr()::println);
  }
}
