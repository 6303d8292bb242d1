package dev.highwater.benchmarks;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Shape;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HistoriesTest {
  private static final Event FIRST = update("1", "1.50", "10.500000Z");
  private static final Event SECOND = update("1", "2.00", "10.000000Z");
  private static final Event OTHER = update("2", "3.00", "10.000000Z");

  private final Histories source = of(FIRST, SECOND, OTHER);

  private static Event update(String id, String total, String seconds) {
    return new Event(
        'u',
        "orders",
        1,
        List.of(id, "7", "paid", "1", total, "true", "2025-01-01T00:00:" + seconds));
  }

  private static Histories of(Event... events) {
    Histories histories = new Histories(Shape.NARROW);
    Stream.of(events).forEach(histories::add);
    return histories;
  }

  @Test
  void acceptsAnyOrderBetweenRowsAndShorterFractions() {
    Histories published = of(OTHER, update("1", "1.5", "10.5Z"), update("1", "2", "10Z"));
    assertThatCode(() -> source.requireSame(published)).doesNotThrowAnyException();
  }

  @Test
  void refusesWhatIsReorderedLostRepeatedAlteredOrAdded() {
    for (Histories published :
        List.of(
            of(SECOND, FIRST, OTHER),
            of(SECOND, OTHER),
            of(FIRST, SECOND),
            of(FIRST, FIRST, SECOND, OTHER),
            of(update("1", "1.50", "10.05Z"), SECOND, OTHER),
            of(FIRST, SECOND, OTHER, update("3", "1.00", "10Z")))) {
      assertThatIllegalStateException().isThrownBy(() -> source.requireSame(published));
    }
  }
}
