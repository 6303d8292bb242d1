package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.formats.Event;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Receives a feed's batches and takes each stage through them, the mirror first. It has no thread
 * of its own.
 */
final class Engine implements Feed.Receiver {
  private static final Duration PATIENCE_AT_BARRIER = Duration.ofSeconds(15);
  private static final Duration LOSSES_ROUND = Duration.ofSeconds(2);
  private static final long NAP_MILLIS = 20;
  private static final int NAPS = 10;

  private final Resources resources;
  private final Plan plan;
  private final FailurePolicy policy;
  private final Health health;
  private final Decoding decoding;
  private final List<Stage> stages = new ArrayList<>();
  private final List<StageReader> readers = new ArrayList<>();
  private final List<Upkeep> upkeeps = new ArrayList<>();
  private final Parking parking;
  private final ReplayOrders orders;
  private final HeldParts held;
  private final Blockage blockage;
  private final Map<String, Instant> waitingSince = new ConcurrentHashMap<>();
  private volatile boolean readsPeers;
  private Instant lossesDue = Instant.MIN;

  Engine(Resources resources, FailurePolicy policy, Health health) {
    this.resources = resources;
    this.plan = resources.plan();
    this.policy = policy;
    this.health = health;
    this.decoding = new Decoding(plan);
    this.parking = new Parking(resources, health);
    this.orders = new ReplayOrders(resources);
    this.held = new HeldParts(plan.clock());
    this.blockage = new Blockage(resources, health);
    if (!plan.mirrored().isEmpty()) {
      stages.add(new MirrorStage(resources, decoding, parking, health));
    }
    if (!plan.handlers().isEmpty()) {
      stages.add(new HandlerStage(resources, decoding, health));
    }
    for (Stage stage : stages) {
      Upkeep upkeep = new Upkeep(resources, stage, policy, health);
      upkeeps.add(upkeep);
      readers.add(new StageReader(resources, stage, decoding, upkeep, parking, orders, health));
    }
  }

  /**
   * Notes the handlers that there are now, and forgets that tables were whole whose changes pass by
   * from now on.
   */
  void forgetUnneeded() {
    resources.write(
        ledger -> {
          ledger.lockNotes();
          HandlerNames.note(ledger, plan);
          for (String name : List.of(Stage.MIRROR, Stage.HANDLERS)) {
            new Completeness(name, ledger).keepOnly(table -> plan.needsCopy(name, table));
          }
        });
  }

  /** Does the work that is due between batches. For one thread. */
  void upkeep() {
    if (orders.isRefreshDue()) {
      policy.run("orders", orders::refresh);
    }
    if (parking.isRetryDue()) {
      policy.run("parked", () -> parking.retry(stages));
    }
    upkeeps.forEach(Upkeep::run);
    Instant now = plan.clock().instant();
    if (readsPeers
        && now.isAfter(lossesDue)
        && policy.run("losses", () -> health.lacks(resources.read(PeerNotes::losses)))) {
      lossesDue = now.plus(LOSSES_ROUND);
    }
    if (blockage.isDue()) {
      policy.run("blockage", blockage::note);
    }
  }

  void forEachParkedPage(Consumer<List<ParkedChange>> visitor) {
    parking.forEachPage(visitor);
  }

  /** Tries those of each page that are {@code chosen}, until no more of them land. */
  void retryParked(UnaryOperator<List<ParkedChange>> chosen) {
    // One that lands may clear the way for an older one, as a parent row does for its child.
    LongAdder released = new LongAdder();
    do {
      parking.forEachPage(
          page -> {
            List<ParkedChange> due = chosen.apply(page);
            stages.forEach(stage -> released.add(stage.retry(due)));
          });
    } while (released.sumThenReset() > 0);
  }

  /** Returns the changes of those parked messages that one of the stages can read. */
  Map<ParkedChange, List<Change<Row>>> changesOf(List<ParkedChange> parked) {
    Map<ParkedChange, List<Change<Row>>> found = new HashMap<>();
    stages.forEach(stage -> decoding.changesOf(parked, stage).forEach(found::putIfAbsent));
    return found;
  }

  @Override
  public OptionalLong startOf(String queue, LongSupplier acknowledged) {
    held.restart(queue);
    return policy
        .attempt("start " + queue, () -> start(queue, acknowledged))
        .orElse(OptionalLong.empty());
  }

  /** The stages start together, or the handlers could pass for ones that join a running mirror. */
  private OptionalLong start(String queue, LongSupplier acknowledged) {
    try (SinkTransaction transaction = resources.target().begin()) {
      Ledger ledger = transaction.ledger();
      OptionalLong start =
          readers.stream().mapToLong(reader -> reader.start(ledger, queue, acknowledged)).min();
      transaction.commit();
      return start;
    }
  }

  @Override
  public void trouble(@Nullable String cause) {
    if (cause == null) {
      health.fine("feed");
    } else {
      health.waiting("feed", cause);
    }
  }

  @Override
  public Feed.Verdict receive(String queue, List<Delivery> batch) {
    if (policy.isPaused(queue)) {
      return Feed.Verdict.AGAIN;
    }
    if (held.mustRewind(queue)) {
      return Feed.Verdict.REWIND;
    }
    List<Message> messages = batch.stream().map(decoding::read).toList();
    if (!messages.isEmpty() && messages.get(0).peer() != null) {
      readsPeers = true;
    }
    if (!held.isHolder(queue)
        && messages.stream().noneMatch(message -> message.event() instanceof Event.Part)) {
      return held.mustRewind(queue) ? Feed.Verdict.REWIND : apply(queue, messages);
    }
    return held.take(queue)
        .map(parts -> assemble(queue, parts, messages))
        .orElse(Feed.Verdict.AGAIN);
  }

  /**
   * As {@link #receive}, for messages that were taken out of their queues, so that no chain holds.
   */
  Feed.Verdict receiveLoose(String queue, List<Delivery> batch) {
    return apply(queue, batch.stream().map(decoding::read).map(Message::unchained).toList());
  }

  private Feed.Verdict assemble(String queue, Deque<Message> parts, List<Message> batch) {
    boolean settled = parts.isEmpty();
    List<Message> open = List.of();
    try {
      parts.addAll(batch);
      Assembly.Result assembled = Assembly.of(parts, decoding.own());
      Feed.Verdict verdict = apply(queue, assembled.ready());
      if (verdict != Feed.Verdict.DONE) {
        return settled ? verdict : Feed.Verdict.REWIND;
      }
      settled = true;
      open = assembled.held();
      return open.isEmpty() ? Feed.Verdict.DONE : Feed.Verdict.HELD;
    } finally {
      // A queue that is stuck must not keep the others' large rows waiting.
      if (!settled) {
        held.lose(queue);
      }
      held.keep(open);
    }
  }

  private Feed.Verdict apply(String queue, List<Message> ready) {
    List<Message> messages =
        ready.stream()
            .map(message -> resources.isAudience(message.audience()) ? message : message.silenced())
            .toList();
    return messages.isEmpty()
        ? Feed.Verdict.DONE
        : policy.attempt(queue, () -> read(queue, messages)).orElse(Feed.Verdict.AGAIN);
  }

  private Feed.Verdict read(String queue, List<Message> messages) {
    long started = System.nanoTime();
    for (StageReader reader : readers) {
      StageReader.Result result = reader.read(queue, messages);
      // Other queues reach a barrier within moments, and a feed's own pause is far longer.
      for (int nap = 0;
          result.waitsFor() != null && nap < NAPS && !waitingSince.containsKey(queue) && nap();
          nap++) {
        result = reader.read(queue, messages);
      }
      if (result.waitsFor() != null) {
        waits(queue, result.waitsFor());
      }
      if (result.verdict() != Feed.Verdict.DONE) {
        return result.verdict();
      }
    }
    health.timings().batch(System.nanoTime() - started, messages);
    if (waitingSince.remove(queue) != null) {
      health.fine("barrier " + queue);
    }
    return Feed.Verdict.DONE;
  }

  private boolean nap() {
    if (plan.feed() instanceof ManualFeed) {
      return false;
    }
    try {
      Thread.sleep(NAP_MILLIS);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void waits(String queue, String reason) {
    Instant now = plan.clock().instant();
    if (now.isAfter(waitingSince.computeIfAbsent(queue, unused -> now).plus(PATIENCE_AT_BARRIER))) {
      health.waiting("barrier " + queue, reason);
    }
  }
}
