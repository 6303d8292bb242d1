package dev.highwater.bigquery;

import static dev.highwater.bigquery.Calls.call;
import static dev.highwater.bigquery.Calls.present;
import static dev.highwater.bigquery.Calls.unlessPresent;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.BigQueryException;
import com.google.cloud.bigquery.FieldValue;
import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobId;
import com.google.cloud.bigquery.JobInfo;
import com.google.cloud.bigquery.JobStatus;
import com.google.cloud.bigquery.QueryJobConfiguration;
import com.google.cloud.bigquery.QueryParameterValue;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs SQL in the dataset's location. Every failure is a {@link SinkException}. */
final class Jobs {
  private static final long LONGEST_PAUSE_MILLIS = 5000;
  private static final long PAGE_ROWS = 10_000;
  private static final long PAGE_CHARACTERS = 2 << 20;

  private final BigQuery client;
  private final String project;
  private final String location;

  Jobs(BigQuery client, String project, String location) {
    this.client = client;
    this.project = project;
    this.location = location;
  }

  static String literal(Instant time) {
    return "TIMESTAMP '" + time + "'";
  }

  static Instant time(FieldValue micros) {
    return Instant.EPOCH.plus(micros.getLongValue(), ChronoUnit.MICROS);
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

  private JobId jobId(@Nullable String id) {
    return JobId.newBuilder().setProject(project).setLocation(location).setJob(id).build();
  }
}
