package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;

import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.DatasetId;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Sink;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Mirrors tables into a BigQuery dataset. Changes are appended to a log, which a MERGE folds into a
 * table now and then. A view under the source table's name joins the two, so it is as fresh as the
 * last append. Immutable: each setter returns a new sink.
 */
public final class BigQuerySink implements Sink {
  private static final Pattern URL =
      Pattern.compile("bigquery://((?:[a-z0-9.-]+:)?[a-z][a-z0-9-]*)/(\\w{1,1024})");

  /** What the MERGE jobs that this process started have used, as BigQuery reports it. */
  public record Usage(long merges, long bytesBilled) {}

  private final Options options;
  private final AtomicReference<Usage> usage;

  private BigQuerySink(Options options, AtomicReference<Usage> usage) {
    this.options = options;
    this.usage = usage;
  }

  /**
   * Takes {@code bigquery://PROJECT/DATASET}. A missing dataset is created. Unless it is given
   * {@link #clients}, the sink signs in with Application Default Credentials when it is opened.
   */
  public static BigQuerySink at(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "The URL is not of the form bigquery://PROJECT/DATASET. Give the project's id, and a dataset name of letters, digits and _.");
    }
    return new BigQuerySink(
        new Options(DatasetId.of(parts.group(1), parts.group(2))),
        new AtomicReference<>(new Usage(0, 0)));
  }

  /** Uses clients of yours, and leaves them open. */
  public BigQuerySink clients(BigQuery jobs, BigQueryWriteClient appends) {
    return with(next -> next.clients = new Clients(jobs, appends, false));
  }

  /** Creates a missing dataset here, such as {@code EU}, and refuses one that is elsewhere. */
  public BigQuerySink location(String location) {
    if (!location.matches("[A-Za-z][A-Za-z0-9-]*")) {
      throw new IllegalArgumentException(
          "This is not a BigQuery location. Use one like EU or us-central1.");
    }
    return with(next -> next.location = location);
  }

  /** Also keeps each table's log for good, and shows it in the view {@code TABLE_history}. */
  public BigQuerySink history() {
    return with(next -> next.history = true);
  }

  /** Merges a table that has changed this often, by default every 15 minutes. */
  public BigQuerySink mergeEvery(Duration interval) {
    // Each merge replaces the view, and BigQuery allows 1,500 updates of a table a day.
    if (interval.compareTo(Duration.ofMinutes(2)) < 0) {
      throw new IllegalArgumentException(
          "Merges must be 2 minutes or more apart. The views are fresh however rare merges are.");
    }
    return with(next -> next.mergeEvery = interval);
  }

  /**
   * Reads what other processes have done this often, by default every 30 seconds. Each reading is a
   * billed query.
   */
  public BigQuerySink refreshEvery(Duration interval) {
    if (interval.toMillis() < 1) {
      throw new IllegalArgumentException("The time between refreshes must be positive.");
    }
    return with(next -> next.refreshEvery = interval);
  }

  /**
   * Names the view of the table {@code source}. The name may have this sink's dataset before it.
   */
  public BigQuerySink table(String source, String target) {
    TableName table = TableName.parse(source);
    String dataset = options.dataset.getDataset();
    String name =
        target.startsWith(dataset + ".") ? target.substring(dataset.length() + 1) : target;
    if (!name.matches("\\w{1,250}")) {
      throw new IllegalArgumentException(
          target
              + " cannot name the view of "
              + source
              + ". Write "
              + dataset
              + ".NAME, with letters, digits and _.");
    }
    return with(next -> next.targets.put(table, name));
  }

  /** Stores a column as STRING, which holds the values that its BigQuery type cannot. */
  public BigQuerySink asText(String table, String column) {
    TableName name = TableName.parse(table);
    return with(next -> next.textColumns.add(Map.entry(name, column)));
  }

  /** Returns the totals of this sink, and of all made from the same call of {@link #at}. */
  public Usage usage() {
    return requireNonNull(usage.get());
  }

  @Override
  public SinkSession open(String consumer) {
    return Session.open(
        options,
        consumer,
        bytes -> usage.updateAndGet(sum -> new Usage(sum.merges() + 1, sum.bytesBilled() + bytes)));
  }

  @Override
  public List<Verdict> diagnose(String consumer, List<TableSchema> tables) {
    return Diagnosis.run(options, consumer, tables);
  }

  @Override
  public boolean hasConnection() {
    return false;
  }

  private BigQuerySink with(Consumer<Options> change) {
    Options next = options.copy();
    change.accept(next);
    return new BigQuerySink(next, usage);
  }

  @Override
  public String toString() {
    return "bigquery://" + options.dataset.getProject() + "/" + options.dataset.getDataset();
  }
}
