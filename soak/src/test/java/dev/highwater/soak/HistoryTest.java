package dev.highwater.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final List<String> TRUTH =
      List.of("t|INSERT|1|1", "t|INSERT|2|2", "t|UPDATE|1|3", "t|TRUNCATE|0|0", "t|INSERT|3|4");

  @Test
  void rowsMayOvertakeEachOther() {
    assertThat(differences(1, 0, 2, 3, 4)).isEmpty();
  }

  @Test
  void aLossIsFoundEvenIfARepeatMakesUpTheCount() {
    assertThat(differences(0, 0, 2, 3, 4))
        .containsExactly(
            "t 1 after 0 truncate(s): after 1 equal change(s), the source has [UPDATE 3] and the handler [INSERT 1, UPDATE 3].",
            "t 2 after 0 truncate(s): after 0 equal change(s), the source has [INSERT 2] and the handler [].");
  }

  @Test
  void aRowsChangesMayNotSwap() {
    assertThat(differences(2, 1, 0, 3, 4)).singleElement().asString().startsWith("t 1 ");
  }

  @Test
  void noChangeMayCrossATruncate() {
    assertThat(differences(0, 1, 2, 4, 3)).hasSize(2).allMatch(text -> text.startsWith("t 3 "));
  }

  @Test
  void aRepeatedTruncateIsFound() {
    assertThat(differences(0, 1, 2, 3, 4, 3)).singleElement().asString().contains("TRUNCATE");
  }

  private static List<String> differences(int... handled) {
    return new History(TRUTH)
        .differencesTo(new History(IntStream.of(handled).mapToObj(TRUTH::get).toList()));
  }
}
