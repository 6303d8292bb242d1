package dev.highwater.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Position;
import dev.highwater.cli.verify.CatchUp.Reach;
import dev.highwater.cli.verify.Look.Verdict;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookTest {
  /** The source had the row 1, and the target the row 2 at version 5. */
  private static final Look EARLIER = look(1, 2, 5);

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "the change arrived,             1, 1, 6, SOURCE,  false, EQUAL,       EQUAL",
    "the target is one change behind, 3, 1, 6, SOURCE, false, EQUAL,       EQUAL",
    "nothing moved,                  1, 2, 5, SOURCE,  false, WRONG,       WRONG",
    "only the source moved,          3, 2, 5, SOURCE,  false, OPEN,        WRONG",
    "the row is hot,                 4, 3, 6, SOURCE,  false, OPEN,        CHANGING",
    "the row flips between values,   1, 2, 6, SOURCE,  false, OPEN,        CHANGING",
    "a truncate took the row,        1, 0, 0, SOURCE,  false, OPEN,        CHANGING",
    "its change is parked,           1, 2, 5, SOURCE,  true,  OPEN,        PARKED",
    "the producer gives no mark,     1, 2, 5, BROKER,  false, OPEN,        WRONG",
    "that producer may be slow,      3, 2, 5, BROKER,  false, OPEN,        UNCONFIRMED",
    "the pipeline is behind,         1, 2, 5, UNKNOWN, false, UNCONFIRMED, UNCONFIRMED"
  })
  void judges(
      String story,
      long source,
      long target,
      long version,
      Reach reach,
      boolean parked,
      Verdict atFirst,
      Verdict atLast) {
    Look now = look(source, target, version);

    assertThat(now.after(EARLIER, reach, parked, false)).as(story).isEqualTo(atFirst);
    assertThat(now.after(EARLIER, reach, parked, true)).as(story).isEqualTo(atLast);
  }

  private static Look look(long source, long target, long version) {
    return new Look(source, target, target != Comparison.ABSENT, new Position(1, version, 1));
  }
}
