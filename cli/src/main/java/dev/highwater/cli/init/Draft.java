package dev.highwater.cli.init;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.SourceTable;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.text.Words;
import dev.highwater.rocketmq.BrokerNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;

/** A configuration file in the making. Its text holds no secret. */
public final class Draft {
  private static final int WIDTH = 96;
  private static final String NO_KEY =
      "These have no key. Add a primary key. Or list each under tables, with"
          + " {key: [COLUMN]}, or {append-only: true} if its rows are only ever inserted.";

  final Endpoint source;
  final TableList tables = new TableList();

  /** The source's other keys, and comments on them. */
  final List<String> sourceLines = new ArrayList<>();

  /** The variables that are no secrets of a section, each with a value that would be accepted. */
  final Map<String, String> placeholders = new LinkedHashMap<>();

  /** What was not carried over from a connector, as a setting's name and the reason. */
  final List<String> omissions = new ArrayList<>();

  private String name;
  private @Nullable Endpoint target;
  private @Nullable String nameServer;

  Draft(String name, Endpoint source) {
    this.name = name;
    this.source = source;
  }

  /** Starts a file for the source at this URL, named after its database. */
  public static Draft of(TypedUrl source, Map<String, String> environment) {
    Endpoint endpoint = source.endpoint("source", environment);
    String database = TypedUrl.decoded(endpoint.database());
    return new Draft(database.isBlank() ? "mysql" : database, endpoint);
  }

  /** Translates a connector's JSON or properties file. It connects to nothing. */
  public static Draft ofDebezium(Path connector) {
    return new Translation(Connector.read(connector)).draft();
  }

  public void name(String name) {
    this.name = name;
  }

  public void target(TypedUrl url, Map<String, String> environment) {
    target = url.endpoint("target", environment);
  }

  public void nameServer(String address) {
    nameServer = address;
  }

  /** Returns the configuration that would capture every table of the URL's database. */
  public Configuration withEveryTable() throws IOException {
    String database = source.isMySql() ? TypedUrl.decoded(source.database()) : "";
    TableList every = new TableList();
    every.add(new TablePattern(new TableName(database.isEmpty() ? "*" : database, "*")));
    return read(text(every));
  }

  /** Lists the tables, and those that the agent would refuse as comments. */
  public void list(List<SourceTable> found) {
    List<TableName> refused =
        found.stream()
            .filter(table -> !table.hasKey() || !table.logged())
            .map(SourceTable::name)
            .toList();
    for (SourceTable table : found) {
      TablePattern pattern = new TablePattern(table.name());
      if (!table.logged()) {
        tables.holdBack(
            pattern,
            "These are unlogged, so their changes never reach the log. To capture one, run ALTER TABLE ... SET LOGGED.");
      } else if (!table.hasKey()) {
        tables.holdBack(pattern, NO_KEY);
      } else if (!pattern.isExact() && refused.stream().anyMatch(pattern::matches)) {
        tables.holdBack(
            pattern, "The * in these names would also match a table that cannot be captured.");
      } else {
        tables.add(pattern);
      }
    }
  }

  public boolean capturesNothing() {
    return tables.captured().isEmpty();
  }

  /**
   * Returns the file's text, which the other commands accept unless it {@link #capturesNothing}.
   *
   * @throws ConfigurationException if they would refuse something that the user gave
   */
  public String text() throws IOException {
    String text = text(tables);
    if (!capturesNothing()) {
      read(text);
    }
    return text;
  }

  /** Returns what the user has to know or do before the file is run, a sentence each. */
  public List<String> advice() {
    List<String> advice = new ArrayList<>();
    if (capturesNothing()) {
      advice.add("No table could be listed, so the file will not run until source.tables has one.");
    }
    if (!tables.heldBack().isEmpty()) {
      advice.add(
          Words.count(tables.heldBack().size(), "table")
              + " could not be listed. A comment in source.tables gives the reason and the fix.");
    }
    if (!omissions.isEmpty()) {
      advice.add("Read what was not carried over, at the end of the file, and docs/migrating.md.");
    }
    if (!variables().isEmpty()) {
      advice.add(
          "The file needs these variables: " + String.join(", ", variables().keySet()) + ".");
    }
    return advice;
  }

  private Map<String, String> variables() {
    Map<String, String> all = new LinkedHashMap<>(placeholders);
    all.putAll(source.variables());
    all.putAll(target == null ? Map.of() : target.variables());
    return all;
  }

  private Configuration read(String text) throws IOException {
    Path folder = Files.createTempDirectory("highwater-init");
    Path file = folder.resolve("draft.yaml");
    try {
      return Configuration.read(
          Files.writeString(file, text),
          variables(),
          target == null ? Set.of(Need.SOURCE) : Set.of(Need.SOURCE, Need.TARGET));
    } catch (ConfigurationException e) {
      // The user has never seen that file.
      throw new ConfigurationException(
          requireNonNullElse(e.getMessage(), "")
              .replaceAll(Pattern.quote(file.toString()) + "(:\\d+)?: ", ""));
    } finally {
      Files.deleteIfExists(file);
      Files.delete(folder);
    }
  }

  private String text(TableList list) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "# Check this file with `highwater doctor FILE`, and start it with `highwater run FILE`.");
    lines.add("# docs/configuration.md lists every key.");
    lines.add("name: " + Yaml.scalar(Yaml.literal(name)));
    lines.add("# Each pipeline needs a folder of its own. Keep it across restarts.");
    lines.add("state-dir: " + Yaml.scalar("state/" + BrokerNames.from(name)));
    lines.add("");
    lines.addAll(source.lines());
    lines.addAll(sourceLines);
    lines.addAll(list.sourceLines());
    lines.add("");
    if (nameServer == null) {
      lines.add("# Without this section, `run` embeds a broker. `capture` and `sink` need it.");
      lines.add("# rocketmq:");
      lines.add("#   name-server: 127.0.0.1:9876");
    } else {
      lines.add("rocketmq:");
      lines.add("  name-server: " + Yaml.scalar(Yaml.literal(nameServer)));
    }
    lines.add("");
    if (target == null) {
      lines.add("# `run` and `sink` need this section.");
      new Endpoint("target", "jdbc:postgresql://HOST:5432/DATABASE")
          .lines()
          .forEach(line -> lines.add("# " + line.replace("# ", "")));
    } else {
      lines.addAll(target.lines());
    }
    lines.addAll(list.rulesLines());
    if (!omissions.isEmpty()) {
      lines.add("");
      lines.add("# Not carried over from the connector, or not exactly:");
      for (String omission : omissions) {
        lines.add(WordUtils.wrap(Yaml.comment("- " + omission), WIDTH, "\n#   ", false));
      }
    }
    return String.join("\n", lines) + "\n";
  }

  static List<String> comment(String indent, String text) {
    return WordUtils.wrap(Yaml.comment(text), WIDTH - indent.length(), "\n# ", false)
        .lines()
        .map(line -> indent + line)
        .toList();
  }
}
