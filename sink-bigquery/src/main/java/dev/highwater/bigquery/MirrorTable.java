package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableDefinition;
import com.google.cloud.bigquery.TableInfo;
import com.google.cloud.bigquery.TimePartitioning;
import com.google.cloud.bigquery.ViewDefinition;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.SinkException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source table's log, merged rows and views. It keeps nothing of them in memory, and any number
 * of processes may set them up at once.
 */
final class MirrorTable {
  private static final String OWNER = "highwater_owner";
  private static final String TABLES = "highwater_tables";
  private static final String TEXT = "highwater_text";

  /** What is there now. The id changes if the log or the merged rows were made anew. */
  record Found(String id, Instant logCreated, Fold fold, Merged merged) {
    Found with(Merged further) {
      return new Found(id, logCreated, fold, further);
    }
  }

  final TableName source;
  final String view;
  final String log;
  final String rows;
  private final String history;
  private final Warehouse warehouse;
  private final Options options;
  private final String consumer;
  private final String owner;

  MirrorTable(Warehouse warehouse, Options options, String consumer, TableName source) {
    this.warehouse = warehouse;
    this.options = options;
    this.consumer = consumer;
    this.source = source;
    this.owner = Names.digest(consumer + "\n" + source);
    this.view = options.viewOf(source);
    this.log = "highwater_log_" + view;
    this.rows = "highwater_rows_" + view;
    this.history = view + "_history";
  }

  /** Creates or extends all that rows of this shape need. */
  Found setUp(TableSchema schema) {
    Table shown = own(view);
    if (options.history) {
      own(history);
    }
    Table merged = own(rows);
    Table logged = own(log);
    List<Field> data = new Layout().plus(merged).plus(logged).plus(schema, options).fields();
    // The merged table goes first, so that it has a column for whatever is in the log.
    merged = withColumns(merged, rows, Warehouse.clustered(joined(LogRows.STATE, data), "_hw_key"));
    List<Field> own = joined(LogRows.MARKS.fields(), List.of(Warehouse.ARRIVED));
    logged =
        withColumns(
            logged,
            log,
            Warehouse.clustered(
                    joined(own, new Layout().plus(merged).fields()), Warehouse.ARRIVED.getName())
                .setTimePartitioning(
                    TimePartitioning.newBuilder(TimePartitioning.Type.DAY)
                        .setField(Warehouse.ARRIVED.getName())
                        .build()));
    Found found = found(logged, merged, shown);
    return publish(found, shown);
  }

  /** Refuses, as {@link #setUp} does, a name that is another's. It changes nothing. */
  void requireNames() {
    List.of(view, rows, log).forEach(this::own);
    if (options.history) {
      own(history);
    }
  }

  /** Returns null if the log or the merged rows have been dropped. */
  @Nullable Found find() {
    Table logged = own(log);
    Table merged = own(rows);
    return logged == null || merged == null ? null : found(logged, merged, own(view));
  }

  /** Returns the SQL for the columns that the log has by now. */
  Fold currentFold() {
    return fold(Calls.present(warehouse.find(log), log));
  }

  boolean hasHistory() {
    return options.history || isOwn(warehouse.find(history));
  }

  /** Makes the views read the log from where it is not merged. */
  void publish(Found found) {
    publish(found, own(view));
  }

  private Found publish(Found found, @Nullable Table shown) {
    Map<String, String> labels = new HashMap<>(found.merged().labels());
    labels.put(TABLES, found.id());
    boolean changed = define(shown, view, found.fold().view(found.merged().from()), labels);
    if (options.history) {
      changed |= define(own(history), history, found.fold().history(), Map.of());
    }
    // A process that added a column meanwhile may have had its view replaced by this older one.
    Fold now = changed ? currentFold() : found.fold();
    return now.layout().fields().size() == found.fold().layout().fields().size()
        ? found
        : publish(new Found(found.id(), found.logCreated(), now, found.merged()), own(view));
  }

  /** Returns whether anything had to be written. */
  private boolean define(
      @Nullable Table existing, String name, String sql, Map<String, String> state) {
    Map<String, String> labels = new HashMap<>(state);
    labels.put(TEXT, Names.digest(sql));
    TableInfo wanted = described(name, ViewDefinition.of(sql), labels);
    Table table = existing != null ? existing : requireOwn(warehouse.create(wanted));
    warehouse.keepForGood(table);
    boolean current = table.getLabels().entrySet().containsAll(labels.entrySet());
    if (!current) {
      warehouse.patch(wanted);
    }
    return existing == null || !current;
  }

  private Table withColumns(
      @Nullable Table existing, String name, StandardTableDefinition.Builder builder) {
    StandardTableDefinition wanted = builder.build();
    Table table =
        existing != null
            ? existing
            : requireOwn(warehouse.create(described(name, wanted, Map.of())));
    warehouse.keepForGood(table);
    List<Field> held = Warehouse.fieldsOf(table);
    Set<String> names = held.stream().map(field -> Names.folded(field.getName())).collect(toSet());
    List<Field> missing =
        requireNonNull(wanted.getSchema()).getFields().stream()
            .filter(field -> !names.contains(Names.folded(field.getName())))
            .toList();
    if (missing.isEmpty()) {
      return table;
    }
    try {
      return warehouse.patch(
          TableInfo.of(
              warehouse.id(name), StandardTableDefinition.of(Schema.of(joined(held, missing)))));
    } catch (SinkException e) {
      // BigQuery refuses a schema that lacks a column which another process has just added.
      Table now = warehouse.find(name);
      if (now == null || Warehouse.fieldsOf(now).size() == held.size()) {
        throw e;
      }
      return withColumns(now, name, builder);
    }
  }

  private Found found(Table logged, Table merged, @Nullable Table shown) {
    String id = logged.getCreationTime() + "-" + merged.getCreationTime();
    boolean current = shown != null && id.equals(shown.getLabels().get(TABLES));
    return new Found(
        id,
        Instant.ofEpochMilli(logged.getCreationTime()),
        fold(logged),
        shown != null && current ? Merged.of(shown.getLabels()) : Merged.NOTHING);
  }

  private Fold fold(Table logged) {
    return new Fold(warehouse.quoted(log), warehouse.quoted(rows), new Layout().plus(logged));
  }

  private TableInfo described(String name, TableDefinition definition, Map<String, String> state) {
    Map<String, String> labels = new HashMap<>(state);
    labels.put(OWNER, owner);
    return TableInfo.newBuilder(warehouse.id(name), definition)
        .setDescription("Kept by the Highwater pipeline " + consumer + " for " + source + ".")
        .setLabels(labels)
        .build();
  }

  private @Nullable Table own(String name) {
    Table table = warehouse.find(name);
    return table == null ? null : requireOwn(table);
  }

  private boolean isOwn(@Nullable Table table) {
    return table != null && owner.equals(table.getLabels().get(OWNER));
  }

  private Table requireOwn(Table table) {
    if (!isOwn(table)) {
      throw SinkException.blocking(
          source
              + " needs the name "
              + table.getTableId().getTable()
              + " in BigQuery, which is taken. "
              + (table.getLabels().containsKey(OWNER)
                  ? table.getDescription()
                  : "Highwater did not make it.")
              + " Choose another name with tables.\""
              + source
              + "\".target.");
    }
    return table;
  }

  private static List<Field> joined(List<Field> first, List<Field> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
