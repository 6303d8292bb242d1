package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import picocli.CommandLine;

/** What a command printed and returned, when run in this JVM. */
record Answer(int status, String output) {
  static Answer to(String... arguments) {
    return from(Main.commandLine(new StopSignal()), arguments);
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
