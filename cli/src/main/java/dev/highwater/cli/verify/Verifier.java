package dev.highwater.cli.verify;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compares tables one by one. A failure of one table is its finding, and the others go on. */
public final class Verifier implements AutoCloseable {
  /**
   * How to compare.
   *
   * @param rate how many rows a second each side may be asked for
   * @param timeout for each wait for the pipeline
   * @param named how many rows of a table are named
   */
  public record Options(KeyRange range, int rate, Duration timeout, int named, boolean repair) {}

  private final Supplier<SourceRows> sources;
  private final SinkSession target;
  private final PipelineWatch watch;
  private final Options options;
  private final Instant started = Instant.now();
  private SourceRows source;
  private boolean sourceIsBusy;

  /**
   * Connects to the source, and leaves {@code target} open when it is closed.
   *
   * @param absence says why, if it is known that there is no broker to ask
   */
  public Verifier(
      Supplier<SourceRows> sources,
      SinkSession target,
      Supplier<RemoteControl> pipeline,
      Supplier<Optional<String>> absence,
      Options options) {
    this.sources = sources;
    this.target = target;
    this.options = options;
    this.watch = new PipelineWatch(pipeline, absence, options.timeout());
    this.source = sources.get();
  }

  /**
   * Returns the source's selected tables that these patterns match, those that cannot be read too.
   */
  public List<TableName> tables(List<TablePattern> patterns) {
    return Stream.concat(source.tables().stream(), source.unreadable().keySet().stream())
        .filter(table -> TablePattern.anyMatches(patterns, table))
        .toList();
  }

  /**
   * Compares a table, and mends it if that was asked for.
   *
   * @param follower gets the findings while they are still being made
   * @throws ConfigurationException if the range does not fit the table
   */
  public Findings verify(TableName table, Consumer<Findings> follower) {
    Findings findings = new Findings(table, options.named());
    follower.accept(findings);
    try {
      if (sourceIsBusy) {
        source.close();
        source = sources.get();
        sourceIsBusy = false;
      }
      String obstacle = source.unreadable().get(table);
      if (obstacle == null) {
        compare(table, findings);
      } else {
        findings.failed(obstacle);
      }
    } catch (Outage | SinkException | CaptureRefusedException e) {
      sourceIsBusy = true;
      findings.failed(String.valueOf(e.getMessage()));
    }
    return findings;
  }

  private void compare(TableName name, Findings findings) {
    SourceRows.Table rows = source.open(name);
    Optional<MirroredTable> mirror = target.mirrored(rows.schema());
    boolean confirmed = true;
    if (mirror.filter(table -> table.lacking().isEmpty()).isEmpty()) {
      // The table or its new column may be on its way.
      confirmed = watch.await(name) != CatchUp.Reach.UNKNOWN;
      mirror = target.mirrored(rows.schema());
    }
    if (mirror.isEmpty()) {
      sourceIsBusy = true;
      if (!rows.scan(KeyRange.ALL).next(1).isEmpty() || target.holdsRows(name)) {
        findings.misshapen(
            "The target has no mirror of it by the key "
                + rows.schema().key()
                + ". A running pipeline makes one.",
            confirmed);
      }
      return;
    }
    if (!mirror.get().lacking().isEmpty()) {
      findings.misshapen(
          "The target lacks its columns "
              + String.join(", ", mirror.get().lacking())
              + ". To add and fill them, run highwater backfill for it.",
          confirmed);
    }
    compare(new Pair(rows, mirror.get()), rows.estimate(), findings);
    if (findings.rows() == 0) {
      refuseReversedRange(rows);
    }
  }

  /** Only the source knows the order of its keys. An empty range must not pass for an equal one. */
  private void refuseReversedRange(SourceRows.Table rows) {
    String from = options.range().from();
    String to = options.range().to();
    if (from != null && to != null && !rows.scan(new KeyRange(to, from)).next(1).isEmpty()) {
      throw new ConfigurationException(
          "--from " + from + " is above --to " + to + " in the source's order. Swap them.");
    }
  }

  private void compare(Pair pair, long estimate, Findings findings) {
    boolean whole = options.range().equals(KeyRange.ALL);
    findings.expect(whole ? estimate : 0);
    if (pair.schema.isAppendOnly()) {
      if (!whole) {
        throw new ConfigurationException(
            pair.schema.name()
                + " is append-only, so it has no key to take a range of. Leave out --from and --to.");
      }
      new AppendOnlyCheck(pair, watch, options, findings).run();
      return;
    }
    try {
      new KeyedCheck(pair, watch, options, findings).run();
    } catch (IllegalArgumentException e) {
      throw whole
          ? e
          : new ConfigurationException(
              "--from and --to take values of "
                  + pair.schema.key().get(0)
                  + ", the first column of the key of "
                  + pair.schema.name()
                  + ". "
                  + e.getMessage());
    }
  }

  /**
   * Tells the pipeline that all its tables are equal, and returns how many reported losses that
   * ends.
   */
  public int vouchForAll() {
    return watch.endLosses(started);
  }

  /** Returns the discarded changes that a comparison which starts now can make up for. */
  public List<ParkedChanges.Discard> discards() {
    return watch.parkedChanges().discards();
  }

  /** Tells the pipeline that these have been made up for. */
  public void vouchFor(List<ParkedChanges.Discard> discards) {
    watch.parkedChanges().mended(discards);
  }

  /** Says why rows could not be confirmed, if the pipeline was waited for in vain. */
  public Optional<String> holdUp() {
    return watch.holdUp();
  }

  @Override
  public void close() {
    try (watch) {
      source.close();
    }
  }
}
