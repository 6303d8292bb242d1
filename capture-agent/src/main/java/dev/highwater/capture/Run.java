package dev.highwater.capture;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.capture.spi.LogEntry;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Tables;
import dev.highwater.formats.BackfillRequest;
import dev.highwater.formats.Event;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Publishes a log and backfills from one saved state onward. It keeps one order throughout: the
 * broker stores, then the state is saved, then the source and the consumers are told.
 */
final class Run {
  private static final long HEARTBEAT_MILLIS = 1_000;
  private static final long SLOWEST_HEARTBEAT_MILLIS = 10_000;

  /**
   * Heartbeats slow down rather than take more than this share of the time, as with very many
   * tables.
   */
  private static final int HEARTBEAT_SHARE = 5;

  private static final long CHECKPOINT_MILLIS = 250;
  private static final long RIVAL_MILLIS = 5_000;
  private static final int ANSWERS_SHOWN = 8;

  private final Settings settings;
  private final SourceLog log;
  private final Publisher publisher;
  private final Copies copies;
  private final Backfill backfill;
  private final Backchannel backchannel;
  private final StateStore store;
  private final InstantSource clock;
  private AgentState saved;
  private long passed;
  private long heartbeatAt;
  private long heartbeatMillis = HEARTBEAT_MILLIS;
  private long checkpointAt;
  private long rivalAt;
  private boolean sawChange;

  private Run(
      Settings settings,
      AgentState saved,
      SourceSession source,
      Queues queues,
      StateStore store,
      Executor worker,
      InstantSource clock) {
    this.settings = settings;
    this.saved = saved;
    this.store = store;
    this.clock = clock;
    this.passed = saved.position();
    this.rivalAt = clock.millis();
    this.publisher = new Publisher(settings, queues, saved.run(), saved.queues());
    this.copies = new Copies(settings, saved, clock);
    this.backfill =
        new Backfill(
            saved.epoch(),
            settings.backfillRate(),
            copies,
            source.reader(),
            worker,
            publisher,
            clock);
    this.backchannel = new Backchannel(queues, saved.requests());
    this.log = source.stream(saved.epoch(), saved.position());
  }

  /** Opens the log, and announces the run. */
  static Run start(
      Settings settings,
      Opening.Opened opened,
      SourceSession source,
      Queues queues,
      StateStore store,
      Executor worker,
      InstantSource clock) {
    Run run = new Run(settings, opened.state(), source, queues, store, worker, clock);
    if (!opened.state().announced()) {
      run.publisher.signal(new Event.EpochStart(opened.state().epoch()), null);
    }
    run.follow(opened.tables());
    run.heartbeat();
    return run;
  }

  /** Does a bounded amount of work, and returns whether more is likely to follow at once. */
  boolean step() {
    sawChange = false;
    try {
      log.poll(this::take);
      backfill.advance(passed);
    } catch (Outage | CaptureRefusedException failure) {
      keepProgress(failure);
      throw failure;
    }
    publisher.flush();
    if (hasElapsed(heartbeatMillis, heartbeatAt)) {
      heartbeat();
    } else if (hasElapsed(CHECKPOINT_MILLIS, checkpointAt)) {
      checkpoint();
    }
    return sawChange || backfill.isBusy();
  }

  /** Returns how many changes, backfilled rows included, the broker has stored. */
  long captured() {
    return publisher.stored();
  }

  AgentState saved() {
    return saved;
  }

  void finish() {
    checkpoint();
  }

  private void take(LogEntry entry) {
    if (entry instanceof LogEntry.Changed changed) {
      sawChange = true;
      publisher.publish(changed.change(), null);
    } else if (entry instanceof LogEntry.Passed mark) {
      passed = Math.max(passed, mark.position());
    } else if (entry instanceof LogEntry.Missed missed) {
      copies.startAgain(missed.table(), missed.cause());
    }
  }

  private void follow(Tables tables) {
    copies.follow(tables).forEach(schema -> publisher.signal(new Event.Reshaped(schema), null));
  }

  private void keepProgress(RuntimeException failure) {
    if (!publisher.isInDoubt()) {
      try {
        checkpoint();
      } catch (Outage alsoFailed) {
        failure.addSuppressed(alsoFailed);
      }
    }
  }

  /**
   * Tables are looked at last, so that a heartbeat never vouches for a position past DDL that it
   * has missed.
   */
  private void heartbeat() {
    long started = clock.millis();
    requireNoRival();
    backchannel.requests().forEach(this::answer);
    long end = log.end();
    log.changedTables().ifPresent(this::follow);
    heartbeatMillis =
        Math.min(
            SLOWEST_HEARTBEAT_MILLIS,
            Math.max(HEARTBEAT_MILLIS, HEARTBEAT_SHARE * (clock.millis() - started)));
    // A heartbeat on one queue speaks for all of them. One above the saved state proves that state
    // stale.
    checkpoint();
    List<TableName> tables = saved.tables().stream().map(TableCopy::table).toList();
    List<String> answered = saved.requests().ids();
    publisher.signal(
        new Event.Heartbeat(
            new Position(saved.epoch(), passed, 0),
            new Position(saved.epoch(), end, 0),
            clock.instant(),
            tables,
            copies.pending(),
            tables.stream().filter(table -> !settings.rulesOf(table).backfilled()).toList(),
            answered.subList(Math.max(0, answered.size() - ANSWERS_SHOWN), answered.size())),
        null);
    publisher.flush();
    heartbeatAt = clock.millis();
  }

  private void answer(BackfillRequest request) {
    if (request.above().isAfter(new Position(saved.epoch(), passed, Long.MAX_VALUE))) {
      String cause = "a consumer has had later changes than the agent's state knows of";
      store.save(saved.withEpochDue(cause, request.above().epoch(), 0));
      throw new Outage("This epoch ends, because " + cause + ".");
    }
    request.tables().forEach(table -> copies.request(table, request.audience()));
  }

  private void requireNoRival() {
    if (hasElapsed(RIVAL_MILLIS, rivalAt)) {
      rivalAt = clock.millis();
      if (backchannel.latestHeartbeat().filter(trace -> trace.run() > saved.run()).isPresent()) {
        throw new CaptureRefusedException(
            "Another agent has started to write the topic "
                + saved.topic()
                + ", and consumers would ignore this one's changes.",
            "Give each source a topic of its own. A standby agent for the same source must have the same name and slot.");
      }
    }
  }

  private void checkpoint() {
    AgentState next =
        saved.published(passed, publisher.flush(), copies.all(), backchannel.answered());
    checkpointAt = clock.millis();
    if (!next.equals(saved)) {
      store.save(next);
      saved = next;
      log.confirm(next.position());
    }
  }

  /** Also true when the clock was set back. */
  private boolean hasElapsed(long millis, long since) {
    return Math.abs(clock.millis() - since) >= millis;
  }
}
