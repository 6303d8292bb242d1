package dev.highwater.soak;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Changes as a handler must get them: each once, in order for its row and around each truncate. */
final class History {
  private final Map<String, List<String>> byRow = new HashMap<>();

  /** Takes lines of {@code table|operation|key|stamp}, in the order in which they were written. */
  History(List<String> changes) {
    Map<String, Integer> truncates = new HashMap<>();
    for (String change : changes) {
      String[] fields = change.split("\\|", -1);
      String table = fields[0];
      String row = table;
      if (fields[1].equals("TRUNCATE")) {
        truncates.merge(table, 1, Integer::sum);
      } else {
        row += " " + fields[2] + " after " + truncates.getOrDefault(table, 0) + " truncate(s)";
      }
      byRow.computeIfAbsent(row, unused -> new ArrayList<>()).add(fields[1] + " " + fields[3]);
    }
  }

  /** Returns a sentence for each row whose changes in {@code handled} are not these. */
  List<String> differencesTo(History handled) {
    TreeSet<String> rows = new TreeSet<>(byRow.keySet());
    rows.addAll(handled.byRow.keySet());
    List<String> differences = new ArrayList<>();
    for (String row : rows) {
      List<String> expected = byRow.getOrDefault(row, List.of());
      List<String> actual = handled.byRow.getOrDefault(row, List.of());
      if (!expected.equals(actual)) {
        int alike = 0;
        while (alike < Math.min(expected.size(), actual.size())
            && expected.get(alike).equals(actual.get(alike))) {
          alike++;
        }
        differences.add(
            "%s: after %s equal change(s), the source has %s and the handler %s."
                .formatted(row, alike, next(expected, alike), next(actual, alike)));
      }
    }
    return differences;
  }

  private static List<String> next(List<String> changes, int from) {
    return changes.subList(from, Math.min(changes.size(), from + 3));
  }
}
