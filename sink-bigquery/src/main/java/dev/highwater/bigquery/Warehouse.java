package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.BigQueryException;
import com.google.cloud.bigquery.Clustering;
import com.google.cloud.bigquery.Dataset;
import com.google.cloud.bigquery.DatasetId;
import com.google.cloud.bigquery.DatasetInfo;
import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobException;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatus;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.QueryParameterValue;
import com.google.cloud.bigquery.Schema;
import com.google.cloud.bigquery.StandardSQLTypeName;
import com.google.cloud.bigquery.StandardTableDefinition;
import com.google.cloud.bigquery.Table;
import com.google.cloud.bigquery.TableDefinition;
import com.google.cloud.bigquery.TableId;
import com.google.cloud.bigquery.TableInfo;
import com.google.cloud.bigquery.ViewDefinition;
import com.google.common.base.Suppliers;
import dev.highwater.spi.Pages;
import dev.highwater.spi.SinkException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dataset's tables and jobs. Every failure is a {@link SinkException}. */
final class Warehouse {
  /** When a row reached a table, by BigQuery's clock, so that no consumer's clock is trusted. */
  static final Field ARRIVED =
      Field.newBuilder("_hw_arrived", StandardSQLTypeName.TIMESTAMP)
          .setDefaultValueExpression("CURRENT_TIMESTAMP()")
          .build();

  private static final String FORMAT_LABEL = "highwater_format";
  private static final String FORMAT = "1";
  private static final int ALREADY_EXISTS = 409;
  private static final long LONGEST_PAUSE_MILLIS = 5000;
  private static final long PAGE_ROWS = 10_000;
  private static final long PAGE_CHARACTERS = 2 << 20;

  private interface Call<T> {
    T run() throws InterruptedException;
  }

  private final BigQuery client;
  private final DatasetId dataset;
  private final String location;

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
    this.location = found.getLocation();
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

  static String literal(Instant time) {
    return "TIMESTAMP '" + time + "'";
  }

  static Instant time(FieldValue micros) {
    return Instant.EPOCH.plus(micros.getLongValue(), ChronoUnit.MICROS);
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
      query("ALTER " + kind + name + " SET OPTIONS (expiration_timestamp = NULL)", Map.of());
    }
    if (definition instanceof StandardTableDefinition stored
        && stored.getTimePartitioning() != null
        && stored.getTimePartitioning().getExpirationMs() != null) {
      query("ALTER TABLE " + name + " SET OPTIONS (partition_expiration_days = NULL)", Map.of());
    }
  }

  List<FieldValueList> query(String sql, Map<String, QueryParameterValue> parameters) {
    QueryJobConfiguration query = configured(sql, parameters).build();
    return call("run a query", () -> client.query(query, jobId(null)).streamAll().toList());
  }

  /** Runs a query when its first rows are asked for, and fetches its result a page at a time. */
  Pages<FieldValueList> pages(String sql, Map<String, QueryParameterValue> parameters) {
    QueryJobConfiguration query = configured(sql, parameters).setMaxResults(PAGE_ROWS).build();
    Supplier<Iterator<FieldValueList>> result =
        Suppliers.memoize(
            () ->
                call(
                    "run a query", () -> client.query(query, jobId(null)).iterateAll().iterator()));
    return most ->
        call(
            "read a query's result",
            () -> {
              List<FieldValueList> rows = new ArrayList<>();
              for (long size = 0;
                  rows.size() < most && size < PAGE_CHARACTERS && result.get().hasNext(); ) {
                FieldValueList row = result.get().next();
                rows.add(row);
                size +=
                    row.stream().mapToLong(cell -> String.valueOf(cell.getValue()).length()).sum();
              }
              return rows;
            });
  }

  private static QueryJobConfiguration.Builder configured(
      String sql, Map<String, QueryParameterValue> parameters) {
    QueryJobConfiguration.Builder query =
        QueryJobConfiguration.newBuilder(sql).setUseQueryCache(false);
    parameters.forEach(query::addNamedParameter);
    return query;
  }

  static QueryParameterValue texts(Collection<String> texts) {
    return QueryParameterValue.array(texts.toArray(String[]::new), String.class);
  }

  /** Starts a job, unless one of this id was ever started. */
  void start(String id, String sql, Map<String, String> labels) {
    JobInfo job =
        JobInfo.of(jobId(id), QueryJobConfiguration.newBuilder(sql).setLabels(labels).build());
    unlessPresent("start the job " + id, () -> client.create(job));
  }

  /** Waits until the job has ended, well or not. Returns null if there is no such job. */
  @Nullable Job await(String id) {
    for (long pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MILLIS)) {
      Job job = call("follow the job " + id, () -> client.getJob(jobId(id)));
      if (job == null || JobStatus.State.DONE.equals(job.getStatus().getState())) {
        return job;
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        throw Failures.interrupted(e);
      }
    }
  }

  /** Runs a statement once for each {@code occasion}, however many processes ask. */
  void runOnce(String occasion, String sql) {
    String id = "highwater_tidy_" + Names.digest(occasion + sql);
    start(id, sql, Map.of());
    requireSuccess(present(await(id), id));
  }

  static void requireSuccess(Job job) {
    BigQueryError error = job.getStatus().getError();
    if (error != null) {
      throw Failures.of(
          "finish the job " + job.getJobId().getJob(), new BigQueryException(List.of(error)));
    }
  }

  static <T> T present(@Nullable T thing, String name) {
    if (thing == null) {
      throw Failures.passing("BigQuery does not find " + name + ", which was just there.", null);
    }
    return thing;
  }

  private JobId jobId(@Nullable String id) {
    return JobId.newBuilder()
        .setProject(dataset.getProject())
        .setLocation(location)
        .setJob(id)
        .build();
  }

  private static <T> @Nullable T unlessPresent(String action, Supplier<T> create) {
    try {
      return create.get();
    } catch (BigQueryException e) {
      if (e.getCode() == ALREADY_EXISTS) {
        return null;
      }
      throw Failures.of(action, e);
    }
  }

  private static <T> T call(String action, Call<T> call) {
    try {
      return call.run();
    } catch (BigQueryException e) {
      throw Failures.of(action, e);
    } catch (JobException e) {
      throw Failures.of(action, new BigQueryException(e.getErrors()));
    } catch (InterruptedException e) {
      throw Failures.interrupted(e);
    }
  }
}
