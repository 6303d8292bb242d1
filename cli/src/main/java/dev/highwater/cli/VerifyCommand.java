package dev.highwater.cli;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.spi.Outage;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Source;
import dev.highwater.cli.config.Target;
import dev.highwater.cli.text.Words;
import dev.highwater.cli.verify.Findings;
import dev.highwater.cli.verify.Findings.Outcome;
import dev.highwater.cli.verify.Verifier;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.SinkSession;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "verify",
    description = "Compare the target with the source, row by row, while both are in use.")
final class VerifyCommand implements Callable<Integer> {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** Progress is read from BigQuery only twice a minute, since each reading is billed. */
  private static final Duration BIGQUERY_TIMEOUT = Duration.ofMinutes(2);

  @Spec CommandSpec spec = CommandSpec.create();

  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Parameters(
      index = "1..*",
      paramLabel = "TABLE",
      description = "As schema.table, where * matches anything. By default, all that are mirrored.")
  List<String> tables = new ArrayList<>();

  @Option(names = "--repair", description = "Mend the missing, extra and different rows.")
  boolean repair;

  @Option(
      names = "--from",
      paramLabel = "VALUE",
      description = "Of one table, only rows whose first key column is at least this.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "VALUE",
      description = "Of one table, only rows whose first key column is at most this.")
  @Nullable String to;

  @Option(
      names = "--rate",
      paramLabel = "ROWS",
      description = "Read at most this many rows a second from each side.")
  int rate = Integer.MAX_VALUE;

  @Option(
      names = "--show",
      paramLabel = "ROWS",
      description = "Name this many rows of each table. Default: ${DEFAULT-VALUE}.")
  int show = 20;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description =
          "How long to wait for the pipeline to catch up. Default: 30s, or 2m for BigQuery.")
  @Nullable Duration timeout;

  @Override
  public Integer call() {
    if (rate < 1 || show < 0) {
      throw new ConfigurationException(
          rate < 1
              ? "--rate is " + rate + ". Give 1 or more."
              : "--show is " + show + ". Give 0 or more.");
    }
    List<TablePattern> wanted = tables.stream().map(VerifyCommand::pattern).toList();
    Configuration configuration = file.read(Need.SOURCE, Need.TARGET);
    Source source = configuration.source().orElseThrow();
    Target target = configuration.target().orElseThrow();
    Verifier.Options options =
        new Verifier.Options(
            new KeyRange(from, to),
            rate,
            Objects.requireNonNullElse(
                timeout, target.bigQuery().isPresent() ? BIGQUERY_TIMEOUT : TIMEOUT),
            show,
            repair);
    try (SinkSession session = Wiring.sink(target).open(configuration.name());
        Verifier verifier =
            new Verifier(
                () -> Wiring.source(source).rows(source.rules()),
                session,
                () -> attach(configuration),
                () -> BrokerAddress.absence(configuration),
                options)) {
      List<TableName> mirrored = verifier.tables(target.tables());
      List<TableName> chosen = choose(mirrored, wanted);
      return verify(verifier, chosen, chosen.equals(mirrored) && from == null && to == null);
    } catch (Outage | CaptureRefusedException e) {
      throw new IllegalStateException("The source cannot be read. " + e.getMessage(), e);
    }
  }

  private static TablePattern pattern(String text) {
    try {
      return TablePattern.parse(text);
    } catch (IllegalArgumentException e) {
      throw new ConfigurationException(String.valueOf(e.getMessage()));
    }
  }

  /** With no broker to ask, the target still tells what is parked. */
  private static RemoteControl attach(Configuration configuration) {
    return BrokerAddress.absence(configuration).isPresent()
        ? Wiring.attachToTarget(configuration)
        : Wiring.of(configuration).pipeline().attach();
  }

  private List<TableName> choose(List<TableName> mirrored, List<TablePattern> wanted) {
    for (TablePattern pattern : wanted.isEmpty() ? List.of(TablePattern.ALL) : wanted) {
      if (mirrored.stream().noneMatch(pattern::matches)) {
        throw new ConfigurationException(
            "No table that "
                + file.path
                + " mirrors matches "
                + pattern
                + ". Correct the name, or the file's tables. Letter case counts.");
      }
    }
    List<TableName> chosen =
        mirrored.stream()
            .filter(table -> wanted.isEmpty() || TablePattern.anyMatches(wanted, table))
            .toList();
    if ((from != null || to != null) && chosen.size() > 1) {
      throw new ConfigurationException(
          "--from and --to limit one table, and " + chosen.size() + " are chosen. Name one.");
    }
    return chosen;
  }

  private int verify(Verifier verifier, List<TableName> chosen, boolean all) {
    PrintWriter out = spec.commandLine().getOut();
    long start = System.nanoTime();
    long rows = 0;
    Outcome worst = Outcome.EQUAL;
    List<ParkedChanges.Discard> discards = verifier.discards();
    Set<TableName> equal = new HashSet<>();
    for (TableName table : chosen) {
      Findings findings = withBar(verifier, table);
      findings.lines().forEach(out::println);
      rows += findings.rows();
      worst = findings.outcome().compareTo(worst) > 0 ? findings.outcome() : worst;
      if (findings.outcome().isGood() && from == null && to == null) {
        equal.add(table);
      }
    }
    boolean good = worst.isGood();
    verifier.vouchFor(
        discards.stream()
            .filter(discard -> discard.table().map(equal::contains).orElse(false) || (good && all))
            .toList());
    if (good && all && verifier.vouchForAll() > 0) {
      out.println("The pipeline no longer reports the losses that this has made up for.");
    }
    verifier
        .holdUp()
        .filter(unused -> !good)
        .ifPresent(
            why ->
                out.println(
                    why + " A row that is not confirmed may only be waiting for its change."));
    out.println(
        String.format(
            Locale.ROOT,
            "%s: %s of %s in %.1f s.",
            switch (worst) {
              case EQUAL -> "Equal";
              case REPAIRED -> "Repaired, and now equal";
              case UNKNOWN -> "Could not tell";
              case DIFFERENT -> "Not equal";
            },
            Words.count(rows, "row"),
            Words.count(chosen.size(), "table"),
            (System.nanoTime() - start) / 1e9));
    return good ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static Findings withBar(Verifier verifier, TableName table) {
    AtomicReference<@Nullable Findings> current = new AtomicReference<>();
    try (BackfillBar bar = BackfillBar.following(() -> progress(current.get()))) {
      return verifier.verify(table, current::set);
    }
  }

  private static List<RemoteAgent.Backfill> progress(@Nullable Findings findings) {
    return findings == null
        ? List.of()
        : List.of(new RemoteAgent.Backfill(findings.table(), findings.rows(), findings.estimate()));
  }
}
