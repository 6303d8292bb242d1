package dev.highwater.bigquery;

import static java.util.Objects.requireNonNullElse;

import com.google.cloud.bigquery.FieldValueList;
import com.google.cloud.bigquery.Job;
import com.google.cloud.bigquery.JobStatistics;
import com.google.cloud.bigquery.QueryJobConfiguration;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges one table's log. The jobs are numbered, BigQuery runs an id only once, and a number is
 * used only when the job before it has ended. So however many processes merge, crash or lose
 * replies, two MERGEs never overlap, which is how duplicate keys would arise.
 */
final class Merger {
  private static final Logger LOG = LoggerFactory.getLogger(Merger.class);
  private static final Duration LOG_KEPT = Duration.ofDays(7);

  private final Warehouse warehouse;
  private final MirrorTable table;
  private final Duration interval;
  private final LongConsumer billed;

  /** An earlier process may have left rows in the log, so it starts set. */
  private final AtomicBoolean unmerged = new AtomicBoolean(true);

  private volatile Instant due = Instant.MIN;
  private Instant prunedTo = Instant.MIN;

  Merger(Warehouse warehouse, MirrorTable table, Duration interval, LongConsumer billed) {
    this.warehouse = warehouse;
    this.table = table;
    this.interval = interval;
    this.billed = billed;
  }

  void noteAppend() {
    unmerged.set(true);
  }

  boolean isDue(Instant now) {
    return unmerged.get() && !now.isBefore(due);
  }

  /** Merges, unless some process has done so within the interval before {@code now}. */
  synchronized void run(Instant now) {
    unmerged.set(false);
    boolean settled = false;
    try {
      MirrorTable.Found found = table.find();
      settled = found == null || run(found, now);
    } finally {
      if (!settled) {
        unmerged.set(true);
      }
    }
  }

  /** Returns whether the view is left with no log to read. */
  private boolean run(MirrorTable.Found found, Instant now) {
    Merged merged = found.merged();
    Job job = warehouse.jobs().await(jobId(found, merged));
    while (job != null) {
      merged = after(job, merged);
      job = warehouse.jobs().await(jobId(found, merged));
    }
    boolean settled = false;
    due = merged.from().plus(Appender.SETTLING).plus(interval);
    if (!now.isBefore(due)) {
      due = now.plus(interval);
      FieldValueList probe =
          warehouse.jobs().query(found.fold().probe(merged.from()), Map.of()).get(0);
      long total = probe.get("total").getLongValue();
      Instant to = Jobs.time(probe.get("now"));
      Merged next =
          new Merged(
              merged.round(), to.minus(Appender.SETTLING), probe.get("recent").getLongValue());
      merged =
          total > merged.beyond() ? merge(found, merged, next, probe) : total > 0 ? next : merged;
      settled = total == 0 || merged.beyond() == 0;
    }
    table.publish(found.with(merged));
    prune(found.logCreated(), merged.from());
    return settled;
  }

  private Merged merge(MirrorTable.Found found, Merged before, Merged next, FieldValueList probe) {
    // Read after the probe, the log has the columns of every row that had arrived by then.
    String sql =
        table
            .currentFold()
            .merge(
                before.from(),
                Jobs.time(probe.get("now")),
                probe.get("cut").getBytesValue(),
                probe.get("low").getBytesValue());
    String id = jobId(found, before);
    Map<String, String> labels =
        new Merged(before.round() + 1, next.from(), next.beyond()).labels();
    warehouse.jobs().start(id, sql, labels);
    Job job = Calls.present(warehouse.jobs().await(id), id);
    Jobs.requireSuccess(job);
    if (labels.equals(labelsOf(job))) {
      long bytes =
          requireNonNullElse(
              job.<JobStatistics.QueryStatistics>getStatistics().getTotalBytesBilled(), 0L);
      billed.accept(bytes);
      LOG.info("The log of {} is merged, for {} bytes billed.", table.source, bytes);
    } else {
      // Another process's job took the number, and it may have seen less of the log.
      noteAppend();
    }
    return after(job, before);
  }

  private static Merged after(Job job, Merged before) {
    return job.getStatus().getError() == null ? Merged.of(labelsOf(job)) : before.afterFailure();
  }

  private static Map<String, String> labelsOf(Job job) {
    return job.<QueryJobConfiguration>getConfiguration().getLabels();
  }

  private String jobId(MirrorTable.Found found, Merged merged) {
    return "highwater_merge_"
        + Names.digest(warehouse.quoted(table.rows) + found.id())
        + "_"
        + merged.round();
  }

  /** The log has no expiry. Only whole days that are merged are ever removed. */
  private void prune(Instant created, Instant merged) {
    Instant day = merged.minus(LOG_KEPT).truncatedTo(ChronoUnit.DAYS);
    if (day.isAfter(prunedTo) && day.isAfter(created) && !table.hasHistory()) {
      warehouse
          .jobs()
          .runOnce(
              merged.toString(),
              "DELETE FROM "
                  + warehouse.quoted(table.log)
                  + " WHERE _hw_arrived < "
                  + Jobs.literal(day));
      prunedTo = day;
    }
  }
}
