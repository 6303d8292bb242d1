package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Notice;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.runtime.internal.binding.MemberTypes;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkTransaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which messages reach the handlers, and when. Each streamed change does once, in its
 * queue's order.
 */
final class HandlerStage implements Stage {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerStage.class);

  /**
   * Slow handlers commit this often, so that a crash repeats little and no transaction grows old.
   */
  private static final Duration SLICE = Duration.ofSeconds(1);

  private final Resources resources;
  private final Plan plan;
  private final Decoding decoding;
  private final PeerMarks peerMarks;
  private final Health health;
  private final Map<String, Dispatch.Memory> memories = new ConcurrentHashMap<>();

  HandlerStage(Resources resources, Decoding decoding, Health health) {
    this.resources = resources;
    this.plan = resources.plan();
    this.decoding = decoding;
    this.peerMarks = new PeerMarks(plan);
    this.health = health;
  }

  @Override
  public String name() {
    return HANDLERS;
  }

  @Override
  public boolean needsCopy(TableName table) {
    return plan.needsCopy(HANDLERS, table);
  }

  @Override
  public boolean uses(TableName table) {
    return plan.uses(HANDLERS, table);
  }

  @Override
  public Optional<KnownTable> known(TableName table) {
    Optional<KnownTable> mirrored =
        plan.mirrors(table) ? resources.target().describe(table) : Optional.empty();
    return mirrored.or(() -> Optional.of(MemberTypes.of(plan.handlersOf(table).toList())));
  }

  @Override
  public Map<Change<Row>, Position> versions(
      SinkTransaction transaction, List<Change<Row>> changes) {
    return peerMarks.versions(transaction.ledger(), changes);
  }

  @Override
  public void prepare(List<Message> messages) {}

  @Override
  public void restart(String queue) {
    memories.remove(queue);
  }

  @Override
  public void apply(Pass pass) {
    Dispatch.Memory memory = memories.computeIfAbsent(pass.queue, unused -> new Dispatch.Memory());
    QueueState.Replay replay = pass.from.replay();
    List<HandlerSpec> handlers =
        plan.handlers().stream()
            .filter(
                handler ->
                    replay == null
                        || replay.handler().isEmpty()
                        || replay.handler().equals(handler.name()))
            .toList();
    Dispatch dispatch =
        new Dispatch(
            pass, handlers, new Calls(plan, health, pass.transaction, pass.endings), memory);
    RowGuard guard = new RowGuard(plan, pass, this::needsCopy, handlers, peerMarks);
    Instant deadline = plan.clock().instant().plus(SLICE);
    int taken = 0;
    for (Message message : pass.messages) {
      boolean barrier = pass.progress.startsEpoch(message) || isTruncate(pass, message, handlers);
      // Other queues must see this one's earlier work committed before they trust its arrival.
      if (taken > 0
          && message.index() == 0
          && (barrier
              || pass.progress.followsHole(message)
              || dispatch.isFull()
              || plan.clock().instant().isAfter(deadline))) {
        break;
      }
      if (!take(pass, message, handlers, dispatch, guard)) {
        break;
      }
      pass.progress.advance(message);
      taken++;
      if (barrier) {
        break;
      }
    }
    dispatch.finish();
    guard.save();
    pass.afterCommit.add(
        () -> {
          health.counts().handled(dispatch.handled());
          health.counts().repeated(guard.repeats());
        });
  }

  private static boolean isTruncate(Pass pass, Message message, List<HandlerSpec> handlers) {
    return message.change() instanceof Change.Truncate<Row> truncate
        && pass.progress.isNewChange(message)
        && handlers.stream().anyMatch(handler -> handler.takes(truncate));
  }

  /** Returns false if the message has to wait at a barrier. */
  private boolean take(
      Pass pass, Message message, List<HandlerSpec> handlers, Dispatch dispatch, RowGuard guard) {
    QueueProgress progress = pass.progress;
    // A hole is told before the queue arrives anywhere beyond it, since other queues act on that.
    boolean told = pass.from.replay() == null && progress.followsHole(message);
    if (told) {
      dispatch.hole(message);
      progress.crossHole(message);
    }
    if (message.peer() instanceof Peer.Placed placed && placed.followsHole()) {
      dispatch.hole(message);
    }
    boolean newEpoch = progress.startsEpoch(message);
    if (newEpoch && !Arrival.passesEpoch(pass, message)) {
      return false;
    }
    Barrier.Turn turn =
        isTruncate(pass, message, handlers) ? Arrival.turnAtTruncate(pass, message) : null;
    if (turn == Barrier.Turn.WAIT) {
      return false;
    }
    if (!told && pass.from.replay() == null && newEpoch && pass.from.heartbeat().epoch() > 0) {
      dispatch.hole(message);
    }
    if (message.change() instanceof Change.Backfilled<Row> row && progress.isNew(message)) {
      // It is sent after all that is below its snapshot, so a truncate down there comes too late.
      pass.arrived = pass.arrived.max(row.position());
    }
    if (message.fault() != null) {
      unreadable(pass, message, message.fault());
    } else if (guard.admits(message) && turn != Barrier.Turn.PASS) {
      dispatch.change(message, progress.isCopying(), turn == Barrier.Turn.DELIVER_LATE);
    }
    return true;
  }

  /** It may be any row's change, so going on would break that row's order. */
  private void unreadable(Pass pass, Message message, String fault) {
    String where = "Offset " + message.offset() + " of queue " + pass.queue;
    if (message.link() != null) {
      throw new Setback(
          message.offset(),
          SinkException.blocking(
              where + " is the agent's, and handlers must not miss it. " + fault));
    }
    if (message.peer() instanceof Peer.Placed placed
        && placed.isChange()
        && !plan.has(Plan.Option.SKIP_UNREADABLE)) {
      throw new Setback(
          message.offset(),
          SinkException.blocking(
              where
                  + " is a change, and handlers must not miss it. "
                  + fault
                  + "\nTo pass over such messages, call skipUnreadable()."));
    }
    if (plan.sink() != null) {
      pass.parkUnreadable(message, fault);
    } else if (plan.has(Plan.Option.SKIP_UNREADABLE)) {
      pass.afterCommit.add(() -> LOG.warn("{} is skipped. {}", where, fault));
    } else {
      throw new Setback(
          message.offset(),
          SinkException.blocking(
              where
                  + " cannot be parked without a database. "
                  + fault
                  + "\nTo pass over such messages, call skipUnreadable()."));
    }
  }

  @Override
  public int retry(List<ParkedChange> page) {
    return new ParkedLines(resources, this, decoding, health).retry(page);
  }

  @Override
  public void sweep(Completeness.Sweep sweep, Predicate<SinkTransaction> claim) {
    try (Endings endings = new Endings();
        SinkTransaction transaction = resources.target().begin()) {
      // A handler that drops what the backfill did not bring must have had all that it did bring.
      if (transaction
              .ledger()
              .lowestParked(sweep.table(), true)
              .filter(parked -> parked.ordinal() == 0 || sweep.snapshot().isAfter(parked))
              .isEmpty()
          && claim.test(transaction)) {
        Calls calls = new Calls(plan, health, transaction, endings);
        for (HandlerSpec handler : plan.handlers()) {
          if (handler.shape() == HandlerSpec.Shape.NOTICE
              && handler.covers(sweep.table())
              && !sweep.snapshot().equals(Position.START)) {
            calls.notice(handler, new Notice.BackfillFinished(sweep.table(), sweep.snapshot()));
          }
        }
        endings.commit(transaction);
      }
    }
  }
}
