package dev.highwater.runtime.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the target's tables equal to the source's. */
final class MirrorStage implements Stage {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorStage.class);

  private final Resources resources;
  private final Plan plan;
  private final Decoding decoding;
  private final Parking parking;
  private final Health health;
  private final @Nullable RepeatFilter repeats;

  /** The ids of the target's tables, as this process has noted them in the ledger. */
  private final Map<TableName, String> tableIds = new ConcurrentHashMap<>();

  MirrorStage(Resources resources, Decoding decoding, Parking parking, Health health) {
    this.resources = resources;
    this.plan = resources.plan();
    this.decoding = decoding;
    this.parking = parking;
    this.health = health;
    Dedupe.Session marks = resources.marks();
    this.repeats = marks == null ? null : new RepeatFilter(new OptionalStore(plan, marks));
  }

  @Override
  public String name() {
    return MIRROR;
  }

  @Override
  public boolean needsCopy(TableName table) {
    return plan.needsCopy(MIRROR, table);
  }

  @Override
  public boolean uses(TableName table) {
    return plan.uses(MIRROR, table);
  }

  @Override
  public Optional<KnownTable> known(TableName table) {
    return resources.target().describe(table);
  }

  @Override
  public Map<Change<Row>, Position> versions(
      SinkTransaction transaction, List<Change<Row>> changes) {
    return transaction.versions(changes.stream().filter(change -> uses(change.table())).toList());
  }

  /** A restored target may not have the notes that this process wrote. */
  @Override
  public void restart(String queue) {
    tableIds.replaceAll((table, id) -> "");
  }

  @Override
  public void prepare(List<Message> messages) {
    // A shape that comes back is prepared again, so that the sink knows which was the last.
    Map<TableName, TableSchema> latest = new HashMap<>();
    Map<TableName, SinkException> stops = new LinkedHashMap<>();
    for (Message message : messages) {
      for (TableSchema schema : message.schemas()) {
        if (!schema.equals(latest.put(schema.name(), schema))
            && plan.mirrors(schema.name())
            && !stops.containsKey(schema.name())) {
          stopOf(schema, message).ifPresent(stop -> stops.put(schema.name(), stop));
        }
      }
    }
    if (!stops.isEmpty()) {
      throw new SinkException(
          SinkException.Kind.BLOCKING,
          stops.values().stream().map(SinkException::getMessage).distinct().collect(joining("\n")),
          stops.values().iterator().next().getCause());
    }
  }

  /** Prepares a table, and returns what stops it, so that one report can name all tables. */
  private Optional<SinkException> stopOf(TableSchema schema, Message message) {
    try {
      prepare(schema, message.delivery().label(), message.isOfPeersSnapshot());
      return Optional.empty();
    } catch (SinkException e) {
      if (e.kind() == SinkException.Kind.PASSING) {
        throw e;
      }
      return Optional.of(e);
    }
  }

  private void prepare(TableSchema schema) {
    prepare(schema, Delivery.Label.NONE, false);
  }

  /** A table that is set up anew has lost nothing if a {@code snapshot} is bringing its rows. */
  private void prepare(TableSchema schema, Delivery.Label label, boolean snapshot) {
    String id = resources.target().prepare(schema);
    if (id.equals(tableIds.get(schema.name()))) {
      return;
    }
    List<PeerNotes.News> losses = new ArrayList<>();
    resources.write(
        ledger -> {
          ledger.lockNotes();
          boolean renewed = new Completeness(MIRROR, ledger).writesTo(schema.name(), id);
          if (renewed && schema.isFromOtherProducer() && !snapshot) {
            PeerNotes notes = PeerNotes.read(ledger, label.topic());
            notes.renewed(schema.name(), label.storedAt());
            losses.addAll(notes.save(ledger, true));
          }
        });
    losses.forEach(loss -> health.lost(loss.text(), loss.hole()));
    tableIds.put(schema.name(), id);
  }

  @Override
  public void apply(Pass pass) {
    List<Message> mirrored =
        pass.messages.stream().filter(message -> changeIn(message) != null).toList();
    List<Message> fresh = repeats == null ? mirrored : repeats.withoutRepeats(pass, mirrored);
    Outcome outcome =
        pass.transaction.write(
            fresh.stream().map(message -> requireNonNull(message.change())).toList());
    IdentityHashMap<Change<Row>, String> causes = causes(outcome);
    int outdated = 0;
    for (Message message : pass.messages) {
      Change<Row> change = changeIn(message);
      String cause = change == null || causes.isEmpty() ? null : causes.get(change);
      if (message.fault() != null) {
        pass.parkUnreadable(message, message.fault());
      } else if (change != null && cause != null) {
        pass.toPark.add(
            new ParkedChange(
                change.id(),
                pass.queue,
                message.kept(),
                change.table(),
                change.position(),
                null,
                cause));
      } else if (change != null && isStale(pass, message)) {
        outdated++;
      }
      pass.progress.advance(message);
    }
    int stale = Math.max(0, outdated - (mirrored.size() - fresh.size()));
    pass.afterCommit.add(
        () -> {
          health.counts().applied(fresh.size() - causes.size() - stale);
          health.counts().stale(stale);
          health.counts().mirrored(mirrored.size(), outcome.written());
          health.counts().deduplicated(mirrored.size() - fresh.size());
          if (repeats != null) {
            repeats.remember(
                pass.queue,
                causes.isEmpty()
                    ? fresh
                    : fresh.stream()
                        .filter(message -> !causes.containsKey(message.change()))
                        .toList());
          }
        });
  }

  private static boolean isStale(Pass pass, Message message) {
    if (message.peer() instanceof Peer.Placed placed) {
      return placed.stale();
    }
    return message.change() instanceof Change.Backfilled
        ? !pass.progress.isNew(message)
        : !pass.progress.isNewChange(message);
  }

  private @Nullable Change<Row> changeIn(Message message) {
    Change<Row> change = message.change();
    return change != null && plan.mirrors(change.table()) ? change : null;
  }

  private static IdentityHashMap<Change<Row>, String> causes(Outcome outcome) {
    IdentityHashMap<Change<Row>, String> causes = new IdentityHashMap<>();
    outcome.refusals().forEach(refusal -> causes.put(refusal.change(), refusal.cause()));
    return causes;
  }

  @Override
  public int retry(List<ParkedChange> page) {
    Map<ParkedChange, List<Change<Row>>> readable = readable(page);
    if (readable.isEmpty()) {
      return 0;
    }
    List<Change<Row>> changes = readable.values().stream().flatMap(List::stream).toList();
    changes.stream().map(change -> change.origin().schema()).distinct().forEach(this::prepare);
    try (SinkTransaction transaction = resources.target().begin()) {
      Outcome outcome = transaction.write(changes);
      IdentityHashMap<Change<Row>, String> causes = causes(outcome);
      int released =
          Parking.settle(
              transaction.ledger(),
              readable.keySet(),
              parked ->
                  requireNonNull(readable.get(parked)).stream()
                      .map(causes::get)
                      .filter(Objects::nonNull)
                      .findFirst()
                      .orElse(null));
      transaction.commit();
      health.counts().mirrored(0, outcome.written());
      return released;
    }
  }

  private Map<ParkedChange, List<Change<Row>>> readable(List<ParkedChange> page) {
    return decoding.changesOf(page.stream().filter(parked -> parked.line() == null).toList(), this);
  }

  @Override
  public void sweep(Completeness.Sweep sweep, Predicate<SinkTransaction> claim) {
    List<Origin> spared = new ArrayList<>();
    parking.forEachPage(
        page ->
            readable(page).values().stream()
                .flatMap(List::stream)
                .filter(
                    change ->
                        change instanceof Change.Backfilled && change.table().equals(sweep.table()))
                .forEach(change -> spared.add(change.origin())));
    spared.stream().map(Origin::schema).distinct().forEach(this::prepare);
    try (SinkTransaction transaction = resources.target().begin()) {
      if (claim.test(transaction)) {
        long removed = transaction.sweep(sweep.table(), sweep.snapshot(), spared);
        transaction.commit();
        if (!sweep.snapshot().equals(Position.START)) {
          LOG.info(
              "The copy of {} has arrived{}.",
              sweep.table(),
              removed == 0 ? "" : ", and " + removed + " rows that the source lacks are removed");
        }
      }
    } catch (SinkException e) {
      throw e.kind() == SinkException.Kind.PASSING
          ? e
          : new SinkException(
              e.kind(),
              "Rows that "
                  + sweep.table()
                  + " has lost in the source cannot be removed. "
                  + e.getMessage(),
              e);
    }
  }
}
