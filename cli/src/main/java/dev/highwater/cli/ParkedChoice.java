package dev.highwater.cli;

import dev.highwater.TableName;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.text.Words;
import dev.highwater.runtime.ParkedChanges;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which parked changes an action is for. With no choice made, that is all. */
final class ParkedChoice implements Predicate<ParkedChanges.Entry> {
  @Mixin final ConfigurationFile file = new ConfigurationFile();

  @Parameters(index = "1..*", paramLabel = "ID", description = "As parked list shows it.")
  Set<String> ids = new LinkedHashSet<>();

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "Those of this source table, as schema.table.")
  List<TableName> tables = new ArrayList<>();

  @Option(names = "--all", description = "Every parked change.")
  boolean all;

  boolean isMade() {
    return kinds() > 0;
  }

  boolean isById() {
    return !ids.isEmpty();
  }

  private long kinds() {
    return Stream.of(all, isById(), !tables.isEmpty()).filter(given -> given).count();
  }

  void requireOneKind() {
    if (kinds() > 1) {
      throw new ConfigurationException(
          "Ids, --table and --all do not combine. Give one of the three.");
    }
  }

  /** So that a slip in one id changes nothing. */
  void requireIdsIn(ParkedChanges parked) {
    if (isById()) {
      Set<String> unknown = new LinkedHashSet<>(ids);
      parked.forEach(entry -> unknown.remove(entry.id()));
      if (!unknown.isEmpty()) {
        throw new ConfigurationException(
            Words.harmless(
                "No parked change has the id "
                    + String.join(", ", unknown)
                    + ". It may have landed since; highwater parked list shows what is left."));
      }
    }
  }

  @Override
  public boolean test(ParkedChanges.Entry entry) {
    return isById()
        ? ids.contains(entry.id())
        : tables.isEmpty() || entry.table().filter(tables::contains).isPresent();
  }

  String nothing() {
    return tables.isEmpty() ? "Nothing is parked." : "Nothing is parked for " + tables + ".";
  }
}
