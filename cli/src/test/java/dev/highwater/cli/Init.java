package dev.highwater.cli;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Need;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What one call of {@code highwater init} in this JVM gave. */
record Init(int status, String out, String err) {
  static Init with(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.commandLine(new StopSignal())
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(Stream.concat(Stream.of("init"), Stream.of(arguments)).toArray(String[]::new));
    return new Init(status, out.toString(), err.toString());
  }

  Configuration read(Path dir, Map<String, String> environment, Need... needs) throws IOException {
    return Configuration.read(
        Files.writeString(dir.resolve("init.yaml"), out), environment, Set.of(needs));
  }

  /** Returns the patterns that the file lists, as the agent gets them. */
  List<String> tables(Path dir, Map<String, String> environment) throws IOException {
    return read(dir, environment, Need.SOURCE).source().orElseThrow().tables().stream()
        .map(Object::toString)
        .toList();
  }

  /** Returns the output with each wrapped comment on one line. */
  String unwrapped() {
    return out.replaceAll("\n *# +(?!- )", " ");
  }
}
