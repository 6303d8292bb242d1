package dev.highwater.cli;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.init.Draft;
import dev.highwater.cli.init.TypedUrl;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "init",
    customSynopsis = {
      "highwater init [OPTIONS] SOURCE [TARGET]",
      "       highwater init [OPTIONS] --from-debezium=FILE [TARGET]"
    },
    description = {
      "Write a configuration that lists the source's tables, or translate a Debezium connector's.",
      "A URL is postgres://USER@HOST:PORT/DATABASE, mysql://... or a JDBC URL, and for a target also"
          + " bigquery://PROJECT/DATASET. The source's password is taken from its URL or from"
          + " SOURCE_PASSWORD. No password is written."
    })
final class InitCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();

  // Any number, since picocli would quote a surplus one with its password.
  @Parameters(hidden = true)
  List<String> urls = new ArrayList<>();

  @Option(names = "--source", paramLabel = "URL", description = "The source, by name.")
  @Nullable String source;

  @Option(names = "--target", paramLabel = "URL", description = "The target, by name.")
  @Nullable String target;

  @Option(names = "--source-user", paramLabel = "USER", description = "If its URL has none.")
  @Nullable String sourceUser;

  @Option(names = "--target-user", paramLabel = "USER", description = "If its URL has none.")
  @Nullable String targetUser;

  @Option(
      names = "--from-debezium",
      paramLabel = "FILE",
      description = "A connector's JSON or .properties file, in place of the source.")
  @Nullable Path connector;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The pipeline's. By default the database's or the connector's.")
  @Nullable String name;

  @Option(
      names = "--rocketmq",
      paramLabel = "HOST:PORT",
      description = "The name server. Without one, run embeds a broker.")
  @Nullable String nameServer;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "A new file to write, in place of standard output.")
  @Nullable Path output;

  @Override
  public Integer call() throws IOException {
    Draft draft = draft(System.getenv());
    if (connector == null) {
      draft.list(Wiring.capture(draft.withEveryTable()).tables());
    }
    write(draft.text());
    draft.advice().forEach(spec.commandLine().getErr()::println);
    return draft.capturesNothing() ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private Draft draft(Map<String, String> environment) {
    Deque<String> unnamed = new ArrayDeque<>(urls);
    String from = source != null || connector != null ? source : unnamed.poll();
    String to = target != null ? target : unnamed.poll();
    Draft draft;
    if (unnamed.isEmpty() && connector == null && from != null) {
      draft = Draft.of(new TypedUrl(from, sourceUser), environment);
    } else if (unnamed.isEmpty() && connector != null && from == null && sourceUser == null) {
      draft = Draft.ofDebezium(connector);
    } else {
      throw new ConfigurationException(
          "Give one source, as a URL or with --from-debezium, and at most one target, as in\n"
              + "highwater init postgres://cdc@127.0.0.1:5432/shop postgres://writer@127.0.0.1:5433/replica");
    }
    if (to != null) {
      draft.target(new TypedUrl(to, targetUser), environment);
    }
    if (name != null) {
      draft.name(name);
    }
    if (nameServer != null) {
      draft.nameServer(nameServer);
    }
    return draft;
  }

  private void write(String text) {
    if (output == null) {
      PrintWriter out = spec.commandLine().getOut();
      out.print(text);
      out.flush();
      return;
    }
    try {
      Files.writeString(output, text, CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw new ConfigurationException(output + ": This exists. Name another file, or remove it.");
    } catch (IOException e) {
      throw new ConfigurationException(
          output + ": This cannot be written. Name a file in a folder that you may write to.");
    }
    spec.commandLine().getErr().println("Wrote " + output + ".");
  }
}
