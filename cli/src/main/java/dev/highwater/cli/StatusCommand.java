package dev.highwater.cli;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.status.Charts;
import dev.highwater.cli.status.Looks;
import dev.highwater.cli.status.Readings;
import dev.highwater.cli.status.Report;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Help;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "status", description = "Show each leg of the pipeline, and say where it is stuck.")
final class StatusCommand implements Callable<Integer> {
  private static final Duration ROUND = Duration.ofSeconds(2);

  /** Moves the cursor to the top, and erases all below it. */
  private static final String CLEAR = "\033[H\033[J";

  @Mixin final ConfigurationFile file = new ConfigurationFile();
  @Spec CommandSpec command = CommandSpec.create();

  @Option(names = "--json", description = "Print one line of JSON.")
  boolean json;

  @Option(
      names = "--watch",
      description = "Look every 2 seconds until stopped, and chart slot lag, backlog and delay.")
  boolean watch;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      defaultValue = "8s",
      description = "How long to wait for the servers. Default: ${DEFAULT-VALUE}.")
  Duration timeout = Duration.ZERO;

  @Override
  public Integer call() throws InterruptedException {
    Configuration configuration = file.read();
    PrintWriter out = command.commandLine().getOut();
    Charts charts = new Charts();
    try (Looks looks = new Lookout(file, configuration).looks()) {
      while (true) {
        Readings readings = looks.read(timeout);
        Report report = new Report(configuration.name(), file.path.toString(), readings);
        out.print(
            json ? report.json() : watch ? frame(report, charts.draw(readings)) : report.table());
        // Also flushes. A reader that has gone, as head does, ends the watch.
        if (out.checkError() || System.out.checkError() || !watch) {
          return report.isGood() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
        Thread.sleep(ROUND.toMillis());
      }
    }
  }

  private static String frame(Report report, String charts) {
    String frame = report.table() + "\n" + charts;
    return Help.Ansi.AUTO.enabled() ? CLEAR + frame : frame + "\n";
  }
}
