package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** The README and the pages under docs keep up with the code, and with each other. */
class ManualTest {
  private static final Path README = Path.of("../README.md");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

  @Test
  void theReadmeShowsTheExampleAsItIsCompiled() {
    String example =
        read(
            Path.of(
                "../examples/postgres-mirror/src/main/java/dev/highwater/examples/mirror",
                "ShopMirror.java"));
    String sample = example.split("// README (start|end)", -1)[1];

    assertThat(sample).isNotBlank();
    assertThat(read(README)).containsIgnoringWhitespaces(sample);
  }

  @Test
  void everyCommandAndOptionIsDescribed() throws IOException {
    String manual = pages().stream().map(ManualTest::read).collect(Collectors.joining());
    CommandLine root = Main.commandLine(new StopSignal());

    assertThat(root.getSubcommands().keySet())
        .isNotEmpty()
        .allMatch(command -> manual.contains("`highwater " + command));
    assertThat(optionsOf(root))
        .filteredOn(option -> !Pattern.compile(option + "(?![\\w-])").matcher(manual).find())
        .as("Options that no page names")
        .isEmpty();
  }

  @Test
  void everyLinkLeadsToAFileAndItsHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      for (MatchResult link : LINK.matcher(read(page)).results().toList()) {
        Path file = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        String anchor = link.group(2);
        if (!Files.exists(file) || !(anchor.isEmpty() || anchorsOf(file).contains(anchor))) {
          broken.add(page + " " + link.group());
        }
      }
    }

    assertThat(broken).isEmpty();
  }

  private static List<String> optionsOf(CommandLine command) {
    List<String> options = new ArrayList<>();
    command.getCommandSpec().options().forEach(option -> options.add(option.longestName()));
    command.getSubcommands().values().forEach(each -> options.addAll(optionsOf(each)));
    return options;
  }

  private static List<String> anchorsOf(Path page) {
    return HEADING
        .matcher(read(page))
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(heading -> heading.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(Stream.of(README), docs)
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
