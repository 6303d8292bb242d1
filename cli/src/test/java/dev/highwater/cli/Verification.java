package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Source;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.Pages;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Runs {@code highwater verify} in this JVM. */
record Verification(Path file) {
  private static final Position SNAPSHOT = new Position(1, 10, 0);

  static Verification of(Path dir, String yaml) {
    try {
      return new Verification(
          Files.writeString(Files.createTempFile(dir, "verify", ".yaml"), yaml));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the lines that it printed. */
  List<String> run(int status, String... arguments) {
    Answer answer =
        Answer.to(
            Stream.concat(Stream.of("verify", file.toString()), Stream.of(arguments))
                .toArray(String[]::new));
    assertThat(answer.status()).as(answer::output).isEqualTo(status);
    return answer.output().lines().toList();
  }

  /** Fills the target as a backfill would, with no broker between. */
  Verification copied() {
    Configuration configuration =
        Configuration.read(file, Map.of(), Set.of(Need.SOURCE, Need.TARGET));
    Source source = configuration.source().orElseThrow();
    try (SourceRows rows = Wiring.source(source).rows(source.rules());
        SinkSession target =
            Wiring.sink(configuration.target().orElseThrow()).open(configuration.name())) {
      for (TableName name : rows.tables()) {
        SourceRows.Table table = rows.open(name);
        target.prepare(table.schema());
        Pages<Row> pages = table.scan(KeyRange.ALL);
        try (SinkTransaction transaction = target.begin()) {
          for (List<Row> page = pages.next(5000); !page.isEmpty(); page = pages.next(5000)) {
            assertThat(
                    transaction
                        .write(page.stream().map(Verification::backfilled).toList())
                        .refusals())
                .isEmpty();
          }
          transaction.sweep(name, SNAPSHOT, List.of());
          transaction.commit();
        }
      }
    }
    return this;
  }

  private static Change<Row> backfilled(Row row) {
    return new Change.Backfilled<>(
        new Origin(row.schema(), row.key(), SNAPSHOT, Instant.EPOCH), row);
  }
}
