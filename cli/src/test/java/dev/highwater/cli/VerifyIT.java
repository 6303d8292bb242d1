package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.LocalBroker;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Beside a running pipeline, while the source is written to. */
@Execution(ExecutionMode.CONCURRENT)
class VerifyIT {
  private static final String QUIET = " FROM accounts WHERE id > 1e9";

  @TempDir Path dir;

  @Test
  void underLiveWritesItFindsJustTheDamageAndMendsIt() throws InterruptedException {
    try (Plant plant = new Plant(dir)) {
      Verification verify =
          Verification.of(
              dir,
              new Mirror(plant.source, plant.target)
                  .yaml("public.*", LocalBroker.shared().nameServer()));
      Pipeline pipeline;
      try (Load load = new Load(plant.source, 20_000)) {
        plant.source.execute(
            "INSERT INTO accounts SELECT 1e9 + n, 100 * n, 0 FROM generate_series(1, 4) n");
        plant.start(plant.capture());
        pipeline = plant.start(plant.mirrorTo(plant.target));
        Plant.catchUp(pipeline);

        plant.target.execute(
            "UPDATE accounts SET balance = 300 - balance WHERE id IN (1000000001, 1000000002)",
            "DELETE FROM accounts WHERE id = 1000000003",
            "INSERT INTO accounts (id, balance, round) VALUES (1000000009, 300, 0)");
        String totals = "SELECT count(*), sum(balance)" + QUIET;
        assertThat(plant.target.query(totals)).isEqualTo(plant.source.query(totals));
        load.awaitMore();

        List<String> found = verify.run(1);
        assertThat(found.get(0)).endsWith(" rows, 1 missing, 1 extra, 2 different");
        assertThat(found)
            .contains(
                "  different (id=1000000001): balance",
                "  different (id=1000000002): balance",
                "  missing   (id=1000000003)",
                "  extra     (id=1000000009)");
        assertThat(found.get(found.size() - 1)).startsWith("Not equal");

        assertThat(verify.run(0, "--repair").get(0))
            .endsWith("1 missing, 1 extra, 2 different, 4 repaired");
        String rows = "SELECT id, balance" + QUIET + " ORDER BY id";
        assertThat(plant.target.query(rows)).isEqualTo(plant.source.query(rows));
        plant.source.execute("UPDATE accounts SET round = 1 WHERE id > 1e9");
      }
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, "accounts");
      assertThat(verify.run(0).get(0)).endsWith(" rows, equal");
    }
  }

  @Test
  void aParkedRowKeepsNoOtherFromBeingDecidedAndOnceDiscardedIsToldOfUntilItIsMended()
      throws InterruptedException {
    try (Plant plant = new Plant(dir)) {
      plant.source.execute(
          "CREATE TABLE items (id int PRIMARY KEY, price int); INSERT INTO items VALUES (1, 1), (2, 2)");
      plant.start(plant.capture());
      Plant.catchUp(plant.start(plant.mirrorTo(plant.target)));
      plant.target.execute(
          "ALTER TABLE items ADD CONSTRAINT cheap CHECK (price < 10); UPDATE items SET price = 3 WHERE id = 2");
      plant.source.execute("UPDATE items SET price = 10 WHERE id = 1");

      Verification verify =
          Verification.of(
              dir,
              new Mirror(plant.source, plant.target)
                  .yaml("public.*", LocalBroker.shared().nameServer()));
      List<String> found = verify.run(1, "--repair");

      assertThat(found.get(0)).isEqualTo("public.items: 2 rows, 1 different, 1 parked, 1 repaired");
      assertThat(found)
          .anyMatch(line -> line.startsWith("  parked    (id=1): ") && line.contains("cheap"));

      String file = verify.file().toString();
      Answer.to("parked", "discard", file, "--all").shows(0, "Discarded 1 change.");
      verify.run(0, "public.items", "--from", "2");
      verify.run(1);
      Answer.to("wait", file)
          .shows(0, "Caught up, but for 1 discarded change.", "discarded, run: highwater verify");
      Answer.toStatus(file, "--json").shows(0, "\"discarded\":1");
      plant.target.execute("ALTER TABLE items DROP CONSTRAINT cheap");
      verify.run(0, "--repair");
      Answer.to("wait", file).shows(0, "Caught up.");
    }
  }
}
