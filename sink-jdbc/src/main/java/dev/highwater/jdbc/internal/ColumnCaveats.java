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

/** Tells the log of columns that will not be quite the source's, once for each. */
final class ColumnCaveats {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnCaveats.class);

  private final Ddl ddl;
  private final Map<TableName, Set<String>> sent = new HashMap<>();
  private final Set<List<Object>> told = new HashSet<>();

  ColumnCaveats(Ddl ddl) {
    this.ddl = ddl;
  }

  /** Takes the target's type for each source column. */
  synchronized void ofTable(
      TableSchema schema, TableName target, TableShape shape, Map<String, String> types) {
    for (String column : shape.overriding(schema)) {
      if (told.add(List.of("generated", target, column))) {
        LOG.warn(
            "The target generates {}.{}, so the source's values for it are not mirrored.",
            target,
            column);
      }
    }
    for (TableSchema.Field field : schema.fields()) {
      String type = field.type().nativeName();
      if (schema.dialect().equals(ddl.dialect())
          && "text".equals(types.get(field.name()))
          && !type.equals("text")
          && told.add(List.of("lacking", type))) {
        LOG.info(
            "The target lacks the type {}, so {}.{} is kept as text.", type, target, field.name());
      }
    }
  }

  /**
   * Tells what a backfill would see to behind the agent.
   *
   * @param mirrored the columns in the bookkeeping, which may have none for a table of the user's
   */
  synchronized void ofOtherProducer(
      TableSchema schema, TableName target, Alteration alteration, Set<String> mirrored) {
    Set<String> known = sent.computeIfAbsent(schema.name(), unused -> new TreeSet<>());
    List<String> names = schema.fields().stream().map(TableSchema.Field::name).toList();
    boolean seenBefore = !known.isEmpty();
    known.addAll(mirrored);
    List<String> added =
        seenBefore
            ? names.stream().filter(name -> !known.contains(name)).toList()
            : alteration.added();
    known.addAll(names);
    if (!added.isEmpty()) {
      LOG.warn(
          "The older rows of {} hold NULL or the target's default in {}. If the source gave them other values, by a default or a rename, and no snapshot brings those, run highwater verify --repair.",
          target,
          String.join(", ", added));
    }
    alteration
        .standIns()
        .forEach(
            (column, type) -> {
              if (alteration.changesSorts() && !type.equals(ddl.text(List.of(type), false))) {
                LOG.warn(
                    "{}.{} is now text, which holds its old values and its new ones. Once they are alike, change it to {} yourself.",
                    target,
                    column,
                    type);
              }
            });
    ofUnsent(schema, known);
  }

  private void ofUnsent(TableSchema schema, Set<String> columns) {
    List<String> news =
        columns.stream()
            .filter(
                name ->
                    schema.indexOf(name) < 0 && told.add(List.of("unsent", schema.name(), name)))
            .toList();
    if (!news.isEmpty()) {
      LOG.warn(
          "Changes of {} lack {}, where the target keeps its old values. If the source has dropped such a column, set it to NULL in the target, or a new one of that name would show them. If not, have the producer send whole rows.",
          schema.name(),
          String.join(", ", news));
    }
  }
}
