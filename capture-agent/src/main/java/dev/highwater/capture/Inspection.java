package dev.highwater.capture;

import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.Deadline;
import dev.highwater.spi.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;

/** Asks a source questions, each on a connection of its own and within a time limit. */
record Inspection(Settings settings, Source source) {
  /** Reading the definitions of thousands of tables is the longest question. */
  private static final Duration LONGEST_ANSWER = Duration.ofSeconds(30);

  private static final Duration LONGEST_LOGIN = Duration.ofSeconds(8);
  private static final String CONNECTION = "connection";

  /**
   * Reports failure as a source does: by an {@link Outage} or a {@link CaptureRefusedException}.
   */
  <T> T ask(Function<SourceSession, T> question) {
    try (SourceSession session =
        Deadline.within(LONGEST_LOGIN, () -> source.connect(settings.name(), settings.rules()))
            .orElseThrow(() -> silent(LONGEST_LOGIN))) {
      return Deadline.within(LONGEST_ANSWER, () -> question.apply(session))
          .orElseThrow(() -> silent(LONGEST_ANSWER));
    }
  }

  /**
   * Runs the checks of a start and the source's advice, and keeps what it has if it is cut short.
   */
  List<Verdict> diagnose(OptionalLong saved) {
    List<Verdict> verdicts = new CopyOnWriteArrayList<>();
    Verdict connection;
    try {
      connection =
          ask(
              session -> {
                Stream.concat(session.checks().stream(), session.tableChecks().stream())
                    .forEach(check -> verdicts.add(Verdict.required(check.name(), check)));
                verdicts.addAll(session.inspector().advice(saved));
                return Verdict.ok(CONNECTION, "");
              });
    } catch (CaptureRefusedException refusal) {
      connection = Verdict.of(CONNECTION, Verdict.Level.PROBLEM, refusal.findings());
    } catch (Outage outage) {
      connection =
          Verdict.required(
              CONNECTION,
              () ->
                  List.of(
                      new Finding(
                          String.valueOf(outage.getMessage()),
                          "Check that the URL names the primary, and that it runs and can be reached from here.")));
    }
    return Stream.concat(Stream.of(connection), verdicts.stream()).toList();
  }

  private Outage silent(Duration waited) {
    return new Outage(
        "The source at %s gave no answer in %s seconds.".formatted(source, waited.toSeconds()));
  }
}
