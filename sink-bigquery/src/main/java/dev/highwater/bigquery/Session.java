package dev.highwater.bigquery;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer's use of a dataset. */
final class Session implements SinkSession {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final Duration FLUSH = Duration.ofSeconds(5);

  private final Clients clients;
  private final Appenders appenders;
  private final Warehouse warehouse;
  private final LedgerTable ledger;
  private final ParkedMessages messages;
  private final Mirror mirror;
  private final Refusals refusals;
  private final Background background = new Background();
  private final Map<String, Lock> locks = new ConcurrentHashMap<>();

  private Session(Clients clients, Options options, String consumer, LongConsumer billed) {
    this.clients = clients;
    this.appenders = new Appenders(clients.appends());
    this.warehouse = new Warehouse(clients.jobs(), options.dataset, options.location);
    this.ledger = new LedgerTable(warehouse, appenders, consumer, options.refreshEvery);
    this.messages = new ParkedMessages(warehouse, appenders, consumer);
    this.mirror = new Mirror(warehouse, appenders, ledger, options, consumer, billed);
    this.refusals = new Refusals(warehouse.jobs(), options.refreshEvery.multipliedBy(10));
  }

  /** Tells {@code billed} the bytes billed for each MERGE. */
  static Session open(Options options, String consumer, LongConsumer billed) {
    Clients clients = Clients.of(options);
    Session session;
    try {
      session = new Session(clients, options, consumer, billed);
    } catch (RuntimeException e) {
      clients.close();
      throw e;
    }
    Background background = session.background;
    background.every(
        Collections.min(List.of(FLUSH, options.refreshEvery)),
        "Saving checkpoints",
        session.ledger::flush);
    background.every(Mirror.RECHECK, "Starting merges", session::startMerges);
    // The first turn comes early, or a process that never lives an hour would never compact.
    background.every(
        Duration.ofMinutes(10),
        "Starting a compaction",
        () -> background.start("Compacting the ledger", () -> session.compact(Instant.now())));
    return session;
  }

  private void startMerges() {
    for (Mirror.Target target : mirror.targets()) {
      if (target.merger.isDue(Instant.now())) {
        background.start(
            "Merging the log of " + target.table.source, () -> target.merger.run(Instant.now()));
      }
    }
  }

  /** Runs once in each hour, whichever process comes first. */
  void compact(Instant now) {
    String hour = now.truncatedTo(ChronoUnit.HOURS).toString();
    ledger.compact(hour);
    messages.compact(hour);
    messages.keepOnly(ledger.all(LedgerTable.Kind.PARKED).keySet());
  }

  Mirror mirror() {
    return mirror;
  }

  @Override
  public String targetId() {
    return ledger.targetId();
  }

  @Override
  public String prepare(TableSchema schema) {
    return mirror.prepare(schema);
  }

  @Override
  public Set<TableName> droppedTables() {
    return mirror.droppedTables(Instant.now());
  }

  @Override
  public Optional<KnownTable> describe(TableName source) {
    return mirror.describe(source);
  }

  @Override
  public Optional<MirroredTable> mirrored(TableSchema source) {
    return mirror.mirrored(source);
  }

  @Override
  public SinkTransaction begin() {
    ledger.refreshIfDue();
    return new Transaction(
        warehouse.jobs(),
        mirror,
        refusals,
        new PendingLedger(
            ledger, messages, name -> locks.computeIfAbsent(name, unused -> new ReentrantLock())));
  }

  @Override
  public void close() {
    background.close();
    try (clients;
        appenders;
        messages) {
      ledger.flush();
    } catch (SinkException e) {
      LOG.warn(
          "The last checkpoints are not saved, so some messages will be read again. {}",
          e.getMessage());
    }
  }
}
