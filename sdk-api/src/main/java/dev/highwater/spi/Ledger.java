package dev.highwater.spi;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.spi.Dedupe.RowId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A consumer's bookkeeping, read and written within one {@link SinkTransaction}. */
public interface Ledger {
  /** Returns a checkpoint, and keeps other transactions from claiming it meanwhile. */
  Checkpoint claim(String stage, String queue);

  /**
   * Says that the queue has been given to this process. A target that can do so ends a transaction
   * that keeps the checkpoint claimed, since its process may be frozen or cut off.
   */
  default void takeOver(String stage, String queue) {}

  /** Replaces a checkpoint that this transaction has claimed. */
  void save(Checkpoint checkpoint);

  /** Returns the checkpoints of all stages and queues, as of one moment. */
  List<Checkpoint> checkpoints();

  /** Returns those of the runtime's notes whose names start with {@code prefix}. */
  Map<String, String> notes(String prefix);

  /** Sets a note, or removes it if {@code value} is null. */
  void note(String name, @Nullable String value);

  /**
   * Waits for other transactions that have called this, and keeps them out. It comes before any
   * write of rows.
   */
  void lockNotes();

  /** Returns the position last handled, for those of the queue's rows that have one. */
  Map<RowId, Position> handled(String queue, Collection<RowId> rows);

  void markHandled(String queue, Map<RowId, Position> rows);

  void forgetHandled(String queue);

  /** Stores changes. One whose id is there already only has its cause replaced. */
  void park(List<ParkedChange> changes);

  void unpark(Collection<String> ids);

  /** Returns a page of bounded size, by position and id, that starts behind {@code after}. */
  List<ParkedChange> parked(@Nullable ParkedChange after);

  /** Returns the ids of the changes parked for handlers, in order, by what they wait in. */
  Map<ParkedChange.Line, List<String>> lines();

  long parkedCount();

  /**
   * Returns the lowest position parked for the table or for an unknown table, by the mirror or by
   * handlers.
   */
  Optional<Position> lowestParked(TableName table, boolean byHandlers);
}
