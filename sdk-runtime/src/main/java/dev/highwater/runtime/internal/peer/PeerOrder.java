package dev.highwater.runtime.internal.peer;

import dev.highwater.Position;
import dev.highwater.formats.peer.Clues;
import java.util.OptionalLong;
import java.util.PrimitiveIterator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the messages of one queue their positions, from what another producer says in them. No I/O.
 *
 * <p>A position's commit is a place in the source's log, so that it compares between queues too.
 * What has no such place goes just above all that its queue has had, and a later change from
 * further down the log is lifted over it. The epoch counts the times that the log has started
 * again, and so stays far below those of Highwater's agent.
 */
public final class PeerOrder {
  /**
   * Room for the changes that a broker stores in one millisecond. More only run ahead of the clock.
   */
  private static final int BITS_WITHIN_MILLI = 19;

  private long epoch;

  /** Breaks ties. It follows the broker's clock, so that it also compares between queues. */
  private long tick;

  private long storedAt;

  /** The highest commit that was given out. */
  private long top;

  /** Streamed changes below it are lifted to it. */
  private long floor;

  private long lifted;
  private long snapshotAt = Clues.UNKNOWN;
  private long snapshotCommit;
  private long snapshotTime = Clues.UNKNOWN;
  private boolean inSnapshot;
  private boolean deletesAreAnnounced;

  /**
   * Whether a message has won that could not be told from its repeat. What followed it must too.
   */
  private boolean repeatsMayWin;

  private Chunk chunk = Chunk.NONE;
  private Reach reach = Reach.NONE;
  private Reach reachAtFloor = Reach.NONE;
  private Relapse relapse = Relapse.NONE;

  /**
   * Where a message stands.
   *
   * @param doubtful whether its row may have had a later change
   * @param freshSnapshot whether it is the queue's first row of a new snapshot
   */
  public record Place(Position position, boolean doubtful, boolean freshSnapshot) {}

  /**
   * Places a message, whose changes have its position and the ordinals that follow.
   *
   * @param held the position of its row's last change, if that is known
   */
  public Place place(Clues clues, long messageStoredAt, int changes, @Nullable Position held) {
    return place(clues, messageStoredAt, Math.max(1, changes), held, false);
  }

  /**
   * Places a message of a replay, which knows only a part of the queue. It starts no epoch: the
   * queue goes on in its own afterwards, and would lose to every row that the replay wrote.
   */
  public Place placeAgain(Clues clues, long messageStoredAt, int changes, @Nullable Position held) {
    return place(clues, messageStoredAt, Math.max(1, changes), held, true);
  }

  private Place place(Clues clues, long time, int count, @Nullable Position held, boolean again) {
    long tie = ticks(time, count);
    if (clues.kind() != Clues.Kind.TOMBSTONE) {
      deletesAreAnnounced = clues.announcesDeletes();
    }
    if (clues.kind() == Clues.Kind.SNAPSHOT || clues.kind() == Clues.Kind.INCREMENTAL_SNAPSHOT) {
      return snapshotRow(clues, tie, again);
    }
    Place place =
        clues.position() == Clues.UNKNOWN
            ? unplaced(clues, tie, again ? null : held)
            : streamed(clues, tie, count, held);
    reach = reach.with(clues);
    inSnapshot = false;
    return place;
  }

  private Place unplaced(Clues clues, long tie, @Nullable Position held) {
    repeatsMayWin = true;
    // Above a snapshot's row that comes again, and above what its row got through another queue.
    long least = snapshotAt == Clues.UNKNOWN ? 0 : snapshotCommit + 1;
    if (held != null && held.epoch() == epoch && Rank.wasStoredBefore(held, tie)) {
      least = Math.max(least, held.commit());
    }
    boolean amidPlaced = clues.kind() == Clues.Kind.TOMBSTONE || reach.position() != Clues.UNKNOWN;
    // With no time of its own it may be an old one again, so nothing is known to be older.
    return new Place(after(clues.producedAt(), least, tie), amidPlaced, false);
  }

  /** Places a truncate. One that comes again is not lifted, or it would take later rows with it. */
  public Place placeTruncate(Clues clues, long messageStoredAt) {
    return reachAtFloor.includes(clues)
        ? new Place(
            new Position(epoch, clues.position(), Rank.LOGGED.with(ticks(messageStoredAt, 1))),
            false,
            false)
        : place(clues, messageStoredAt, 1, null);
  }

  /** Places a message that says nothing of itself, and changes no other message's place. */
  public Position setAside(long messageStoredAt) {
    return new Position(epoch, top, Rank.AFTER.with(ticks(messageStoredAt, 1)));
  }

  /** Whether the form that the queue's messages now have sends a delete before each tombstone. */
  public boolean ignoresTombstones() {
    return deletesAreAnnounced;
  }

  private long ticks(long messageStoredAt, int count) {
    storedAt = Math.max(storedAt, messageStoredAt);
    long first = Math.max(tick + 1, storedAt << BITS_WITHIN_MILLI);
    tick = first + count - 1;
    return first;
  }

  private Place streamed(Clues clues, long tie, int count, @Nullable Position held) {
    long logged = clues.position();
    long rowsLast =
        held == null || held.epoch() != epoch
            ? Clues.UNKNOWN
            : Rank.loggedAt(held).orElse(Clues.UNKNOWN);
    boolean lost = rowsLast > logged;
    // Beyond this queue's reach, the row's last change came through another.
    relapse = relapse.with(clues, reach, lost && rowsLast <= reach.position());
    boolean doubtful = logged <= reach.position();
    // Once one of a row's repeats is lifted, those that follow must be too.
    boolean repeat =
        !repeatsMayWin && held != null && !Rank.isLifted(held) && reachAtFloor.passed(clues);
    boolean copy =
        reachAtFloor.overtook(clues)
            || (held != null
                && rowsLast == logged
                && !Rank.isLifted(held)
                && reach.overtook(clues));
    if (logged >= floor || lost || repeat || copy) {
      top = Math.max(top, logged);
      return new Place(new Position(epoch, logged, Rank.LOGGED.with(tie)), doubtful, false);
    }
    if (lifted + count > Rank.MOST_LIFTED) {
      floor++;
      lifted = 0;
    }
    Position position = new Position(epoch, floor, Rank.lifted(floor - logged, lifted + 1));
    lifted += count;
    top = Math.max(top, floor);
    return new Place(position, doubtful, false);
  }

  private Place snapshotRow(Clues clues, long tie, boolean again) {
    long at = clues.position();
    // One log position is one state of the source, unless the producer's clock says otherwise.
    if (at != Clues.UNKNOWN && at == snapshotAt && !isMadeSinceLastChange(clues)) {
      return new Place(
          new Position(epoch, snapshotCommit, Rank.AFTER.with(tie)), top > snapshotCommit, false);
    }
    long time = clues.producedAt() == Clues.UNKNOWN ? clues.sourceTime() : clues.producedAt();
    boolean ofEarlierSnapshot =
        at != Clues.UNKNOWN && at < snapshotAt && time != Clues.UNKNOWN && time < snapshotTime;
    boolean lowerDown =
        clues.kind() == Clues.Kind.SNAPSHOT
            && at != Clues.UNKNOWN
            && at < Math.max(reach.position(), snapshotAt);
    if (chunk.covers(clues, reach) && time == chunk.time()) {
      return new Place(chunk.position(), true, false);
    }
    if (ofEarlierSnapshot
        || chunk.covers(clues, reach)
        || (lowerDown && (again || (reach.happenedAfter(clues) && !relapse.lasting())))
        || (reach.wasMadeAfter(clues) && at <= Math.max(reach.position(), snapshotAt))) {
      return new Place(new Position(epoch, 0, Rank.LIFTED.with(1)), true, false);
    }
    if (!again && (lowerDown || relapse.lasting())) {
      enter(epoch + 1);
    }
    // A snapshot at a position excludes a commit there.
    Position position =
        after(
            clues.producedAt() == Clues.UNKNOWN ? reach.producedAt() : clues.producedAt(),
            at - 1,
            tie);
    boolean first = !inSnapshot || (at != snapshotAt && at != Clues.UNKNOWN);
    inSnapshot = true;
    chunk = chunk.with(clues, position);
    repeatsMayWin |= at == Clues.UNKNOWN && time == Clues.UNKNOWN;
    if (at != Clues.UNKNOWN) {
      snapshotAt = at;
      snapshotCommit = position.commit();
      snapshotTime = time;
    }
    return new Place(position, false, first);
  }

  private boolean isMadeSinceLastChange(Clues row) {
    return reach.producedAt() != Clues.UNKNOWN && row.producedAt() > reach.producedAt();
  }

  private Position after(long madeAt, long leastCommit, long tie) {
    top = Math.max(top, leastCommit);
    if (floor <= top) {
      floor = top + 1;
      lifted = 0;
    }
    reachAtFloor = new Reach(reach.position(), reach.committedPast(), reach.sourceTime(), madeAt);
    return new Position(epoch, top, Rank.AFTER.with(tie));
  }

  /** Forgets the log's positions, if {@code next} is above this queue's epoch. */
  public void enter(long next) {
    if (next > epoch) {
      epoch = next;
      top = 0;
      floor = 0;
      lifted = 0;
      snapshotAt = Clues.UNKNOWN;
      snapshotCommit = 0;
      reach = new Reach(Clues.UNKNOWN, Clues.UNKNOWN, Clues.UNKNOWN, reach.producedAt());
      chunk = Chunk.NONE;
      reachAtFloor = Reach.NONE;
      relapse = Relapse.NONE;
      inSnapshot = false;
    }
  }

  /** Whether the log has the changes that were given these positions at one place. */
  public static boolean areLoggedTogether(Position one, Position other) {
    OptionalLong logged = Rank.loggedAt(one);
    return logged.isPresent() && logged.equals(Rank.loggedAt(other));
  }

  /**
   * Whether the row is of a snapshot for which the stream waits. Others may hold just a few rows.
   */
  public boolean isOfWholeSnapshot(Clues row) {
    return row.kind() == Clues.Kind.SNAPSHOT
        && (row.position() != Clues.UNKNOWN || reach.position() == Clues.UNKNOWN);
  }

  public long epoch() {
    return epoch;
  }

  /** Returns when the broker stored the last message. */
  public long storedAt() {
    return storedAt;
  }

  /** Whether the log's positions have fallen back for good, and no snapshot has followed. */
  public boolean hasRelapsed() {
    return relapse.lasting();
  }

  public PeerOrder copy() {
    PeerOrder copy = new PeerOrder();
    copy.epoch = epoch;
    copy.tick = tick;
    copy.storedAt = storedAt;
    copy.top = top;
    copy.floor = floor;
    copy.lifted = lifted;
    copy.snapshotAt = snapshotAt;
    copy.snapshotCommit = snapshotCommit;
    copy.deletesAreAnnounced = deletesAreAnnounced;
    copy.snapshotTime = snapshotTime;
    copy.inSnapshot = inSnapshot;
    copy.repeatsMayWin = repeatsMayWin;
    copy.chunk = chunk;
    copy.reach = reach;
    copy.reachAtFloor = reachAtFloor;
    copy.relapse = relapse;
    return copy;
  }

  /** Returns numbers and commas, which {@link #parse} reads. */
  public String text() {
    return Stream.of(
            epoch,
            tick,
            storedAt,
            top,
            floor,
            lifted,
            snapshotAt,
            snapshotCommit,
            snapshotTime,
            inSnapshot ? 1 : 0,
            deletesAreAnnounced ? 1 : 0,
            repeatsMayWin ? 1 : 0,
            chunk.text(),
            reach.text(),
            reachAtFloor.text(),
            relapse.text())
        .map(String::valueOf)
        .collect(Collectors.joining(","));
  }

  public static PeerOrder parse(String text) {
    PrimitiveIterator.OfLong numbers =
        Stream.of(text.split(",", -1)).mapToLong(Long::parseLong).iterator();
    PeerOrder order = new PeerOrder();
    order.epoch = numbers.nextLong();
    order.tick = numbers.nextLong();
    order.storedAt = numbers.nextLong();
    order.top = numbers.nextLong();
    order.floor = numbers.nextLong();
    order.lifted = numbers.nextLong();
    order.snapshotAt = numbers.nextLong();
    order.snapshotCommit = numbers.nextLong();
    order.snapshotTime = numbers.nextLong();
    order.inSnapshot = numbers.nextLong() == 1;
    order.deletesAreAnnounced = numbers.nextLong() == 1;
    order.repeatsMayWin = numbers.nextLong() == 1;
    order.chunk = Chunk.read(numbers);
    order.reach = Reach.read(numbers);
    order.reachAtFloor = Reach.read(numbers);
    order.relapse = Relapse.read(numbers);
    return order;
  }
}
