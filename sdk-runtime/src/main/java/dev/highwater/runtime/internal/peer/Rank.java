package dev.highwater.runtime.internal.peer;

import dev.highwater.Position;
import java.util.OptionalLong;

/**
 * How another producer's change ranks among those at one log position. A rank is the top of a
 * position's ordinal, and the rest of the ordinal breaks ties within it.
 */
enum Rank {
  /** A change that was lifted to here over a snapshot, from a lower log position. */
  LIFTED(0),
  /** A change that the log has at this very position. */
  LOGGED(1),
  /** A snapshot's row, or a change with no position, that came once the log had got here. */
  AFTER(2);

  private static final int TIE_BITS = 61;
  private static final int COUNT_BITS = 29;
  private static final long FARTHEST = (1L << (TIE_BITS - COUNT_BITS)) - 1;
  static final long MOST_LIFTED = (1L << COUNT_BITS) - 1;

  private final long bits;

  Rank(long bits) {
    this.bits = bits;
  }

  long with(long tie) {
    return (bits << TIE_BITS) + tie;
  }

  /** Lifted changes keep the order of the log, and beyond 4 GiB of it that of their queue. */
  static long lifted(long distance, long count) {
    return LIFTED.with(((FARTHEST - Math.min(distance, FARTHEST)) << COUNT_BITS) + count);
  }

  static boolean isLifted(Position position) {
    return position.ordinal() >> TIE_BITS == LIFTED.bits;
  }

  /**
   * Whether the broker is known to have stored the change at {@code position} before {@code tie}.
   */
  static boolean wasStoredBefore(Position position, long tie) {
    return !isLifted(position) && (position.ordinal() & ((1L << TIE_BITS) - 1)) < tie;
  }

  /** Returns where the log has the change that was given {@code position}, if that shows. */
  static OptionalLong loggedAt(Position position) {

    long closeness = position.ordinal() >> COUNT_BITS;
    if (isLifted(position) && closeness > 0) {
      return OptionalLong.of(position.commit() - (FARTHEST - closeness));
    }
    return position.ordinal() >> TIE_BITS == LOGGED.bits
        ? OptionalLong.of(position.commit())
        : OptionalLong.empty();
  }
}
