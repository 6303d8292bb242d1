package dev.highwater.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoundTest {
  @Test
  void theSeedAloneFixesThePlan() {
    assertThat(Round.plan(7, 200)).isEqualTo(Round.plan(7, 200)).isNotEqualTo(Round.plan(8, 200));
  }

  @Test
  void aPlanHasAsManyFaultsAsWereAskedFor() {
    for (int faults = 1; faults < 120; faults++) {
      List<Round> plan = Round.plan(faults, faults);
      long inBursts = plan.stream().flatMap(RoundTest::bursts).mapToLong(List::size).sum();
      assertThat(plan.size() + inBursts).isEqualTo(faults);
    }
  }

  @Test
  void noPartIsHitTwiceAtOnceAndLocksGetToExpire() {
    for (Round round : Round.plan(1, 2_000)) {
      bursts(round)
          .forEach(burst -> assertThat(burst).extracting(Fault::part).doesNotHaveDuplicates());
      assertThat(round.during().stream().flatMap(List::stream))
          .noneMatch(fault -> fault.part() == round.takeover().part())
          .noneMatch(fault -> fault.part() == Part.BROKER && fault.kind() == Fault.Kind.KILL);
    }
  }

  private static Stream<List<Fault>> bursts(Round round) {
    return Stream.concat(round.during().stream(), round.after().stream());
  }
}
