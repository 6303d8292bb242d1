package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the tables that a trigger's code writes, by its words. It cannot see a name that the code
 * puts together as it runs.
 */
final class TriggerCode {
  private static final String NAME = "(\"[^\"]++\"|`[^`]++`|[\\w$]++)";
  private static final String TABLE = "\\s*+(?:" + NAME + "\\s*+\\.\\s*+)?" + NAME;
  private static final Pattern STRING_OR_COMMENT =
      Pattern.compile("(?s)('[^']*+')|/\\*.*?(?:\\*/|\\z)|--[^\\n]*+|\\$\\w*+\\$");
  private static final Pattern RUNS_STRINGS = Pattern.compile("(?i)\\bexecute\\b");

  /** A column follows the UPDATE of MySQL's upsert. */
  private static final Pattern WRITE =
      Pattern.compile(
          "(?iU)\\b(?:insert|replace|update|delete|merge|truncate)\\b"
              + "(?:\\s++(?:low_priority|ignore|into|from|table|only)\\b)*+"
              + TABLE
              + "(?!\\s*+=)");

  /** The head of MySQL's statement on several tables, any of which it may write. */
  private static final Pattern SEVERAL =
      Pattern.compile(
          "(?i)\\bupdate\\b[^;]{1,1000}?\\bset\\b|\\bdelete\\s++(?!from\\b)[^;]{1,1000}?(?:\\bwhere\\b|;|\\z)");

  private static final Pattern JOINED = Pattern.compile("(?iU)(?:\\b(?:join|from)\\b|,)" + TABLE);
  private static final Pattern CALL =
      Pattern.compile("(?iU)\\b(\\w++)[\"`]?\\s*+\\(|\\bcall\\s++(?:\\S+\\.)?`?(\\w++)");

  /** As PostgreSQL prints a function's own setting. */
  private static final Pattern SEARCH_PATH = Pattern.compile("(?m)^ SET search_path TO (.*+)$");

  private final Map<String, List<TableName>> tablesByName;
  private final Map<String, List<String>> routines;

  /** Takes the tables that matter, and the code of all routines by their names in lower case. */
  TriggerCode(Collection<TableName> tables, Map<String, List<String>> routines) {
    this.tablesByName =
        tables.stream().collect(Collectors.groupingBy(table -> plain(table.name())));
    this.routines = routines;
  }

  /** Returns the tables that the code writes, itself or through routines. */
  List<TableName> writtenBy(String trigger) {
    Set<TableName> written = new LinkedHashSet<>();
    Set<String> followed = new HashSet<>();
    Deque<String> waiting = new ArrayDeque<>(List.of(trigger));
    for (String code; (code = waiting.poll()) != null; ) {
      String words =
          STRING_OR_COMMENT
              .matcher(code)
              .replaceAll(RUNS_STRINGS.matcher(code).find() ? "$1 " : " ");
      Matcher path = SEARCH_PATH.matcher(code);
      String schemas = path.find() ? path.group(1) : "";
      Stream.concat(
              WRITE.matcher(words).results(),
              SEVERAL
                  .matcher(words)
                  .results()
                  .flatMap(head -> JOINED.matcher(head.group()).results()))
          .forEach(name -> written.addAll(named(name, schemas)));
      CALL.matcher(words)
          .results()
          .map(call -> plain(call.group(call.group(1) == null ? 2 : 1)))
          .filter(followed::add)
          .forEach(name -> waiting.addAll(routines.getOrDefault(name, List.of())));
    }
    return List.copyOf(written);
  }

  /** With no {@code searchPath}, a bare name may be that of a table in any schema. */
  private List<TableName> named(MatchResult name, String searchPath) {
    String schema = name.group(1);
    return tablesByName.getOrDefault(plain(name.group(2)), List.of()).stream()
        .filter(
            table ->
                schema == null
                    ? searchPath.isEmpty() || searchPath.contains("'" + table.schema() + "'")
                    : plain(schema).equals(plain(table.schema())))
        .toList();
  }

  private static String plain(String name) {
    return name.replace("\"", "").replace("`", "").toLowerCase(Locale.ROOT);
  }
}
