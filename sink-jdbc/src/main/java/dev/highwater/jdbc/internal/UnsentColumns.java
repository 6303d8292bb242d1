package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns once of each column that another producer has stopped sending. No backfill would replace
 * its old values if it came back.
 */
final class UnsentColumns {
  private static final Logger LOG = LoggerFactory.getLogger(UnsentColumns.class);

  private final Map<TableName, Set<String>> sent = new HashMap<>();
  private final Map<TableName, Set<String>> told = new HashMap<>();

  /** Takes the columns that the bookkeeping misses. It lists none for a table of the user's. */
  synchronized void look(TableSchema schema, List<String> lacked) {
    Set<String> columns = sent.computeIfAbsent(schema.name(), unused -> new TreeSet<>());
    columns.addAll(lacked);
    schema.fields().forEach(field -> columns.add(field.name()));
    Set<String> known = told.computeIfAbsent(schema.name(), unused -> new HashSet<>());
    List<String> news =
        columns.stream().filter(name -> schema.indexOf(name) < 0 && !known.contains(name)).toList();
    if (known.addAll(news)) {
      LOG.warn(
          "Changes of {} lack {}, where the target keeps its old values. If the source has dropped such a column, set it to NULL in the target, or a new one of that name would show them. If not, have the producer send whole rows.",
          schema.name(),
          String.join(", ", news));
    }
  }
}
