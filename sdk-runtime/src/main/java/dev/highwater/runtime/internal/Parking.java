package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sets changes aside, and has them tried again: soon while that helps, then ever more rarely. */
final class Parking {

  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
  private static final Duration QUIET_AFTER_WARNING = Duration.ofSeconds(30);

  private final Resources resources;
  private final Plan plan;
  private final Health health;
  private final AtomicBoolean news = new AtomicBoolean();
  private final Map<String, Instant> warnedAt = new ConcurrentHashMap<>();
  private Duration pause = SHORTEST_PAUSE;
  private Instant due = Instant.MIN;
  private Instant restedAt = Instant.MIN;

  Parking(Resources resources, Health health) {
    this.resources = resources;
    this.plan = resources.plan();
    this.health = health;
  }

  /**
   * Stores what the pass has set aside, or sets it back to the first change that there is no room
   * for.
   */
  void store(Pass pass) {
    if (pass.toPark.isEmpty()) {
      return;
    }
    Ledger ledger = pass.transaction.ledger();
    long room = Math.max(0, plan.maxParked() - ledger.parkedCount());
    if (pass.toPark.size() > room) {
      ParkedChange next =
          pass.toPark.stream()
              .sorted(Comparator.comparingLong(change -> change.message().offset()))
              .skip(room)
              .findFirst()
              .orElseThrow();
      throw new Setback(
          next.message().offset(),
          SinkException.blocking(
              "The limit of "
                  + plan.maxParked()
                  + " parked changes is reached, and "
                  + subject(next)
                  + " cannot be applied. "
                  + firstLine(next.cause())
                  + "\nMend the causes in the target's list of parked changes, or raise the limit."));
    }
    ledger.park(pass.toPark.stream().map(Parking::placed).toList());
  }

  /**
   * A mirror's backfilled row stands for all earlier changes of its row, so no mark may pass any.
   */
  private static ParkedChange placed(ParkedChange change) {
    return change.line() == null && change.table() != null && change.position().ordinal() == 0
        ? new ParkedChange(
            change.id(),
            change.queue(),
            change.message(),
            change.table(),
            Position.START,
            null,
            change.cause())
        : change;
  }

  /** Logs what has been parked, at most twice a minute for each table. */
  void announce(List<ParkedChange> parked) {
    for (ParkedChange change : parked) {
      news.set(true);
      Instant now = plan.clock().instant();
      Instant last = warnedAt.get(subject(change));
      if (last == null || now.isAfter(last.plus(QUIET_AFTER_WARNING))) {
        warnedAt.put(subject(change), now);
        health
            .log()
            .warn(
                "Parked {} from offset {} of queue {}; highwater parked list shows all. {}",
                subject(change),
                change.message().offset(),
                change.queue(),
                firstLine(change.cause()));
      }
    }
  }

  private static String subject(ParkedChange change) {
    return change.table() == null ? "a message" : "a change of " + change.table();
  }

  /** Further lines quote the row, which belongs in the target and not in a log. */
  private static String firstLine(String cause) {
    return cause.lines().findFirst().orElse("");
  }

  boolean isRetryDue() {
    Instant now = plan.clock().instant();
    return plan.sink() != null && !now.isBefore(restedAt) && (news.get() || !now.isBefore(due));
  }

  /** Tries every parked change once, oldest first. */
  void retry(List<Stage> stages) {
    Instant start = plan.clock().instant();
    boolean fresh = news.getAndSet(false);
    LongAdder found = new LongAdder();
    LongAdder released = new LongAdder();
    forEachPage(
        page -> {
          found.add(page.size());
          stages.forEach(stage -> released.add(stage.retry(page)));
        });
    health.parked(found.sum() - released.sum());

    Instant end = plan.clock().instant();
    pause =
        fresh || released.sum() > 0
            ? SHORTEST_PAUSE
            : Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    due = end.plus(pause);
    // Changes that keep failing get a fifth of the time at most.
    restedAt = released.sum() > 0 ? end : end.plus(Duration.between(start, end).multipliedBy(4));
  }

  void forEachPage(Consumer<List<ParkedChange>> visitor) {
    List<ParkedChange> page = resources.read(ledger -> ledger.parked(null));
    while (!page.isEmpty()) {
      visitor.accept(page);
      ParkedChange last = page.get(page.size() - 1);
      page = resources.read(ledger -> ledger.parked(last));
    }
  }

  /**
   * Removes the tried changes that have no cause left and updates the others'. Returns how many are
   * removed.
   */
  static int settle(
      Ledger ledger,
      Collection<ParkedChange> tried,
      Function<ParkedChange, @Nullable String> causeOf) {
    List<String> released = new ArrayList<>();
    List<ParkedChange> otherCause = new ArrayList<>();
    for (ParkedChange parked : tried) {
      String cause = causeOf.apply(parked);
      if (cause == null) {
        released.add(parked.id());
      } else if (!cause.equals(parked.cause())) {
        otherCause.add(parked.withCause(cause));
      }
    }
    ledger.unpark(released);
    ledger.park(otherCause);
    return released.size();
  }
}
