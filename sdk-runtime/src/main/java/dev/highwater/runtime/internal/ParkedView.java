package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.KeptMessage;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.ParkedChange;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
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

  private final MessageDecoder decoder = new MessageDecoder();

  ParkedView(Resources resources) {
    this.resources = resources;
  }

  @Override
  public long count() {
    return resources.read(Ledger::parkedCount);
  }

  @Override
  public void forEach(Consumer<Entry> visitor) {
    Engine engine = engine();
    engine.forEachParkedPage(page -> entries(engine, page, all -> true).values().forEach(visitor));
  }

  @Override
  public void retry(Predicate<Entry> chosen) {
    Engine engine = engine();
    engine.retryParked(page -> List.copyOf(entries(engine, page, chosen).keySet()));
  }

  @Override
  public void discard(Predicate<Entry> chosen, Consumer<Entry> gone) {
    Engine engine = engine();
    engine.forEachParkedPage(
        page -> {
          Map<ParkedChange, Entry> entries = entries(engine, page, chosen);
          entries.keySet().stream()
              .collect(Collectors.groupingBy(ParkedChange::queue))
              .forEach(
                  (queue, changes) -> {
                    resources.write(ledger -> remove(ledger, queue, changes));
                    changes.stream().map(entries::get).forEach(gone);
                  });
        });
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

  private Engine engine() {
    Health health = new Health(resources.plan());
    return new Engine(resources, new FailurePolicy(resources.plan(), health), health);
  }

  /** Returns the chosen entries of a page, in its order. */
  private Map<ParkedChange, Entry> entries(
      Engine engine, List<ParkedChange> page, Predicate<Entry> chosen) {
    // Another producer's rows take a stage's types and key. The agent's can be read without one.
    Map<ParkedChange, List<Change<Row>>> ofPeers =
        engine.changesOf(
            page.stream()
                .filter(parked -> KeptMessage.unwrap(parked.message()).isPresent())
                .toList());
    Map<ParkedChange, Entry> entries = new LinkedHashMap<>();
    for (ParkedChange parked : page) {
      Optional<Change<Row>> change =
          Optional.ofNullable(ofPeers.get(parked))
              .filter(changes -> changes.size() == 1)
              .map(changes -> changes.get(0))
              .or(() -> Optional.ofNullable(Message.read(decoder, parked.message()).change()));
      Entry entry = entry(parked, change);
      if (chosen.test(entry)) {
        entries.put(parked, entry);
      }
    }
    return entries;
  }

  private static Entry entry(ParkedChange parked, Optional<Change<Row>> change) {
    Delivery original =
        KeptMessage.unwrap(parked.message()).map(KeptMessage::original).orElse(parked.message());
    return new Entry(
        parked.id(),
        Optional.ofNullable(parked.table()),
        change,
        Optional.ofNullable(parked.line()).map(ParkedChange.Line::handler),
        parked.queue(),
        LineRun.placeOf(parked),
        parked.cause(),
        new String(original.body(), StandardCharsets.UTF_8));
  }
}
