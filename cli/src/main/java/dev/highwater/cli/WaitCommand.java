package dev.highwater.cli;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.status.Readings;
import dev.highwater.cli.text.Words;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.spi.SinkException;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "wait",
    description = "Block until the target has all that the source has committed by now.")
final class WaitCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(WaitCommand.class);
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final long REPORT_SECONDS = 10;

  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Spec CommandSpec command = CommandSpec.create();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Give up after this long, such as 90s or 2h, and exit with 1.")
  Duration timeout = Duration.ofDays(36_500);

  private volatile Supplier<List<String>> holdUps = List::of;
  private List<String> reported = List.of();
  private long discarded;
  private boolean onlyWithBroker;

  @Override
  public Integer call() throws InterruptedException {
    Configuration configuration = file.read(Need.TARGET);
    Instant deadline = Instant.now().plus(timeout);
    ScheduledExecutorService reporter = Executors.newSingleThreadScheduledExecutor();
    try {
      var unused =
          reporter.scheduleWithFixedDelay(
              this::report, REPORT_SECONDS, REPORT_SECONDS, TimeUnit.SECONDS);
      while (!isCaughtUp(configuration, deadline)) {
        if (Instant.now().isAfter(deadline)) {
          LOG.error(
              "The target has not caught up within {} s. {}",
              timeout.toSeconds(),
              String.join("\n", holdUps.get()));
          return ExitCode.SOFTWARE;
        }
        Thread.sleep(PAUSE.toMillis());
      }
    } finally {
      reporter.shutdownNow();
    }
    PrintWriter out = command.commandLine().getOut();
    out.println(
        discarded == 0
            ? "Caught up."
            : "Caught up, but for %s. To make up for what was discarded, %s"
                .formatted(
                    Words.count(discarded, "discarded change"), file.howToVerify(" --repair")));
    if (onlyWithBroker) {
      out.println(
          "That covers only what the broker holds: no agent has written to the topic, and other"
              + " producers do not say how far they have read the source.");
    }
    return ExitCode.OK;
  }

  /** The parts start in any order, so a broker or a target that is not there yet is waited for. */
  private boolean isCaughtUp(Configuration configuration, Instant deadline)
      throws InterruptedException {
    try {
      Wiring wiring = Wiring.of(configuration);
      try (RemoteControl pipeline = wiring.pipeline().attach();
          BackfillBar bar = BackfillBar.onTerminal(wiring::agent)) {
        holdUps = () -> holdUps(configuration, pipeline);
        boolean done = pipeline.awaitCaughtUp(Duration.between(Instant.now(), deadline));
        onlyWithBroker = done && pipeline.readsOtherProducers();
        if (onlyWithBroker && !pipeline.losses().isEmpty()) {
          throw SinkException.blocking(String.join("\n", pipeline.losses()));
        }
        discarded = done ? Readings.Target.of(pipeline).discarded() : 0;
        List<String> last = done ? List.of() : holdUps(configuration, pipeline);
        holdUps = () -> last;
        return done;
      }
    } catch (SinkException | IllegalStateException e) {
      if (e instanceof SinkException failure && failure.kind() == SinkException.Kind.BLOCKING) {
        throw e;
      }
      holdUps = () -> List.of(String.valueOf(e.getMessage()));
      return false;
    }
  }

  private static List<String> holdUps(Configuration configuration, RemoteControl pipeline) {
    try {
      return BrokerAddress.absence(configuration).map(List::of).orElseGet(pipeline::holdUps);
    } catch (SinkException e) {
      return List.of(String.valueOf(e.getMessage()));
    }
  }

  private void report() {
    List<String> now = holdUps.get();
    if (!now.isEmpty() && !now.equals(reported)) {
      LOG.info("Waiting. {}", String.join(" ", now));
    }
    reported = now;
  }
}
