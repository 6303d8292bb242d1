package dev.highwater.bigquery;

import static dev.highwater.bigquery.Calls.call;
import static dev.highwater.bigquery.Calls.present;
import static dev.highwater.bigquery.Calls.unlessPresent;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.Clustering;
import com.google.cloud.bigquery.Dataset;
import com.google.cloud.bigquery.DatasetId;
import com.google.cloud.bigquery.DatasetInfo;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableDefinition;
import com.google.cloud.bigquery.TableId;
import com.google.cloud.bigquery.TableInfo;
import com.google.cloud.bigquery.ViewDefinition;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dataset and its tables. Every failure is a {@link SinkException}. */
final class Warehouse {
  /** When a row reached a table, by BigQuery's clock, so that no consumer's clock is trusted. */
  static final Field ARRIVED =
      Field.newBuilder("_hw_arrived", StandardSQLTypeName.TIMESTAMP)
          .setDefaultValueExpression("CURRENT_TIMESTAMP()")
          .build();

  private static final String FORMAT_LABEL = "highwater_format";
  private static final String FORMAT = "1";

  private final BigQuery client;
  private final DatasetId dataset;
  private final Jobs jobs;

  /** Creates the dataset if it is missing. */
  Warehouse(BigQuery client, DatasetId dataset, @Nullable String wanted) {
    this(
        client,
        dataset,
        lookUp(client, dataset).orElseGet(() -> created(client, dataset, wanted)),
        wanted);
  }

  private Warehouse(BigQuery client, DatasetId dataset, Dataset found, @Nullable String wanted) {
    this.client = client;
    this.dataset = dataset;
    String location = found.getLocation();
    this.jobs = new Jobs(client, dataset.getProject(), location);
    if (wanted != null && !wanted.equalsIgnoreCase(location)) {
      throw SinkException.blocking(
          "The dataset "
              + dataset.getDataset()
              + " is in "
              + location
              + ", not in "
              + wanted
              + ". Correct the location, or name another dataset.");
    }
  }

  /** Returns nothing if the dataset is missing. */
  static Optional<Warehouse> existing(BigQuery client, DatasetId dataset, @Nullable String wanted) {
    return lookUp(client, dataset).map(found -> new Warehouse(client, dataset, found, wanted));
  }

  private static Optional<Dataset> lookUp(BigQuery client, DatasetId dataset) {
    return call(opening(dataset), () -> Optional.ofNullable(client.getDataset(dataset)));
  }

  private static Dataset created(BigQuery client, DatasetId dataset, @Nullable String location) {
    unlessPresent(
        opening(dataset),
        () -> client.create(DatasetInfo.newBuilder(dataset).setLocation(location).build()));
    return present(lookUp(client, dataset).orElse(null), dataset.getDataset());
  }

  private static String opening(DatasetId dataset) {
    return "open the dataset " + dataset.getDataset();
  }

  Jobs jobs() {
    return jobs;
  }

  /** Returns those of the permissions that the account does not have on a table. */
  List<String> lacking(String table, List<String> permissions) {
    List<String> held =
        call("test permissions", () -> client.testIamPermissions(id(table), permissions));
    return permissions.stream().filter(permission -> !held.contains(permission)).toList();
  }

  TableId id(String table) {
    return TableId.of(dataset.getProject(), dataset.getDataset(), table);
  }

  String quoted(String table) {
    return "`" + dataset.getProject() + "." + dataset.getDataset() + "." + table + "`";
  }

  static List<Field> fieldsOf(Table table) {
    return requireNonNull(table.<TableDefinition>getDefinition().getSchema()).getFields();
  }

  static StandardTableDefinition.Builder clustered(List<Field> fields, String by) {
    return StandardTableDefinition.newBuilder()
        .setSchema(Schema.of(fields))
        .setClustering(Clustering.newBuilder().setFields(List.of(by)).build());
  }

  @Nullable Table find(String name) {
    return call("read " + name, () -> client.getTable(id(name)));
  }

  Set<String> tableNames() {
    return call(
        "list the dataset's tables",
        () ->
            client
                .listTables(dataset, BigQuery.TableListOption.pageSize(1000))
                .streamAll()
                .map(table -> table.getTableId().getTable())
                .collect(toSet()));
  }

  /** Returns the table of that name, which another process may have made first. */
  Table create(TableInfo table) {
    String name = table.getTableId().getTable();
    Table created = unlessPresent("create " + name, () -> client.create(table));
    return created != null ? created : present(find(name), name);
  }

  /** Returns a table that all consumers of the dataset share, and creates it if it is missing. */
  Table bookkeeping(String name, WireFormat format, String clusteredBy) {
    List<Field> fields = Stream.concat(format.fields().stream(), Stream.of(ARRIVED)).toList();
    return bookkeeping(name, clustered(fields, clusteredBy).build());
  }

  Table bookkeeping(String name, TableDefinition definition) {
    Table table = find(name);
    if (table == null) {
      table =
          create(
              TableInfo.newBuilder(id(name), definition)
                  .setLabels(Map.of(FORMAT_LABEL, FORMAT))
                  .build());
    }
    requireFormat(table);
    keepForGood(table);
    return table;
  }

  void requireFormat(Table table) {
    if (!FORMAT.equals(table.getLabels().get(FORMAT_LABEL))) {
      throw SinkException.blocking(
          quoted(table.getTableId().getTable())
              + " was not made by this version of Highwater. Use the version that made it, or another dataset.");
    }
  }

  /** Changes only what {@code change} sets. */
  Table patch(TableInfo change) {
    return call("change " + change.getTableId().getTable(), () -> client.update(change));
  }

  /** Takes off any expiry, such as a dataset gives to new tables. It would lose rows silently. */
  void keepForGood(Table table) {
    TableDefinition definition = table.getDefinition();
    String name = quoted(table.getTableId().getTable());
    if (table.getExpirationTime() != null) {
      String kind = definition instanceof ViewDefinition ? "VIEW " : "TABLE ";
      jobs.query("ALTER " + kind + name + " SET OPTIONS (expiration_timestamp = NULL)", Map.of());
    }
    if (definition instanceof StandardTableDefinition stored
        && stored.getTimePartitioning() != null
        && stored.getTimePartitioning().getExpirationMs() != null) {
      jobs.query(
          "ALTER TABLE " + name + " SET OPTIONS (partition_expiration_days = NULL)", Map.of());
    }
  }
}
