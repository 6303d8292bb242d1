package dev.highwater.cli;

import dev.highwater.TableSchema;
import dev.highwater.capture.Capture;
import dev.highwater.cli.config.Broker;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Sections;
import dev.highwater.cli.config.Target;
import dev.highwater.cli.doctor.BrokerDiagnosis;
import dev.highwater.cli.doctor.Report;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.spi.Deadline;
import dev.highwater.spi.Sink;
import dev.highwater.spi.Verdict;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description =
        "Check source, broker, target and Redis, and print the fix for each finding. It changes nothing.")
final class DoctorCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration FOR_EACH_TABLE = Duration.ofSeconds(1);

  @Mixin final ConfigurationFile file = new ConfigurationFile();
  @Spec CommandSpec spec = CommandSpec.create();

  @Override
  public Integer call() {
    Configuration configuration = file.read(Sections.in(file.path).toArray(Need[]::new));
    Report report = new Report(spec.commandLine().getOut());
    List<TableSchema> tables =
        configuration.source().isPresent() ? source(configuration, report) : List.of();
    configuration
        .broker()
        .ifPresentOrElse(
            broker ->
                report.leg(
                    "RocketMQ " + broker.access(),
                    bounded(PATIENCE, diagnosis(configuration, broker)::verdicts)),
            () ->
                report.leg(
                    "RocketMQ",
                    List.of(
                        Verdict.skipped(
                            "connection",
                            "The file has no rocketmq section. highwater run embeds a broker."))));
    configuration
        .target()
        .ifPresent(target -> target(configuration.name(), target, tables, report));
    configuration
        .redis()
        .ifPresent(redis -> report.leg(redis.toString(), bounded(PATIENCE, redis::diagnose)));
    return report.finish() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** Returns the source's tables, or none if it does not tell them. */
  private static List<TableSchema> source(Configuration configuration, Report report) {
    Capture capture = Wiring.capture(configuration);
    List<Verdict> verdicts = capture.diagnose();
    report.leg("Source " + configuration.source().orElseThrow().database().url(), verdicts);
    try {
      return verdicts.get(0).level() == Verdict.Level.OK ? capture.schemas() : List.of();
    } catch (IllegalStateException e) {
      report.add(Verdict.failed("table definitions", e));
      return List.of();
    }
  }

  private static BrokerDiagnosis diagnosis(Configuration configuration, Broker broker) {
    String topic = broker.topic().orElse(BrokerNames.from(configuration.name()));
    boolean captures = configuration.source().isPresent();
    Set<String> topics = new LinkedHashSet<>();
    if (captures || broker.topic().isPresent() || configuration.producer().topics().isEmpty()) {
      topics.add(topic);
    }
    topics.addAll(configuration.producer().topics());
    return new BrokerDiagnosis(
        broker,
        List.copyOf(topics),
        Optional.of(topic).filter(unused -> captures),
        configuration.target().isPresent());
  }

  private static void target(String name, Target target, List<TableSchema> tables, Report report) {
    Sink sink = Wiring.sink(target);
    List<TableSchema> mirrored =
        tables.stream()
            .filter(table -> target.tables().stream().anyMatch(each -> each.matches(table.name())))
            .toList();
    report.leg(
        "Target " + sink,
        bounded(
            PATIENCE.plus(FOR_EACH_TABLE.multipliedBy(mirrored.size())),
            () -> sink.diagnose(name, mirrored)));
  }

  private static List<Verdict> bounded(Duration limit, Supplier<List<Verdict>> leg) {
    try {
      return Deadline.within(limit, leg)
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      "It gave no answer in %s seconds.\nCheck that it runs and can be reached from here."
                          .formatted(limit.toSeconds())));
    } catch (RuntimeException e) {
      return List.of(Verdict.failed("connection", e));
    }
  }
}
