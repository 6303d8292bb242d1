package dev.highwater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.TableName;
import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.config.Times;
import dev.highwater.spi.SinkException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point. It exits with 0, 1 for a finding or failure, or 2 for wrong usage. */
@Command(
    name = "highwater",
    description = "Mirrors database changes through RocketMQ.",
    footer = "%nExit status: 0 good, 1 a finding or a failure, 2 wrong usage or configuration.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT)
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    // Google's clients log each connection there.
    java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.WARNING);
    StopSignal signal = new StopSignal();
    signal.runAndExit(() -> commandLine(signal).execute(args));
  }

  static CommandLine commandLine(StopSignal signal) {
    return new CommandLine(new Main())
        .addSubcommand(new DemoCommand(signal))
        .addSubcommand(new InitCommand())
        .addSubcommand(new DoctorCommand())
        .addSubcommand(new RunCommand(signal))
        .addSubcommand(new CaptureCommand(signal))
        .addSubcommand(new SinkCommand(signal))
        .addSubcommand(new BrokerCommand(signal))
        .addSubcommand(new ApplyCommand())
        .addSubcommand(new StatusCommand())
        .addSubcommand(new WaitCommand())
        .addSubcommand(new VerifyCommand())
        .addSubcommand(new ParkedCommand())
        .addSubcommand(new BackfillCommand())
        .addSubcommand(new ReplayCommand())
        .addSubcommand(new DropCommand())
        .registerConverter(Duration.class, converter(Times::length))
        .registerConverter(Instant.class, converter(Times::past))
        .registerConverter(TableName.class, converter(TableName::parse))
        .setExecutionStrategy(
            parsed -> {
              if (parsed.hasSubcommand()
                  && !(parsed.subcommand().commandSpec().userObject()
                      instanceof StopSignal.Heeding)) {
                signal.needsNoGrace();
              }
              return new CommandLine.RunLast().execute(parsed);
            })
        .setExpandAtFiles(false)
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8))
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, command));
  }

  /** Has a parser's own message shown, and not the name of its exception. */
  private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    };
  }

  private static int report(Exception failure, CommandLine command) {
    if (failure instanceof ConfigurationException) {
      command.getErr().println(failure.getMessage());
      return ExitCode.USAGE;
    }
    if (failure instanceof CaptureRefusedException) {
      // The agent has logged why.
      return ExitCode.SOFTWARE;
    }
    Logger log = LoggerFactory.getLogger(Main.class);
    if (failure instanceof IllegalStateException
        || failure instanceof SinkException
        || failure instanceof UncheckedIOException) {
      log.error("{}", failure.getMessage());
      log.debug("Where it failed:", failure);
    } else {
      log.error("Highwater failed unexpectedly.", failure);
    }
    return ExitCode.SOFTWARE;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"highwater " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
