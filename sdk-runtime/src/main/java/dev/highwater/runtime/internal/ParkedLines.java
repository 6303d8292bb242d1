package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkTransaction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Offers handlers their parked changes again, each row's in order. */
final class ParkedLines {
  private final Resources resources;
  private final Plan plan;
  private final Stage stage;
  private final Decoding decoding;
  private final Health health;

  ParkedLines(Resources resources, Stage stage, Decoding decoding, Health health) {
    this.resources = resources;
    this.plan = resources.plan();
    this.stage = stage;
    this.decoding = decoding;
    this.health = health;
  }

  /** Returns how many of the changes are gone. */
  int retry(List<ParkedChange> page) {
    int released = 0;
    for (String queue :
        page.stream()
            .filter(parked -> parked.line() != null)
            .map(ParkedChange::queue)
            .distinct()
            .toList()) {
      try (Endings endings = new Endings();
          SinkTransaction transaction = resources.target().begin()) {
        // With the queue claimed, nobody adds to its lines or calls its handlers meanwhile.
        transaction.ledger().claim(Stage.HANDLERS, queue);
        AtomicInteger handled = new AtomicInteger();
        Map<ParkedChange, String> outcomes =
            retry(
                transaction,
                endings,
                handled::addAndGet,
                page.stream().filter(parked -> parked.queue().equals(queue)).toList());
        int gone =
            Parking.settle(
                transaction.ledger(),
                outcomes.keySet(),
                parked ->
                    Optional.ofNullable(outcomes.get(parked))
                        .filter(cause -> !cause.isEmpty())
                        .orElse(null));
        endings.commit(transaction);
        health.counts().handled(handled.get());
        released += gone;
      }
    }
    return released;
  }

  /**
   * Tries the changes that are first in their line. Returns the cause of each one's failure, empty
   * if there was none.
   */
  private Map<ParkedChange, String> retry(
      SinkTransaction transaction, Endings endings, IntConsumer taken, List<ParkedChange> changes) {
    Calls calls = new Calls(plan, health, transaction, endings);
    Map<ParkedChange.Line, Deque<String>> lines = new HashMap<>();
    transaction.ledger().lines().forEach((line, ids) -> lines.put(line, new ArrayDeque<>(ids)));
    Map<ParkedChange, String> outcomes = new LinkedHashMap<>();
    Map<ParkedChange, List<Change<Row>>> readable = decoding.changesOf(changes, stage);
    for (ParkedChange parked : changes) {
      ParkedChange.Line line = parked.line();
      Deque<String> waiting = line == null ? null : lines.get(line);
      if (line == null || waiting == null || !parked.id().equals(waiting.peek())) {
        continue;
      }
      List<Change<Row>> change = readable.get(parked);
      for (HandlerSpec handler : plan.handlers()) {
        if (change != null && handler.name().equals(line.handler())) {
          Optional<String> failure =
              calls.tryChanges(handler, change, handler.needsCopies(), taken);
          outcomes.put(parked, failure.orElse(""));
          if (failure.isEmpty()) {
            waiting.remove();
          }
        }
      }
    }
    return outcomes;
  }
}
