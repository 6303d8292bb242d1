package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the tables that a trigger's code writes, by its words. It cannot see a name that the code
 * puts together as it runs.
 */
final class TriggerCode {
  private static final String NAME = "(\"[^\"]++\"|`[^`]++`|[\\w$]++)";
  private static final Pattern COMMENT =
      Pattern.compile("(?s)('[^']*+')|/\\*.*?(?:\\*/|\\z)|--[^\\n]*+");
  private static final Pattern WRITE =
      Pattern.compile(
          "(?iU)\\b(?:insert|replace|update|delete|merge|truncate)\\b"
              + "(?:\\s++(?:low_priority|ignore|into|from|table|only)\\b)*+\\s*+(?:"
              + NAME
              + "\\s*+\\.\\s*+)?"
              + NAME);
  private static final Pattern CALL =
      Pattern.compile("(?iU)\\b(\\w++)[\"`]?\\s*+\\(|\\bcall\\s++(?:\\S+\\.)?`?(\\w++)");

  private TriggerCode() {}

  /**
   * Returns those of the tables that the code writes, itself or through routines.
   *
   * @param routines gives the code of the routines that have these names, in lower case
   */
  static List<TableName> writes(
      String code, Collection<TableName> tables, Function<Set<String>, List<String>> routines) {
    List<TableName> written = new ArrayList<>();
    Set<String> followed = new HashSet<>();
    for (List<String> next = List.of(code); !next.isEmpty(); ) {
      String words =
          next.stream()
              .map(each -> COMMENT.matcher(each).replaceAll("$1 "))
              .collect(Collectors.joining(";"));
      WRITE
          .matcher(words)
          .results()
          .forEach(
              write ->
                  tables.stream()
                      .filter(table -> isSame(write.group(2), table.name()))
                      .filter(
                          table -> write.group(1) == null || isSame(write.group(1), table.schema()))
                      .forEach(written::add));
      Set<String> called =
          CALL.matcher(words)
              .results()
              .map(call -> call.group(call.group(1) == null ? 2 : 1).toLowerCase(Locale.ROOT))
              .collect(Collectors.toCollection(HashSet::new));
      called.removeAll(followed);
      followed.addAll(called);
      next = called.isEmpty() ? List.of() : routines.apply(called);
    }
    return written.stream().distinct().toList();
  }

  private static boolean isSame(String written, String name) {
    return written.replaceAll("^[\"`]|[\"`]$", "").equalsIgnoreCase(name);
  }
}
