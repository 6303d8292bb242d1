package dev.highwater.runtime.internal;

import dev.highwater.runtime.Applied;
import dev.highwater.runtime.Pipeline;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.helpers.NOPLogger;

/**
 * Takes one file of events through a pipeline, on the caller's thread. All files are one queue, so
 * a later file follows an earlier one. An offset is the number of the file and that of the line.
 */
public final class LineRun {
  static final String QUEUE = "files";

  private static final int LINE_BITS = 32;
  private static final int BATCH = 1024;
  private static final int BATCH_BYTES = 8 << 20;
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Resources resources;
  private final Health health;
  private final Engine engine;
  private final long base;
  private final Delivery.Label label;

  private LineRun(Resources resources) {
    Plan plan = resources.plan();
    this.resources = resources;
    // The caller is told of everything, by line.
    this.health = new Health(plan, NOPLogger.NOP_LOGGER);
    this.engine = new Engine(resources, new FailurePolicy(plan, health), health);
    this.base = takeQueue();
    this.label = new Delivery.Label("", "", Map.of(), plan.clock().millis());
  }

  public static Applied apply(Plan plan, InputStream events)
      throws IOException, InterruptedException {
    try (Resources resources = Resources.open(plan)) {
      return new LineRun(resources).run(new Lines(events));
    }
  }

  /** Moves the queue past all that another run could still send, which that run then notices. */
  private long takeQueue() {
    try (SinkTransaction transaction = resources.target().begin()) {
      Ledger ledger = transaction.ledger();
      Map<String, QueueState> states = new LinkedHashMap<>();
      for (String stage : resources.plan().stages()) {
        states.put(stage, QueueState.of(ledger.claim(stage, QUEUE)));
      }
      long last = states.values().stream().mapToLong(QueueState::nextOffset).max().orElse(0);
      long start = ((last >> LINE_BITS) + 1) << LINE_BITS;
      states.forEach(
          (stage, state) ->
              ledger.save(
                  new Checkpoint(stage, QUEUE, start + 1, state.checkpoint(stage, QUEUE).state())));
      transaction.commit();
      return start;
    }
  }

  private Applied run(Lines lines) throws IOException, InterruptedException {
    List<Delivery> batch = new ArrayList<>();
    long bytes = 0;
    for (byte[] line; (line = lines.next()) != null; ) {
      batch.add(new Delivery(base + lines.number(), line, label));
      bytes += line.length;
      if (batch.size() == BATCH || bytes >= BATCH_BYTES || lines.wouldWait()) {
        deliver(batch);
        batch = new ArrayList<>();
        bytes = 0;
      }
    }
    deliver(batch);
    engine.retryParked(page -> page);
    return outcome();
  }

  private Applied outcome() {
    List<Applied.Line> parked = new ArrayList<>();
    long[] refused = {0};
    engine.forEachParkedPage(
        page ->
            page.stream()
                .filter(change -> change.queue().equals(QUEUE) && isOwn(change.message().offset()))
                .forEach(
                    change -> {
                      refused[0] += change.table() != null && change.line() == null ? 1 : 0;
                      parked.add(new Applied.Line(placeOf(change), change.cause()));
                    }));
    parked.sort(Comparator.comparingLong(Applied.Line::number));
    // An earlier file may have found it, and this one's changes are lost to it all the same.
    resources
        .read(ledger -> PeerNotes.read(ledger, label.topic()).standingRelapse())
        .ifPresent(text -> health.lost(text, false));
    Pipeline.Status status = health.status(Pipeline.State.RUNNING);
    boolean mirrors = !resources.plan().mirrored().isEmpty();
    return new Applied(
        mirrors ? status.received() - status.stale() - refused[0] : status.handled(),
        mirrors ? status.stale() : status.deduplicated(),
        parked,
        health.losses());
  }

  /** Returns a parked message's offset, or for a line of a file its number. */
  static long placeOf(ParkedChange parked) {
    long offset = parked.message().offset();
    return parked.queue().equals(QUEUE) ? offset & ((1L << LINE_BITS) - 1) : offset;
  }

  private boolean isOwn(long offset) {
    return offset >> LINE_BITS == base >> LINE_BITS;
  }

  private void deliver(List<Delivery> batch) throws InterruptedException {
    Instant deadline = resources.plan().clock().instant().plus(PATIENCE);
    while (!batch.isEmpty() && engine.receiveLoose(QUEUE, batch) != Feed.Verdict.DONE) {
      Pipeline.Status status = health.status(Pipeline.State.RUNNING);
      if (status.state() == Pipeline.State.BLOCKED) {
        throw stop(reached(), String.join("\n", status.problems()));
      }
      if (resources.plan().clock().instant().isAfter(deadline)) {
        throw stop(batch.get(0).offset(), String.join("\n", status.problems()));
      }
      Thread.sleep(100);
    }
    // A queue that another run has moved on takes this run's lines for repeats, and says nothing.
    if (!batch.isEmpty() && !isOwn(reached())) {
      throw stop(
          batch.get(0).offset(),
          "Another process has begun to apply a file to this target. Apply one file at a time.");
    }
  }

  private long reached() {
    return Offsets.read(resources).reached().getOrDefault(QUEUE, base + 1);
  }

  private SinkException stop(long offset, String cause) {
    return SinkException.blocking("Stopped at line " + (offset - base) + ". " + cause);
  }
}
