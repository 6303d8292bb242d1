package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Notice;
import dev.highwater.Row;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.ParkedChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Hands one pass's changes to the handlers that take them. Those that take one change get it at
 * once, so they see a queue in its order; those that take lists get theirs at the end.
 */
final class Dispatch {
  private record Place(long offset, int index) {}

  /** What outlives a failed transaction, for one queue. */
  static final class Memory {
    /** For handlers whose work is not rolled back: the message up to which it is done. */
    private final Map<String, Place> doneTo = new HashMap<>();

    /** Halved when a list fails, so that the change to blame comes to stand alone. */
    private int longestList = Integer.MAX_VALUE;
  }

  private final Pass pass;
  private final List<HandlerSpec> handlers;
  private final Calls calls;
  private final Memory memory;
  private final Map<String, List<Message>> lists = new HashMap<>();
  private @Nullable Set<ParkedChange.Line> lines;
  private int longest;
  private int handled;

  Dispatch(Pass pass, List<HandlerSpec> handlers, Calls calls, Memory memory) {
    this.pass = pass;
    this.handlers = handlers;
    this.calls = calls;
    this.memory = memory;
  }

  void hole(Message before) {
    for (HandlerSpec handler : handlers) {
      if (handler.shape() == HandlerSpec.Shape.NOTICE && isDue(handler, before)) {
        failing(before, () -> calls.notice(handler, new Notice.Hole()));
        done(handler, before);
      }
    }
  }

  /**
   * While {@code copying}, an update may take the place of a backfilled row, so it passes any
   * filter of columns.
   */
  void change(Message message, boolean copying, boolean lateTruncate) {
    Change<Row> change = changeOf(message);
    for (HandlerSpec handler : handlers) {
      // A late truncate would empty a copy of later rows. The next backfill does its work.
      if (!handler.takes(change) || (lateTruncate && handler.needsCopies())) {
        continue;
      }
      if (!isDue(handler, message)) {
        handled++;
      } else if (handler.shape() == HandlerSpec.Shape.BATCH) {
        List<Message> list = lists.computeIfAbsent(handler.name(), unused -> new ArrayList<>());
        list.add(message);
        longest = Math.max(longest, list.size());
      } else {
        deliver(handler, List.of(message), copying);
      }
    }
  }

  boolean isFull() {
    return longest >= memory.longestList;
  }

  void finish() {
    for (HandlerSpec handler : handlers) {
      List<Message> list = lists.get(handler.name());
      if (list != null) {
        try {
          deliver(handler, list, pass.from.copying() || pass.progress.isCopying());
        } catch (Setback e) {
          memory.longestList = Math.max(1, list.size() / 2);
          throw e;
        }
      }
    }
    pass.afterCommit.add(
        () -> {
          long committed = pass.progress.state().nextOffset();
          memory.doneTo.values().removeIf(place -> place.offset() < committed);
          if (isFull()) {
            memory.longestList = (int) Math.min(Integer.MAX_VALUE, 2L * memory.longestList);
          }
        });
  }

  int handled() {
    return handled;
  }

  private void deliver(HandlerSpec handler, List<Message> messages, boolean copying) {
    boolean unfiltered = copying && handler.needsCopies();
    if (handler.has(HandlerSpec.Flag.PARKS)
        && !(changeOf(messages.get(0)) instanceof Change.Truncate)) {
      deliverOrPark(handler, messages, unfiltered);
    } else {
      failing(
          messages.get(0),
          () -> handled += calls.changes(handler, changesOf(messages), unfiltered));
      done(handler, messages.get(messages.size() - 1));
    }
  }

  private void deliverOrPark(HandlerSpec handler, List<Message> messages, boolean unfiltered) {
    List<Message> free = new ArrayList<>();
    for (Message message : messages) {
      if (!lines().isEmpty() && lines().contains(lineOf(handler, message))) {
        park(
            handler,
            message,
            "It waits behind an earlier change of its row, on which the handler "
                + handler.name()
                + " failed.");
      } else {
        free.add(message);
      }
    }
    Optional<String> failure =
        free.isEmpty()
            ? Optional.empty()
            : calls.tryChanges(handler, changesOf(free), unfiltered, taken -> handled += taken);
    if (failure.isEmpty()) {
      return;
    }
    if (free.size() == 1) {
      park(handler, free.get(0), failure.get());
    } else {
      deliverOrPark(handler, free.subList(0, free.size() / 2), unfiltered);
      deliverOrPark(handler, free.subList(free.size() / 2, free.size()), unfiltered);
    }
  }

  private void park(HandlerSpec handler, Message message, String cause) {
    Change<Row> change = changeOf(message);
    ParkedChange.Line line = lineOf(handler, message);
    lines().add(line);
    String id = UUID.nameUUIDFromBytes((handler.name() + change.id()).getBytes(UTF_8)).toString();
    pass.toPark.add(
        new ParkedChange(
            id, pass.queue, message.kept(), change.table(), change.position(), line, cause));
  }

  private Set<ParkedChange.Line> lines() {
    if (lines == null) {
      lines = new HashSet<>(pass.transaction.ledger().lines().keySet());
    }
    return lines;
  }

  private static ParkedChange.Line lineOf(HandlerSpec handler, Message message) {
    Change<Row> change = changeOf(message);
    return new ParkedChange.Line(
        handler.name(), new Dedupe.RowId(change.table().toString(), change.key()).digest());
  }

  private static void failing(Message at, Runnable call) {
    try {
      call.run();
    } catch (HandlerFailure e) {
      throw new Setback(at.offset(), e);
    }
  }

  private boolean isDue(HandlerSpec handler, Message message) {
    Place done = memory.doneTo.get(handler.name());
    return done == null
        || message.offset() > done.offset()
        || (message.offset() == done.offset() && message.index() > done.index());
  }

  private void done(HandlerSpec handler, Message message) {
    if (!calls.isTransactional(handler)) {
      memory.doneTo.put(handler.name(), new Place(message.offset(), message.index()));
    }
  }

  private static Change<Row> changeOf(Message message) {
    return requireNonNull(message.change());
  }

  private static List<Change<Row>> changesOf(List<Message> messages) {
    return messages.size() == 1
        ? List.of(changeOf(messages.get(0)))
        : messages.stream().map(Dispatch::changeOf).toList();
  }
}
