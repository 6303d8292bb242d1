package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import dev.highwater.formats.KeptMessage;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Handles parked changes as one more of the pipeline's processes would. */
final class ParkedView implements ParkedChanges {
  /**
   * Each discard has a note of its own, so that none needs a lock: a count, and the table's name.
   */
  private static final String DISCARDED = "discarded ";

  private final Resources resources;
  private final Health health;
  private final Parking parking;
  private final MessageDecoder decoder = new MessageDecoder();

  ParkedView(Resources resources) {
    this.resources = resources;
    this.health = new Health(resources.plan());
    this.parking = new Parking(resources, health);
  }

  @Override
  public long count() {
    return resources.read(Ledger::parkedCount);
  }

  @Override
  public void forEach(Consumer<Entry> visitor) {
    parking.forEachPage(page -> page.forEach(parked -> visitor.accept(entry(parked))));
  }

  @Override
  public void retry(Predicate<Entry> chosen) {
    Engine engine = new Engine(resources, new FailurePolicy(resources.plan(), health), health);
    // One that lands may clear the way for an older one, as a parent row does for its child.
    LongAdder released = new LongAdder();
    do {
      parking.forEachPage(page -> released.add(engine.retry(only(chosen, page))));
    } while (released.sumThenReset() > 0);
  }

  @Override
  public void discard(Predicate<Entry> chosen, Consumer<Entry> gone) {
    parking.forEachPage(
        page ->
            only(chosen, page).stream()
                .collect(Collectors.groupingBy(ParkedChange::queue))
                .forEach(
                    (queue, changes) -> {
                      resources.write(ledger -> remove(ledger, queue, changes));
                      changes.forEach(parked -> gone.accept(entry(parked)));
                    }));
  }

  private static void remove(Ledger ledger, String queue, List<ParkedChange> changes) {
    if (changes.stream().anyMatch(parked -> parked.line() != null)) {
      // With the queue claimed, no process is calling a handler with one of them.
      ledger.claim(Stage.HANDLERS, queue);
    }
    ledger.unpark(changes.stream().map(ParkedChange::id).toList());
    changes.stream()
        .filter(parked -> parked.line() == null)
        .collect(
            Collectors.groupingBy(
                parked -> Objects.toString(parked.table(), ""), Collectors.counting()))
        .forEach((table, count) -> ledger.note(DISCARDED + UUID.randomUUID(), count + " " + table));
  }

  @Override
  public List<Discard> discards() {
    return resources.read(ledger -> ledger.notes(DISCARDED)).entrySet().stream()
        .map(
            note -> {
              String[] parts = note.getValue().split(" ", 2);
              return new Discard(
                  note.getKey().substring(DISCARDED.length()),
                  Optional.of(parts[1]).filter(table -> !table.isEmpty()).map(TableName::parse),
                  Long.parseLong(parts[0]));
            })
        .toList();
  }

  @Override
  public void mended(List<Discard> discards) {
    if (!discards.isEmpty()) {
      resources.write(
          ledger -> discards.forEach(discard -> ledger.note(DISCARDED + discard.id(), null)));
    }
  }

  private List<ParkedChange> only(Predicate<Entry> chosen, List<ParkedChange> page) {
    return page.stream().filter(parked -> chosen.test(entry(parked))).toList();
  }

  private Entry entry(ParkedChange parked) {
    return new Entry(
        parked.id(),
        Optional.ofNullable(parked.table()),
        Optional.ofNullable(Message.read(decoder, parked.message()).change()),
        Optional.ofNullable(parked.line()).map(ParkedChange.Line::handler),
        parked.queue(),
        LineRun.placeOf(parked),
        parked.cause(),
        new String(
            KeptMessage.unwrap(parked.message())
                .map(KeptMessage::original)
                .orElse(parked.message())
                .body(),
            StandardCharsets.UTF_8));
  }
}
