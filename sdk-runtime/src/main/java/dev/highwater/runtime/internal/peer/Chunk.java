package dev.highwater.runtime.internal.peer;

import dev.highwater.Position;
import dev.highwater.formats.peer.Clues;
import java.util.PrimitiveIterator;

/**
 * The latest snapshot rows of a queue that had nothing but a source time, and where the first of
 * them stood. That time is often the producer's, so it is no proof against a commit's time alone.
 */
record Chunk(long time, Position position) {
  static final Chunk NONE = new Chunk(Clues.UNKNOWN, Position.START);

  static boolean hasOnlyATime(Clues row) {
    return row.position() == Clues.UNKNOWN
        && row.producedAt() == Clues.UNKNOWN
        && row.sourceTime() != Clues.UNKNOWN;
  }

  /** Whether the row was read with these or before them, and before one of the queue's changes. */
  boolean covers(Clues row, Reach reach) {
    return hasOnlyATime(row) && row.sourceTime() <= time && row.sourceTime() < reach.sourceTime();
  }

  Chunk with(Clues row, Position placed) {
    return hasOnlyATime(row) && row.sourceTime() > time
        ? new Chunk(row.sourceTime(), placed)
        : this;
  }

  String text() {
    return time + "," + position.epoch() + "," + position.commit() + "," + position.ordinal();
  }

  static Chunk read(PrimitiveIterator.OfLong numbers) {
    return new Chunk(
        numbers.nextLong(),
        new Position(numbers.nextLong(), numbers.nextLong(), numbers.nextLong()));
  }
}
