package dev.highwater.jdbc.internal;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Orders a batch as runs of one shape each, so that every row's changes are written in their own
 * order. A change that came too late would lose the columns that only its shape has.
 */
final class ShapeRuns {
  private record RowName(TableName table, Key key) {}

  private ShapeRuns() {}

  static Collection<List<Change<Row>>> of(Map<TableSchema, List<Change<Row>>> byShape) {
    if (byShape.keySet().stream().map(TableSchema::name).distinct().count() == byShape.size()) {
      return byShape.values();
    }
    List<List<Change<Row>>> runs = new ArrayList<>();
    Map<TableSchema, Integer> lastOfShape = new HashMap<>();
    Map<RowName, Integer> lastOfRow = new HashMap<>();
    for (Change<Row> change :
        byShape.values().stream()
            .flatMap(List::stream)
            .sorted(Comparator.comparing(Change::position))
            .toList()) {
      RowName row = new RowName(change.table(), change.key());
      int run = lastOfShape.getOrDefault(change.origin().schema(), -1);
      if (run < lastOfRow.getOrDefault(row, 0)) {
        run = runs.size();
        runs.add(new ArrayList<>());
        lastOfShape.put(change.origin().schema(), run);
      }
      runs.get(run).add(change);
      lastOfRow.put(row, run);
    }
    return runs;
  }
}
