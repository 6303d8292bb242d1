package dev.highwater.runtime.internal;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.spi.KnownTable;
import dev.highwater.spi.ParkedChange;
import dev.highwater.spi.SinkTransaction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** One reader of the feed, with checkpoints of its own: the mirror, or the handlers. */
interface Stage {
  String MIRROR = "mirror";
  String HANDLERS = "handlers";

  String name();

  /** Whether it keeps a copy of the table, which only a whole backfill makes complete. */
  boolean needsCopy(TableName table);

  /** Whether it does anything with the table's changes. */
  boolean uses(TableName table);

  /** Returns what it knows of a table, for messages that lack their types or their key. */
  Optional<KnownTable> known(TableName table);

  /** Returns the position of the last change that each one's row has had, where it can tell. */
  Map<Change<Row>, Position> versions(SinkTransaction transaction, List<Change<Row>> changes);

  /** Does what must come before a transaction with these messages. */
  void prepare(List<Message> messages);

  /**
   * Works through the first messages of the pass, advancing it over each.
   *
   * @throws Setback if it has to be done again, with fewer messages
   */
  void apply(Pass pass);

  /** Tries a page of parked changes again, and returns how many are gone. */
  int retry(List<ParkedChange> page);

  /**
   * Closes a backfill, by calling {@code claim} in its transaction and going on only if that holds.
   */
  void sweep(Completeness.Sweep sweep, Predicate<SinkTransaction> claim);

  /** Forgets what it remembers of a queue that is about to start anew. */
  void restart(String queue);
}
