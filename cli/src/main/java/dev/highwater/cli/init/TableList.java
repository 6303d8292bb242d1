package dev.highwater.cli.init;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What will be {@code source.tables}, with the tables that are commented out, and their settings.
 */
final class TableList {
  private final Set<TablePattern> listed = new LinkedHashSet<>();
  private final Map<TablePattern, String> heldBack = new LinkedHashMap<>();
  private final Map<TableName, Rules> rules = new LinkedHashMap<>();

  /** One entry of the {@code tables} section. */
  static final class Rules {
    final Set<String> key = new LinkedHashSet<>();
    final Set<String> excluded = new LinkedHashSet<>();
    boolean backfilled = true;

    private String written() {
      List<String> parts = new ArrayList<>();
      if (!key.isEmpty()) {
        parts.add("key: " + Yaml.list(key));
      }
      if (!excluded.isEmpty()) {
        parts.add("exclude: " + Yaml.list(excluded));
      }
      if (!backfilled) {
        parts.add("backfill: never");
      }
      return "{" + String.join(", ", parts) + "}";
    }
  }

  void add(TablePattern pattern) {
    listed.add(pattern);
  }

  /** Has the pattern written as a comment, below the reason. The first reason stands. */
  void holdBack(TablePattern pattern, String why) {
    listed.add(pattern);
    heldBack.putIfAbsent(pattern, why);
  }

  /** Returns the patterns, held back or not. */
  List<TablePattern> all() {
    return List.copyOf(listed);
  }

  List<TablePattern> captured() {
    return listed.stream().filter(pattern -> !heldBack.containsKey(pattern)).toList();
  }

  Collection<TablePattern> heldBack() {
    return heldBack.keySet();
  }

  Rules rulesOf(TableName table) {
    return rules.computeIfAbsent(table, unused -> new Rules());
  }

  List<String> sourceLines() {
    List<String> lines = new ArrayList<>(List.of("  tables:"));
    captured().forEach(pattern -> lines.add("    - " + written(pattern.written())));
    Map<String, List<TablePattern>> byReason = new LinkedHashMap<>();
    heldBack.forEach(
        (pattern, why) -> byReason.computeIfAbsent(why, unused -> new ArrayList<>()).add(pattern));
    byReason.forEach(
        (why, patterns) -> {
          lines.addAll(Draft.comment("    ", why));
          patterns.forEach(pattern -> lines.add("    # - " + written(pattern.written())));
        });
    return lines;
  }

  /** The settings of a table that is held back are comments too, since they would be refused. */
  List<String> rulesLines() {
    List<TablePattern> captured = captured();
    List<String> lines = new ArrayList<>();
    rules.forEach(
        (table, own) ->
            lines.add(
                (TablePattern.anyMatches(captured, table) ? "  " : "  # ")
                    // A key is not searched for variables.
                    + Yaml.scalar(table.toString())
                    + ": "
                    + own.written()));
    if (!lines.isEmpty()) {
      lines.add(
          0, lines.stream().allMatch(line -> line.startsWith("  #")) ? "# tables:" : "tables:");
      lines.add(0, "");
    }
    return lines;
  }

  private static String written(TableName table) {
    return Yaml.scalar(Yaml.literal(table.toString()));
  }
}
