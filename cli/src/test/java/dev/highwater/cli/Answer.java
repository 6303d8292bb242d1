package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import picocli.CommandLine;

/** What a command printed and returned, when run in this JVM. */
record Answer(int status, String output) {
  static Answer to(String... arguments) {
    return from(Main.commandLine(new StopSignal()), arguments);
  }

  /** Gives the servers longer than the default, after which a slow one would count as stuck. */
  static Answer toStatus(String file, String... options) {
    return to(
        Stream.concat(Stream.of("status", file, "--timeout=60s"), Stream.of(options))
            .toArray(String[]::new));
  }

  static Answer from(CommandLine commands, String... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output, true);
    int status = commands.setOut(writer).setErr(writer).execute(arguments);
    return new Answer(status, output.toString());
  }

  Answer shows(int wanted, String... texts) {
    assertThat(output).contains(texts).doesNotContain("Exception");
    assertThat(status).as(output).isEqualTo(wanted);
    return this;
  }
}
