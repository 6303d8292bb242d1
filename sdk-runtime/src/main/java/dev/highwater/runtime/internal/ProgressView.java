package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.formats.Event;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.spi.Feed;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads a pipeline's progress from its ledger and the agent's heartbeats, whichever processes run
 * it.
 */
class ProgressView implements RemoteControl {
  private static final Duration LONGEST_USUAL_SILENCE = Duration.ofSeconds(5);

  private final Plan plan;
  private final Supplier<Resources> resources;

  /** Once the agent has written to the feed, other producers' messages there are only parked. */
  private volatile boolean isAgents;

  /** The supplier fails with a passing {@link SinkException} while nothing is open. */
  ProgressView(Plan plan, Supplier<Resources> resources) {
    this.plan = plan;
    this.resources = resources;
  }

  private AgentProgress agent(Beat beat) {
    return new AgentProgress(resources.get(), beat);
  }

  private PeerProgress peers() {
    return new PeerProgress(resources.get());
  }

  @Override
  public Optional<Position> highWaterMark(TableName table) {
    return resources.get().latestBeat().flatMap(beat -> agent(beat).mark(table));
  }

  @Override
  public List<String> holdUps() {
    if (readsOtherProducers()) {
      return Stream.of(blocked(), peers().holdUps(resources.get().feed().extents()), losses())
          .flatMap(List::stream)
          .toList();
    }
    Optional<Beat> beat = resources.get().latestBeat();
    if (beat.isEmpty()) {
      return List.of("The topic holds no heartbeat of an agent.");
    }
    Event.Heartbeat event = beat.get().event();
    List<String> reasons = new ArrayList<>();
    if (event.sentAt().isBefore(plan.clock().instant().minus(LONGEST_USUAL_SILENCE))) {
      reasons.add("The agent's last heartbeat is from " + event.sentAt() + ".");
    }
    reasons.addAll(blocked());
    reasons.addAll(HoldUp.sentences(agent(beat.get()).holdUps(event.position())));
    return reasons;
  }

  private List<String> blocked() {
    return blockages().stream().map(cause -> "The consumer is blocked. " + cause).toList();
  }

  @Override
  public boolean awaitPosition(Position position, Duration timeout) throws InterruptedException {
    return watch(timeout).until(beat -> agent(beat).holdUps(position).isEmpty()).isPresent();
  }

  @Override
  public boolean awaitCaughtUp(Duration timeout) throws InterruptedException {
    return await(
        timeout,
        (agent, end) -> agent.holdUps(end).isEmpty(),
        (peers, ends) -> peers.holdUps(ends).isEmpty());
  }

  @Override
  public boolean awaitAppliedOrParked(TableName table, Duration timeout)
      throws InterruptedException {
    return await(timeout, (agent, end) -> agent.hasRead(table, end), PeerProgress::hasRead);
  }

  /**
   * Waits until a test holds of the source's end as it is now, or behind other producers of the
   * queues' ends.
   */
  private boolean await(
      Duration timeout,
      BiPredicate<AgentProgress, Position> arrived,
      BiPredicate<PeerProgress, Map<String, Feed.Extent>> read)
      throws InterruptedException {
    BeatWatch watch = watch(timeout);
    if (watch.poll(this::isWrittenByOthers).orElse(false)) {
      Optional<Map<String, Feed.Extent>> ends =
          watch.poll(() -> Optional.of(resources.get().feed().extents()));
      if (ends.isEmpty()
          || watch.poll(() -> ends.filter(then -> read.test(peers(), then))).isEmpty()) {
        return false;
      }
      // An agent that has taken over meanwhile brings what the other producer never sent.
      if (watch.poll(() -> Optional.of(writer() != PeerProgress.Writer.AGENT)).orElse(false)) {
        return true;
      }
    }
    Position end = watch.sourceEnd().orElse(null);
    return end != null && watch.until(beat -> arrived.test(agent(beat), end)).isPresent();
  }

  /** Returns nothing while nobody has written. */
  private Optional<Boolean> isWrittenByOthers() {
    return readsOtherProducers()
        ? Optional.of(true)
        : resources.get().latestBeat().map(beat -> false);
  }

  @Override
  public boolean readsOtherProducers() {
    return writer() == PeerProgress.Writer.OTHERS;
  }

  private PeerProgress.Writer writer() {
    PeerProgress.Writer writer = isAgents ? PeerProgress.Writer.AGENT : peers().writer();
    if (writer == PeerProgress.Writer.AGENT) {
      isAgents = true;
    }
    return writer;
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
              Set<TableName> lacking = new HashSet<>();
              for (String stage : plan.stages()) {
                Completeness copies = new Completeness(stage, ledger);
                captured.stream()
                    .filter(table -> plan.needsCopy(stage, table) && !copies.isWhole(table))
                    .forEach(lacking::add);
              }
              return captured.stream().filter(lacking::contains).toList();
            });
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
    HandlerNames.require(plan, resources, handler);
    ReplayOrders.give(resources.get(), since, handler);
  }

  @Override
  public void close() {
    resources.get().close();
  }
}
