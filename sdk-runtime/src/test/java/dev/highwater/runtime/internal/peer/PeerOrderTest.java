package dev.highwater.runtime.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Position;
import dev.highwater.formats.peer.Clues;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PeerOrderTest {
  private static final long NONE = Clues.UNKNOWN;

  private final PeerOrder queue = new PeerOrder();
  private long clock = 1_800_000_000_000L;

  private static Clues streamed(long lsn) {
    return new Clues(Clues.Kind.STREAMED, lsn, NONE, NONE, NONE, true);
  }

  private static Clues committed(long lsn, long past, long time) {
    return new Clues(Clues.Kind.STREAMED, lsn, past, time, time, true);
  }

  private static Clues snapshot(long lsn, long producedAt) {
    return new Clues(
        lsn == NONE ? Clues.Kind.INCREMENTAL_SNAPSHOT : Clues.Kind.SNAPSHOT,
        lsn,
        NONE,
        NONE,
        producedAt,
        true);
  }

  /** A flattened row with no {@code __ts_ms} and no {@code __deleted}. */
  private static Clues flattened(Clues.Kind kind, long position, long sourceTime) {
    return new Clues(kind, position, position, sourceTime, NONE, false);
  }

  private static Clues tombstone() {
    return flattened(Clues.Kind.TOMBSTONE, NONE, NONE);
  }

  private Position place(Clues clues) {
    return queue.place(clues, clock, 1, null).position();
  }

  @Test
  void streamedChangesCompareByTheLogAndTiesByTheQueue() {
    Position later = place(streamed(200));
    Position earlier = place(streamed(100));
    Position tie = place(streamed(200));
    assertThat(List.of(earlier, later, tie)).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aChangeWithNoPositionStandsWhereItsQueueHasIt() {
    assertThat(
            List.of(
                place(streamed(200)),
                place(streamed(NONE)),
                place(streamed(NONE)),
                place(streamed(150))))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void changesThatFollowASnapshotWinFromLowerDownAndKeepTheLogsOrder() {
    Position row = place(snapshot(1000, NONE));
    Position second = place(streamed(950));
    Position first = place(streamed(900));
    Position beyond = place(streamed(1000));
    assertThat(List.of(row, first, second, beyond)).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aSnapshotRowThatComesAgainLosesAndAFreshOneWins() {
    place(snapshot(1000, NONE));
    Position change = place(streamed(900));
    Position unplaced = place(streamed(NONE));
    assertThat(place(snapshot(1000, NONE))).isLessThan(change).isLessThan(unplaced);
    assertThat(place(snapshot(1100, NONE))).isGreaterThan(unplaced);
  }

  @Test
  void theProducersClockTellsARepeatedIncrementalRowFromAFreshOne() {
    place(snapshot(NONE, 10));
    Position change = place(committed(900, 800, 20));
    assertThat(place(snapshot(NONE, 10))).isLessThan(change);
    assertThat(place(snapshot(NONE, 30))).isGreaterThan(change);
  }

  @Test
  void anotherRowsSnapshotDoesNotLiftAStaleChange() {
    Position newer = place(streamed(200));
    place(snapshot(NONE, NONE));
    assertThat(queue.place(streamed(100), clock, 1, newer).position()).isLessThan(newer);
  }

  @Test
  void aKeyThatMovesToAQueueWithNoSnapshotIsNotIgnored() {
    Position row = place(snapshot(1000, NONE));
    assertThat(new PeerOrder().place(streamed(1000), clock - 5, 1, null).position())
        .isGreaterThan(row);
  }

  @Test
  void withNoPositionsAKeyThatMovesFollowsTheBrokersClock() {
    place(streamed(NONE));
    Position last = place(streamed(NONE));
    assertThat(new PeerOrder().place(streamed(NONE), ++clock, 1, null).position())
        .isGreaterThan(last);
  }

  @Test
  void whatFollowedAChangeWithNoPositionWinsAgainWhenBothAreRepeated() {
    for (Clues unplaced : List.of(tombstone(), committed(NONE, NONE, 20))) {
      PeerOrder order = new PeerOrder();
      long made = unplaced.producedAt() == NONE ? NONE : 30;
      Clues next = new Clues(Clues.Kind.STREAMED, 200, 200, 30, made, false);
      order.place(unplaced, clock, 1, null);
      order.place(next, clock, 1, null);
      order.place(committed(300, 300, 40), clock, 1, null);
      Position repeat = order.place(unplaced, clock, 1, null).position();
      assertThat(order.place(next, clock, 1, repeat).position()).isGreaterThan(repeat);
    }
  }

  @Test
  void aBatchThatIsSentAgainWithItsOldTimesBringsBackTheRowThatItsTombstoneTook() {
    Position untouched = place(committed(100, NONE, 10));
    place(tombstone());
    place(committed(300, NONE, 30));
    place(committed(400, NONE, 40));

    Position repeat = place(tombstone());

    assertThat(queue.place(committed(300, NONE, 30), clock, 1, repeat).position())
        .isGreaterThan(repeat);
    assertThat(queue.place(committed(100, NONE, 10), clock, 1, untouched).position())
        .isLessThan(repeat);
  }

  @Test
  void aTombstoneInAnotherQueueDeletesOnlyAnEarlierRow() {
    Position row = place(streamed(200));
    assertThat(new PeerOrder().place(tombstone(), clock, 1, null).doubtful()).isTrue();
    assertThat(new PeerOrder().place(tombstone(), clock + 1, 1, row).position()).isGreaterThan(row);
    assertThat(new PeerOrder().place(tombstone(), clock - 1, 1, row).position()).isLessThan(row);
  }

  @Test
  void tombstonesCountOnceTheProducerStopsAnnouncingDeletes() {
    place(streamed(100));
    assertThat(queue.ignoresTombstones()).isTrue();
    place(flattened(Clues.Kind.STREAMED, 200, 10));
    assertThat(queue.ignoresTombstones()).isFalse();
  }

  @Test
  void theSourcesTimeTellsALateSnapshotRowFromOneAfterAFailover() {
    Position change = place(flattened(Clues.Kind.STREAMED, 200, 20));
    assertThat(place(flattened(Clues.Kind.SNAPSHOT, 100, 10))).isLessThan(change);
    assertThat(place(flattened(Clues.Kind.SNAPSHOT, 100, 30))).isGreaterThan(change);
  }

  @Test
  void aSnapshotRowWithOnlyATimeLosesWhenItComesAgain() {
    place(flattened(Clues.Kind.SNAPSHOT, NONE, 10));
    place(flattened(Clues.Kind.SNAPSHOT, NONE, 11));
    Position change = place(flattened(Clues.Kind.STREAMED, 200, 20));
    assertThat(place(flattened(Clues.Kind.SNAPSHOT, NONE, 10))).isLessThan(change);
    assertThat(place(flattened(Clues.Kind.SNAPSHOT, NONE, 11))).isLessThan(change);
    // A fresh one, from a producer whose clock is behind the source's.
    assertThat(place(flattened(Clues.Kind.SNAPSHOT, NONE, 15))).isGreaterThan(change);
  }

  @Test
  void aTruncateFollowsASnapshotsRowUnlessItIsARepeat() {
    Clues truncate = new Clues(Clues.Kind.STREAMED, 100, NONE, 10, NONE, true);
    queue.placeTruncate(truncate, clock);
    Position insert = place(committed(200, 150, 20));
    Position row = place(snapshot(NONE, 30));
    assertThat(queue.placeTruncate(truncate, clock).position()).isLessThan(insert);
    assertThat(queue.placeTruncate(committed(190, 210, 40), clock).position()).isGreaterThan(row);
  }

  @Test
  void aReplayStartsNoEpoch() {
    Position change = queue.placeAgain(streamed(1100), clock, 1, null).position();
    assertThat(queue.placeAgain(snapshot(1000, NONE), clock, 1, change).position())
        .isLessThan(change);
    assertThat(queue.epoch()).isZero();
  }

  @Test
  void onlyASnapshotThatTheStreamWaitsForIsWhole() {
    assertThat(queue.isOfWholeSnapshot(flattened(Clues.Kind.SNAPSHOT, NONE, 10))).isTrue();
    place(streamed(100));
    assertThat(queue.isOfWholeSnapshot(snapshot(200, NONE))).isTrue();
    assertThat(queue.isOfWholeSnapshot(snapshot(NONE, NONE))).isFalse();
    assertThat(queue.isOfWholeSnapshot(flattened(Clues.Kind.SNAPSHOT, NONE, 10))).isFalse();
  }

  @Test
  void anUnreadableMessageMovesNothing() {
    Position newer = place(streamed(200));
    assertThat(queue.setAside(clock)).isGreaterThan(newer);
    assertThat(place(streamed(100))).isLessThan(newer);
  }

  @Test
  void repeatsAndLongTransactionsAreNoRelapse() {
    place(committed(9000, 8000, 50_000));
    for (int i = 0; i < 500; i++) {
      place(committed(100 + i, 90 + i, 1_000 + i));
      place(committed(100 + i, 9100 + i, 60_000 + 1_000L * i));
    }
    assertThat(queue.hasRelapsed()).isFalse();
  }

  @Test
  void aFailoverIsNoticedAndASnapshotEndsIt() {
    Position old = place(committed(9000, 8000, 50_000));
    place(committed(100, 90, 70_000));
    assertThat(queue.hasRelapsed()).isTrue();

    Position row = place(snapshot(200, 80_000));
    assertThat(queue.hasRelapsed()).isFalse();
    assertThat(List.of(old, row, place(committed(190, 100, 90_000)))).isSorted();
  }

  @Test
  void withOnlyLsnsAFailoverShowsInAChangeThatLosesToAnOlderOne() {
    Position old = place(committed(9000, NONE, 50_000));
    place(committed(100, NONE, 70_000));
    assertThat(queue.hasRelapsed()).isFalse();
    queue.place(committed(110, NONE, 70_001), clock, 1, old);
    assertThat(queue.hasRelapsed()).isTrue();
  }

  @Test
  void everyHistoryOfAProducerEndsInTheSourcesRows() {
    for (int seed = 1; seed <= 5_000; seed++) {
      ProducerModel model = new ProducerModel(new Random(seed));
      assertThat(model.target()).as("seed " + seed).isEqualTo(model.source());
    }
  }
}
