package dev.highwater.cli;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Sections;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Parameters;

/** The FILE argument that most commands share. */
final class ConfigurationFile {
  @Parameters(index = "0", paramLabel = "FILE", description = "The YAML configuration file.")
  Path path = Path.of("");

  /** For what no key can name, such as the clients of a BigQuery on loopback. */
  UnaryOperator<Configuration> amendment = UnaryOperator.identity();

  Configuration read(Need... needs) {
    return amendment.apply(Configuration.read(path, System.getenv(), Set.of(needs)));
  }

  /** Says how to compare with the source, which alone can show that a discard is made up for. */
  String howToVerify(String options) {
    // A pipe cannot be read a second time.
    boolean lacksSource = Files.isRegularFile(path) && !Sections.has(path, Need.SOURCE);
    return (lacksSource ? "add a source section to the file, and " : "")
        + "run: highwater verify "
        + path
        + options;
  }
}
