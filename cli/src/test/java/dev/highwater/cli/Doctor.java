package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Sections;
import dev.highwater.spi.SinkSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs {@code highwater doctor} on one file in this JVM, and reads its output as a person would.
 */
record Doctor(Path dir, String yaml) {
  private static final Pattern CHECK = Pattern.compile("  (ok|skipped|warning|problem) +([^:]+).*");
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^ {13}(?:.*[Rr]un: )?((?:[A-Z]{3,} |mqadmin ).*)$");

  /** One run. Each check is under a name such as {@code Source wal_level}, with all its lines. */
  record Visit(int status, String output, Map<String, String> checks) {
    String of(String check) {
      assertThat(checks).as(output).containsKey(check);
      return checks.get(check);
    }

    String level(String check) {
      return of(check).strip().split(" ", 2)[0];
    }

    List<String> commands(String check) {
      return COMMAND.matcher(of(check)).results().map(found -> found.group(1)).toList();
    }

    /** Asserts the check's level, its words, and the exit status that goes with a problem. */
    Visit shows(String level, String check, String... words) {
      assertThat(level(check)).as(output).isEqualTo(level);
      for (String word : words) {
        assertThat(of(check)).contains(word);
      }
      assertThat(status).as(output).isEqualTo(output.contains("\n  problem ") ? 1 : 0);
      return this;
    }

    /** Asserts that the legs with these titles have neither a problem nor a warning. */
    Visit isCleanIn(String... legs) {
      for (String leg : legs) {
        assertThat(checks.keySet().stream().filter(check -> check.startsWith(leg)).map(this::level))
            .as(output)
            .contains("ok")
            .isSubsetOf("ok", "skipped");
      }
      return this;
    }
  }

  Visit visit() {
    Answer answer = Answer.to("doctor", file());
    Map<String, String> checks = new LinkedHashMap<>();
    String leg = "";
    String current = "";
    for (String line : answer.output().lines().toList()) {
      Matcher check = CHECK.matcher(line);
      if (!line.startsWith(" ")) {
        leg = line.split(" ", 2)[0];
        continue;
      }
      current = check.matches() ? leg + " " + check.group(2) : current;
      checks.merge(current, line + "\n", String::concat);
    }
    System.out.println(answer.output());
    return new Visit(answer.status(), answer.output(), checks);
  }

  /** Finds what is broken, runs the printed commands, and sees the finding go. */
  Visit cures(String level, String check, Consumer<String> server, String... words) {
    List<String> commands = visit().shows(level, check, words).commands(check);
    assertThat(commands).isNotEmpty().allSatisfy(server);
    return visit().shows("ok", check);
  }

  Configuration configuration() {
    Path file = Path.of(file());
    return Configuration.read(file, Map.of(), Sections.in(file));
  }

  /** Does what a sink does at its start and at each table's first change. */
  void prepareTarget() {
    Configuration configuration = configuration();
    try (SinkSession session =
        Wiring.sink(configuration.target().orElseThrow()).open(configuration.name())) {
      Wiring.capture(configuration).schemas().forEach(session::prepare);
    }
  }

  private String file() {
    try {
      return Files.writeString(dir.resolve("doctor.yaml"), yaml).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
