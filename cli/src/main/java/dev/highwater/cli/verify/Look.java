package dev.highwater.cli.verify;

import dev.highwater.Position;
import dev.highwater.cli.verify.CatchUp.Reach;

/**
 * One key, read in the target and then in the source.
 *
 * <p>Two looks with a catch-up between them decide it. If no change of the key was applied from the
 * first reading of the target to the second, then the target has had exactly the changes that the
 * first reading of the source saw, and must equal it.
 *
 * @param source the digest of the source's row
 * @param target that of the target's
 * @param occupied whether the key found a row in the target, be it one that spells it differently
 * @param lastChange the position of the last change of the key that the target remembers
 */
record Look(long source, long target, boolean occupied, Position lastChange) {
  enum Verdict {
    EQUAL,
    /** Look again after another catch-up. */
    OPEN,
    WRONG,
    PARKED,
    /** The stream rewrote the row between every two looks. */
    CHANGING,
    /** It differs, and a change that explains it may be on its way. */
    UNCONFIRMED
  }

  boolean isEqual() {
    return source == target;
  }

  /** Judges by this look and an earlier one. The {@code last} verdict is never open. */
  Verdict after(Look earlier, Reach reach, boolean parked, boolean last) {
    if (isEqual() || (target == earlier.source && !parked)) {
      return Verdict.EQUAL;
    }
    if (reach == Reach.UNKNOWN) {
      return parked ? Verdict.PARKED : Verdict.UNCONFIRMED;
    }
    boolean moved = occupied != earlier.occupied || lastChange.isAfter(earlier.lastChange);
    boolean sourceIsStill = source == earlier.source;
    if (!last) {
      // A change may be parked only until its parent row comes, and a tombstone may have been
      // purged.
      return !moved && !parked && sourceIsStill && reach == Reach.SOURCE
          ? Verdict.WRONG
          : Verdict.OPEN;
    }
    if (moved) {
      return Verdict.CHANGING;
    }
    if (parked) {
      return Verdict.PARKED;
    }
    return sourceIsStill || reach == Reach.SOURCE ? Verdict.WRONG : Verdict.UNCONFIRMED;
  }
}
