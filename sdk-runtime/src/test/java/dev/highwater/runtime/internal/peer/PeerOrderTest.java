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
    for (int seed = 1; seed <= 2_000; seed++) {
      ProducerModel model = new ProducerModel(new Random(seed));
      assertThat(model.target()).as("seed " + seed).isEqualTo(model.source());
    }
  }
}
