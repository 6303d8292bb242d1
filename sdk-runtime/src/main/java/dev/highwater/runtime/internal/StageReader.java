package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one stage through a queue's batches, committing its work together with its checkpoint. */
final class StageReader {
  private static final Logger LOG = LoggerFactory.getLogger(StageReader.class);

  /** How a batch ended. {@code waitsFor} is set if it stands at a barrier. */
  record Result(Feed.Verdict verdict, @Nullable String waitsFor) {}

  private final Resources resources;
  private final Stage stage;
  private final Decoding decoding;
  private final Upkeep upkeep;
  private final Parking parking;
  private final ReplayOrders orders;
  private final Health health;

  /** For each queue, the offset that the target was last known to have reached. */
  private final Map<String, Long> reached = new ConcurrentHashMap<>();

  StageReader(
      Resources resources,
      Stage stage,
      Decoding decoding,
      Upkeep upkeep,
      Parking parking,
      ReplayOrders orders,
      Health health) {
    this.resources = resources;
    this.stage = stage;
    this.decoding = decoding;
    this.upkeep = upkeep;
    this.parking = parking;
    this.orders = orders;
    this.health = health;
  }

  /** Returns where the stage goes on in the queue, and gives it a checkpoint if it has none. */
  long start(Ledger ledger, String queue, LongSupplier acknowledged) {
    stage.restart(queue);
    ledger.takeOver(stage.name(), queue);
    List<Checkpoint> stored =
        ledger.checkpoints().stream().filter(each -> !each.state().isEmpty()).toList();
    QueueState state = QueueState.allOf(stage.name(), stored).get(queue);
    if (state == null) {
      Checkpoint claimed = ledger.claim(stage.name(), queue);
      state =
          claimed.state().isEmpty()
              ? firstState(queue, stored, acknowledged)
              : QueueState.of(claimed);
      ledger.save(state.checkpoint(stage.name(), queue));
    }
    reached.put(queue, state.nextOffset());
    return state.nextOffset();
  }

  /**
   * Handlers that join a running mirror start where it is, rather than act on days of old changes.
   */
  private QueueState firstState(String queue, List<Checkpoint> stored, LongSupplier acknowledged) {
    if (resources.plan().sink() == null) {
      return QueueState.takenUpAt(acknowledged.getAsLong());
    }
    return QueueState.allOf(Stage.MIRROR, stored).getOrDefault(queue, QueueState.START);
  }

  Result read(String queue, List<Message> messages) {
    List<Message> batch = decoding.decode(messages, stage);
    while (true) {
      int count = countUnderOneKey(batch);
      Result result = readDecoded(queue, batch.subList(0, count));
      if (count == batch.size() || result.verdict() != Feed.Verdict.DONE) {
        return result;
      }
      batch = batch.subList(count, batch.size());
    }
  }

  /**
   * Changes under a table's old key must land before it gets the new one. After that they are left
   * to a backfill, which only the agent has.
   */
  private static int countUnderOneKey(List<Message> batch) {
    Map<TableName, List<String>> keys = new HashMap<>();
    for (int i = 0; i < batch.size(); i++) {
      if (batch.get(i).peer() instanceof Peer.Decoded decoded && !decoded.changes().isEmpty()) {
        TableSchema schema = decoded.changes().get(0).origin().schema();
        if (!keys.computeIfAbsent(schema.name(), unused -> schema.key()).equals(schema.key())) {
          return i;
        }
      }
    }
    return batch.size();
  }

  private Result readDecoded(String queue, List<Message> batch) {
    stage.prepare(batch);
    Setback setback = null;
    while (true) {
      try (Endings endings = new Endings();
          SinkTransaction transaction = resources.target().begin()) {
        Checkpoint claimed = transaction.ledger().claim(stage.name(), queue);
        QueueState state = QueueState.of(claimed);
        // A target that was restored to before the queue's start needs that start again.
        if (mustGoBack(transaction, queue, state) || claimed.state().isEmpty()) {
          return new Result(Feed.Verdict.REWIND, null);
        }
        List<Message> rest = QueueProgress.unseen(state, batch);
        List<Message> now =
            before(rest, setback == null ? Long.MAX_VALUE : setback.offset(), state);
        if (rest.isEmpty()) {
          reached.put(queue, state.nextOffset());
          return new Result(Feed.Verdict.DONE, null);
        }
        if (now.isEmpty() && setback != null) {
          throw setback.failure();
        }
        List<PeerNotes.News> losses = new ArrayList<>();
        Pass pass =
            new Pass(
                transaction,
                endings,
                queue,
                state,
                Placing.place(stage, transaction, queue, state, now, losses::addAll),
                new QueueProgress(queue, state, stage::needsCopy, resources::isAudience));
        long next = commit(pass);
        losses.forEach(loss -> health.lost(loss.text(), loss.hole()));
        if (pass.waitsFor != null) {
          return new Result(Feed.Verdict.AGAIN, pass.waitsFor);
        }
        if (next > batch.get(batch.size() - 1).offset()) {
          return new Result(Feed.Verdict.DONE, null);
        }
      } catch (Setback e) {
        // What comes before it lands, since other queues may be waiting for just that.
        setback = e;
      }
    }
  }

  /** A replay's last transaction ends where the replay does. */
  private static List<Message> before(List<Message> messages, long offset, QueueState state) {
    long end =
        state.replay() == null ? offset : Math.min(offset, state.replay().resume().nextOffset());
    int count = messages.size();
    while (count > 0 && messages.get(count - 1).offset() >= end) {
      count--;
    }
    // Retention has taken the rest of the replay; an empty pass would never end it.
    return messages.subList(
        0, count == 0 && !messages.isEmpty() && messages.get(0).offset() < offset ? 1 : count);
  }

  private boolean mustGoBack(SinkTransaction transaction, String queue, QueueState state) {
    if (state.nextOffset() < reached.getOrDefault(queue, 0L)) {
      if (state.replay() == null) {
        LOG.warn(
            "The target has gone back to offset {} of queue {}, as after a restore. What it lacks is applied again.",
            state.nextOffset(),
            queue);
      }
      return true;
    }
    Optional<QueueState> replaying = orders.takeUp(stage.name(), queue, state);
    if (replaying.isPresent()) {
      transaction.ledger().save(replaying.get().checkpoint(stage.name(), queue));
      transaction.commit();
      LOG.info(
          "Queue {} is replayed to the {} from offset {}.",
          queue,
          stage.name(),
          replaying.get().nextOffset());
    }
    return replaying.isPresent();
  }

  /** Returns the next offset. */
  private long commit(Pass pass) {
    Ledger ledger = pass.transaction.ledger();
    stage.apply(pass);
    parking.store(pass);
    QueueProgress progress = pass.progress;
    if (!progress.findings().isEmpty()) {
      Completeness completeness = new Completeness(stage.name(), ledger);
      progress.findings().forEach(finding -> finding.accept(completeness));
    }
    QueueState next = progress.state().atBarrier(pass.arrived, pass.through);
    ledger.save(next.checkpoint(stage.name(), pass.queue));
    pass.endings.commit(pass.transaction);

    reached.put(pass.queue, next.nextOffset());
    pass.afterCommit.forEach(Runnable::run);
    parking.announce(pass.toPark);
    health.counts().refused(pass.toPark.size());
    upkeep.saw(pass.queue, progress);
    if (pass.waitsFor != null) {
      upkeep.waitsAt(pass.arrived);
    }
    progress.hole().ifPresent(offset -> health.hole(pass.queue, offset));
    return next.nextOffset();
  }
}
