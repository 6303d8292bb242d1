package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {

  @ParameterizedTest
  @CsvSource({
    "--help, 0, Exit status",
    "sink --help, 0, FILE",
    "'', 2, Missing required subcommand",
    "snik, 2, Unmatched argument",
    "capture, 2, FILE",
    "broker --dir d, 2, --port",
    "broker --port 65530 --dir d, 2, choose a port from 1 to 65526",
    "run absent.yaml, 2, absent.yaml: There is no such file."
  })
  void answersWithStatusAndText(String line, int status, String text) {
    Answer.to(line.isEmpty() ? new String[0] : line.split(" ", -1)).shows(status, text);
  }

  @ParameterizedTest
  @CsvSource({"capture, source, rocketmq", "sink, target, rocketmq", "run, source, target"})
  void eachCommandNamesTheSectionsItNeeds(
      String command, String one, String other, @TempDir Path dir) throws IOException {
    Path file = Files.writeString(dir.resolve("a.yaml"), "name: shop");

    Answer answer =
        Answer.to(command, file.toString())
            .shows(2, one + ": This is missing", other + ": This is missing");
    assertThat(answer.output()).hasLineCount(2);
  }
}
