package dev.highwater.benchmarks;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExpectedIT {
  @Test
  void findsTwoSwappedValues() throws Exception {
    try (LocalDatabase source = LocalPostgres.shared().createDatabase("source");
        LocalDatabase target = LocalPostgres.shared().createDatabase("target")) {
      source.execute(Orders.DEFINITION);
      target.execute(Orders.DEFINITION);
      Orders.fill(source, 0, 100);
      Pipe.copy(source, "orders", target, "orders");
      Expected expected = new Expected(source, List.of("orders"), Shape.NARROW);
      expected.requireIn(target);

      target.execute("UPDATE orders SET customer = 83 - customer WHERE id IN (41, 42)");

      assertThatIllegalStateException()
          .isThrownBy(() -> expected.requireIn(target))
          .withMessageContaining("(41,42,");
    }
  }
}
