package dev.highwater.capture;

import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.spi.Deadline;
import java.time.Duration;
import java.util.function.Function;

/** Asks a source questions, each on a connection of its own and within a time limit. */
record Inspection(Settings settings, Source source) {
  /** Reading the definitions of thousands of tables is the longest question. */
  private static final Duration LONGEST_ANSWER = Duration.ofSeconds(30);

  private static final Duration LONGEST_LOGIN = Duration.ofSeconds(8);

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

  private Outage silent(Duration waited) {
    return new Outage(
        "The source at %s gave no answer in %s seconds.".formatted(source, waited.toSeconds()));
  }
}
