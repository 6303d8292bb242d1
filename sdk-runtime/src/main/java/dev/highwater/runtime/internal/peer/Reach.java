package dev.highwater.runtime.internal.peer;

import dev.highwater.formats.peer.Clues;
import java.util.PrimitiveIterator;

/**
 * The highest of each thing that a queue's streamed changes have said of themselves; {@link
 * Clues#UNKNOWN} where none has.
 */
record Reach(long position, long committedPast, long sourceTime, long producedAt) {
  static final Reach NONE = new Reach(Clues.UNKNOWN, Clues.UNKNOWN, Clues.UNKNOWN, Clues.UNKNOWN);

  Reach with(Clues change) {
    return new Reach(
        Math.max(position, change.position()),
        Math.max(committedPast, change.committedPast()),
        Math.max(sourceTime, change.sourceTime()),
        Math.max(producedAt, change.producedAt()));
  }

  /** Whether the message was made before one of these. */
  boolean wasMadeAfter(Clues message) {
    return message.producedAt() != Clues.UNKNOWN && message.producedAt() < producedAt;
  }

  /** Whether the change is neither higher in the log than these, nor later. */
  boolean includes(Clues change) {
    return change.position() != Clues.UNKNOWN
        && change.position() <= position
        && change.sourceTime() <= sourceTime;
  }

  /** Whether the message has only a source time, and that is before one of these. */
  boolean happenedAfter(Clues message) {
    return message.producedAt() == Clues.UNKNOWN
        && message.sourceTime() != Clues.UNKNOWN
        && message.sourceTime() < sourceTime;
  }

  /** Whether the log has the change's commit before one of these. */
  boolean committedAfter(Clues change) {
    return change.committedPast() != Clues.UNKNOWN && change.committedPast() < committedPast;
  }

  /**
   * Whether the change was overtaken by one of these, or is a copy of a message that came before.
   */
  boolean overtook(Clues change) {
    return change.position() <= position && wasMadeAfter(change);
  }

  /**
   * Whether the producer has gone back and read the change again. A long transaction's has only a
   * low position.
   */
  boolean passed(Clues change) {
    return change.position() <= position
        && committedAfter(change)
        && change.sourceTime() <= sourceTime;
  }

  String text() {
    return position + "," + committedPast + "," + sourceTime + "," + producedAt;
  }

  static Reach read(PrimitiveIterator.OfLong numbers) {
    return new Reach(
        numbers.nextLong(), numbers.nextLong(), numbers.nextLong(), numbers.nextLong());
  }
}
