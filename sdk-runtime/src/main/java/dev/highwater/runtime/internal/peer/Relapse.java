package dev.highwater.runtime.internal.peer;

import dev.highwater.formats.peer.Clues;
import java.util.PrimitiveIterator;

/**
 * A run of changes that are later than a queue's earlier ones by the source's clock, and lower in
 * its log. A repeat is lower but not later. A long transaction is both, but its run soon ends.
 *
 * @param since the source's time before the run
 * @param commits how many commit times the run has had
 * @param certain how many of them cannot be a long transaction's
 */
record Relapse(long since, long commits, long certain, boolean lasting) {
  static final Relapse NONE = new Relapse(Clues.UNKNOWN, 0, 0, false);

  private static final long MOST_COMMITS = 200;
  private static final long MOST_CERTAIN = 3;
  private static final long FAILOVER_MILLIS = 5_000;

  /** Takes {@code lost} if the change is known to lose to an earlier one of its row. */
  Relapse with(Clues change, Reach reach, boolean lost) {
    if (lasting) {
      return this;
    }
    if (change.position() > reach.position()) {
      return NONE;
    }
    long start = commits == 0 ? reach.sourceTime() : since;
    boolean sure = lost || reach.committedAfter(change);
    // A commit that is known not to be below the others is a long transaction's.
    boolean fine = !sure && change.committedPast() != Clues.UNKNOWN;
    if (fine || start == Clues.UNKNOWN || change.sourceTime() <= reach.sourceTime()) {
      return this;
    }
    long moreCommits = commits + 1;
    long moreCertain = certain + (sure ? 1 : 0);
    return new Relapse(
        start,
        moreCommits,
        moreCertain,
        moreCommits >= MOST_COMMITS
            || moreCertain >= MOST_CERTAIN
            || (sure && change.sourceTime() - start >= FAILOVER_MILLIS));
  }

  String text() {
    return since + "," + commits + "," + certain + "," + (lasting ? 1 : 0);
  }

  static Relapse read(PrimitiveIterator.OfLong numbers) {
    return new Relapse(
        numbers.nextLong(), numbers.nextLong(), numbers.nextLong(), numbers.nextLong() == 1);
  }
}
