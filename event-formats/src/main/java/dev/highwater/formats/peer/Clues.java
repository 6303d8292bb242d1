package dev.highwater.formats.peer;

/**
 * What a message says of its place among the others. A number that it does not give is {@link
 * #UNKNOWN}, and no other is negative.
 *
 * @param position in the source's log: an LSN, or the binlog's number times 2^32 plus the offset
 * @param committedPast a position that the change's commit is not below, and that never falls from
 *     one commit to the next: the LSN of the commit before it, or on MySQL {@code position}
 * @param sourceTime the source's time of the change, in milliseconds
 * @param producedAt the producer's time when it made the message, in milliseconds
 * @param announcesDeletes whether messages of this form tell of a delete in so many words, so that
 *     a tombstone after it adds nothing
 */
public record Clues(
    Kind kind,
    long position,
    long committedPast,
    long sourceTime,
    long producedAt,
    boolean announcesDeletes) {
  public static final long UNKNOWN = -1;

  /** Where a message's rows come from. */
  public enum Kind {
    STREAMED,
    /** A snapshot for which the stream waits. */
    SNAPSHOT,
    /** A snapshot whose rows come between the stream's. */
    INCREMENTAL_SNAPSHOT,
    /** A key without a value. Its one change is a delete. */
    TOMBSTONE
  }
}
