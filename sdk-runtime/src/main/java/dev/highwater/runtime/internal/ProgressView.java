package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sequence;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads a pipeline's progress from its ledger and the agent's heartbeats, whichever processes run
 * it.
 */
class ProgressView implements RemoteControl {
  private static final int MOST_NAMED = 4;
  private static final String BLOCKED = "The consumer is blocked. ";

  private final Plan plan;
  private final Supplier<Resources> resources;

  /** The supplier fails with a passing {@link SinkException} while nothing is open. */
  ProgressView(Plan plan, Supplier<Resources> resources) {
    this.plan = plan;
    this.resources = resources;
  }

  /** Visits each stage's reading, for each of the tables that the stage uses. */
  private interface Visitor<T> {
    T visit(HighWaterMark reading, TableName table, boolean needsCopy);
  }

  private <T> List<T> visit(Beat beat, List<TableName> tables, Visitor<T> visitor) {
    return resources
        .get()
        .read(
            ledger -> {
              List<T> results = new ArrayList<>();
              if (!plan.mirrored().isEmpty()) {
                HighWaterMark reading = new HighWaterMark(ledger, Stage.MIRROR, beat);
                tables.stream()
                    .filter(plan::mirrors)
                    .forEach(table -> results.add(visitor.visit(reading, table, true)));
              }
              if (!plan.handlers().isEmpty()) {
                HighWaterMark reading = new HighWaterMark(ledger, Stage.HANDLERS, beat);
                for (TableName table : tables) {
                  List<HandlerSpec> handlers =
                      plan.handlers().stream().filter(handler -> handler.covers(table)).toList();
                  if (!handlers.isEmpty()) {
                    results.add(
                        visitor.visit(
                            reading, table, handlers.stream().anyMatch(HandlerSpec::needsCopies)));
                  }
                }
              }
              return results;
            });
  }

  @Override
  public Optional<Position> highWaterMark(TableName table) {
    List<Optional<Position>> marks =
        resources
            .get()
            .latestBeat()
            .filter(beat -> beat.event().tables().contains(table))
            .map(beat -> visit(beat, List.of(table), HighWaterMark::of))
            .orElse(List.of());
    return marks.stream().allMatch(Optional::isPresent)
        ? marks.stream().flatMap(Optional::stream).min(Comparator.naturalOrder())
        : Optional.empty();
  }

  @Override
  public List<String> holdUps() {
    if (readsOtherProducers()) {
      return Stream.of(
              blockages().stream().map(cause -> BLOCKED + cause).toList(),
              new PeerProgress(resources.get()).holdUps(resources.get().feed().extents()),
              losses())
          .flatMap(List::stream)
          .toList();
    }
    Optional<Beat> beat = resources.get().latestBeat();
    if (beat.isEmpty()) {
      return List.of("The topic holds no heartbeat of an agent.");
    }
    Event.Heartbeat event = beat.get().event();
    List<String> reasons = new ArrayList<>();
    if (event.sentAt().isBefore(plan.clock().instant().minusSeconds(5))) {
      reasons.add("The agent's last heartbeat is from " + event.sentAt() + ".");
    }
    blockages().forEach(cause -> reasons.add(BLOCKED + cause));
    reasons.addAll(holdUps(beat.get(), event.position()));
    fold(reasons, HighWaterMark.INCOMPLETE, " are incomplete or still being copied.");
    fold(reasons, HighWaterMark.PARKED, " are held back by parked changes.");
    return reasons;
  }

  /** Makes one sentence of those that say the same of several tables. */
  private static void fold(List<String> reasons, String ofOne, String ofMany) {
    List<String> tables =
        reasons.stream()
            .filter(reason -> reason.endsWith(ofOne))
            .map(reason -> reason.substring(0, reason.length() - ofOne.length()))
            .toList();
    if (tables.size() > 1) {
      int named = Math.min(tables.size() - 1, MOST_NAMED);
      int others = tables.size() - named;
      reasons.removeIf(reason -> reason.endsWith(ofOne));
      reasons.add(
          String.join(", ", tables.subList(0, named))
              + " and "
              + (others == 1 ? tables.get(named) : others + " more tables")
              + ofMany);
    }
  }

  private List<String> holdUps(Beat beat, Position wanted) {
    List<String> reasons =
        new ArrayList<>(CapturedTables.faults(plan, beat.event().tables(), true));
    // A backfill that is due has not reached the ledger yet.
    for (Event.Copy copy : beat.event().backfilling()) {
      if (isNeeded(copy)) {
        reasons.add(
            copy.obstacle().isEmpty()
                ? copy.table() + HighWaterMark.INCOMPLETE
                : copy.table() + " is not captured. " + copy.obstacle());
      }
    }
    visit(
            beat,
            beat.event().tables(),
            (reading, table, needsCopy) -> reading.holdUp(table, needsCopy, wanted))
        .forEach(reason -> reason.ifPresent(reasons::add));
    return reasons.stream().distinct().toList();
  }

  @Override
  public boolean awaitPosition(Position position, Duration timeout) throws InterruptedException {
    return watch(timeout).until(beat -> holdUps(beat, position).isEmpty()).isPresent();
  }

  @Override
  public boolean awaitCaughtUp(Duration timeout) throws InterruptedException {
    return await(
        timeout,
        (beat, end) -> holdUps(beat, end).isEmpty(),
        (peers, ends) -> peers.holdUps(ends).isEmpty());
  }

  @Override
  public boolean awaitAppliedOrParked(TableName table, Duration timeout)
      throws InterruptedException {
    return await(
        timeout,
        (beat, end) ->
            beat.event().tables().contains(table)
                && beat.event().backfilling().stream()
                    .noneMatch(copy -> copy.table().equals(table) && isNeeded(copy))
                && !visit(
                        beat,
                        List.of(table),
                        (reading, unused, needsCopy) -> reading.hasRead(table, needsCopy, end))
                    .contains(false),
        PeerProgress::hasRead);
  }

  /**
   * Waits until a test holds of the source's end as it is now, or behind other producers of the
   * queues' ends.
   */
  private boolean await(
      Duration timeout,
      BiPredicate<Beat, Position> arrived,
      BiPredicate<PeerProgress, Map<String, Feed.Extent>> read)
      throws InterruptedException {
    BeatWatch watch = watch(timeout);
    if (watch.poll(this::isWrittenByOthers).orElse(false)) {
      Optional<Map<String, Feed.Extent>> ends =
          watch.poll(() -> Optional.of(resources.get().feed().extents()));
      return ends.isPresent()
          && watch
              .poll(() -> ends.filter(then -> read.test(new PeerProgress(resources.get()), then)))
              .isPresent();
    }
    // A heartbeat's source end was read after the one before it was stored, so the second new one
    // covers this call.
    Optional<Beat> beat = watch.until(any -> true);
    for (int i = 0; i < 2 && beat.isPresent(); i++) {
      Sequence seen = beat.get().link().sequence();
      Instant sent = beat.get().event().sentAt();
      beat =
          watch.until(
              next ->
                  next.event().sentAt().isAfter(sent) || next.link().sequence().run() > seen.run());
    }
    Position end = beat.map(last -> last.event().sourceEnd()).orElse(null);
    return end != null && watch.until(next -> arrived.test(next, end)).isPresent();
  }

  /** Returns nothing while nobody has written. */
  private Optional<Boolean> isWrittenByOthers() {
    return readsOtherProducers()
        ? Optional.of(true)
        : resources.get().latestBeat().map(beat -> false);
  }

  @Override
  public boolean readsOtherProducers() {
    return new PeerProgress(resources.get()).applies();
  }

  @Override
  public List<String> losses() {
    return resources.get().read(PeerNotes::losses);
  }

  @Override
  public void mended(Instant before) {
    resources.get().write(ledger -> PeerNotes.repaired(ledger, before));
  }

  private BeatWatch watch(Duration timeout) {
    return new BeatWatch(() -> resources.get().latestBeat(), timeout);
  }

  @Override
  public List<Backlog> backlog() {
    return Backlogs.measure(resources.get());
  }

  @Override
  public OptionalInt processes() {
    return resources.get().feed().subscribers();
  }

  @Override
  public List<TableName> incomplete(List<TableName> captured) {
    return resources
        .get()
        .read(
            ledger -> {
              Completeness mirror = new Completeness(Stage.MIRROR, ledger);
              Completeness handlers = new Completeness(Stage.HANDLERS, ledger);
              return captured.stream()
                  .filter(
                      table ->
                          (plan.mirrors(table) && !mirror.isWhole(table))
                              || (handlersNeedCopy(table) && !handlers.isWhole(table)))
                  .toList();
            });
  }

  private boolean isNeeded(Event.Copy copy) {
    return (plan.mirrors(copy.table()) || handlersNeedCopy(copy.table()))
        && resources.get().isAudience(copy.audience());
  }

  private boolean handlersNeedCopy(TableName table) {
    return plan.handlers().stream()
        .anyMatch(handler -> handler.needsCopies() && handler.covers(table));
  }

  @Override
  public List<String> blockages() {
    return Blockage.causes(resources.get());
  }

  @Override
  public ParkedChanges parked() {
    return new ParkedView(resources.get());
  }

  @Override
  public void replay(Instant since) {
    ReplayOrders.give(resources.get(), since, "");
  }

  @Override
  public void replay(Instant since, String handler) {
    List<String> names =
        plan.handlers().isEmpty()
            ? resources.get().read(ReplayOrders::handlerNames)
            : plan.handlers().stream().map(HandlerSpec::name).toList();
    if (!names.contains(handler)) {
      throw new IllegalArgumentException(
          "The pipeline "
              + plan.name()
              + " has no handler named "
              + handler
              + ". It has "
              + (names.isEmpty() ? "none" : names)
              + ".");
    }
    ReplayOrders.give(resources.get(), since, handler);
  }

  @Override
  public void close() {
    resources.get().close();
  }
}
