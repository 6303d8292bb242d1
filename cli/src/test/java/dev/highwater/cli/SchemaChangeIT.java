package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Notice;
import dev.highwater.jdbc.JdbcSink;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.servers.LocalDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class SchemaChangeIT {
  /** By table: DDL that changes rows, and logs none of that. */
  static final Map<String, String> UNLOGGED =
      Map.ofEntries(
          Map.entry(
              "defaulted",
              "ALTER TABLE %s ADD c int DEFAULT 7; ALTER TABLE %1$s ALTER c DROP DEFAULT"),
          Map.entry("volatile", "ALTER TABLE %s ADD c uuid DEFAULT gen_random_uuid()"),
          Map.entry("rewritten", "ALTER TABLE %s ALTER n TYPE int USING n * 2"),
          Map.entry("widened", "ALTER TABLE %s ALTER n TYPE bigint USING n * 10000000000"),
          Map.entry("renamed", "ALTER TABLE %s RENAME n TO m"),
          Map.entry(
              "swapped",
              "ALTER TABLE %s RENAME n TO x; ALTER TABLE %1$s RENAME k TO n; ALTER TABLE %1$s RENAME x TO k"),
          Map.entry("readded", "ALTER TABLE %s DROP n; ALTER TABLE %1$s ADD n int"),
          Map.entry(
              "recreated",
              "DROP TABLE %s; CREATE TABLE %1$s (id int PRIMARY KEY, n int, k int); INSERT INTO %1$s VALUES (9, 9, 9)"),
          Map.entry("relabelled", "ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'"),
          Map.entry(
              "attached",
              "CREATE TABLE side.p (LIKE %s); INSERT INTO side.p VALUES (50, 1, 1); ALTER TABLE %1$s ATTACH PARTITION side.p FOR VALUES IN (50)"),
          Map.entry("detached", "ALTER TABLE %s DETACH PARTITION side.%1$s_1"),
          Map.entry("emptied", "TRUNCATE side.%s_1"),
          Map.entry("filled", "ALTER TABLE %s ADD c int DEFAULT 7"),
          Map.entry(
              "visited",
              "CREATE TABLE side.v PARTITION OF %s FOR VALUES IN (60); INSERT INTO %1$s VALUES (60, 1, 1); DROP TABLE side.v"));

  /** By table: DDL after which a copy would be a waste. */
  static final Map<String, String> HARMLESS =
      Map.of(
          "added", "ALTER TABLE %s ADD c int",
          "dropped", "ALTER TABLE %s DROP n; INSERT INTO %1$s VALUES (7, 7)",
          "vacuumed", "VACUUM FULL %s",
          "truncated", "TRUNCATE %s; INSERT INTO %1$s VALUES (7, 7, 7)",
          "indexed", "CREATE INDEX ON %s (n); ALTER TYPE size ADD VALUE 'l'",
          "grown", "CREATE TABLE side.g PARTITION OF %s FOR VALUES IN (70)");

  static final Set<String> PARTITIONED =
      Set.of("attached", "detached", "emptied", "filled", "visited", "grown");

  @TempDir Path dir;

  @Test
  void ddlWithNoWriteBehindItEndsEqualAndCopiesOnlyWhatItMust() throws Exception {
    try (Plant plant = new Plant(dir)) {
      Map<String, String> all = new TreeMap<>(UNLOGGED);
      all.putAll(HARMLESS);
      plant.source.execute(
          "CREATE SCHEMA side; CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE size AS ENUM ('s')");
      plant.source.execute(
          all.keySet().stream().map(SchemaChangeIT::creation).toArray(String[]::new));
      plant.source.execute(
          "ALTER TABLE relabelled ADD m mood[] DEFAULT '{ok}'; ALTER TABLE indexed ADD s size DEFAULT 's'");
      Set<String> copied = ConcurrentHashMap.newKeySet();
      plant.start(plant.capture().from(plant.postgres().tables("public.*")));
      Pipeline pipeline =
          plant.start(
              plant
                  .mirrorTo(plant.target)
                  .handlers(
                      Handler.on("public.*").withBackfill().each(change -> {}),
                      Handler.on("public.*")
                          .notices(
                              notice -> {
                                if (notice instanceof Notice.BackfillFinished finished) {
                                  copied.add(finished.table().name());
                                }
                              })));
      Plant.catchUp(pipeline);
      assertThat(copied).isEqualTo(all.keySet());
      copied.clear();

      plant.source.execute(
          all.entrySet().stream()
              .map(ddl -> ddl.getValue().formatted(ddl.getKey()))
              .toArray(String[]::new));
      Plant.catchUp(pipeline);

      plant.assertEqual(plant.target, all.keySet().toArray(String[]::new));
      assertThat(copied).containsExactlyInAnyOrderElementsOf(UNLOGGED.keySet());

      plant.stopAgent();
      plant.source.execute(
          "ALTER TABLE dropped ADD n int",
          "ALTER TABLE renamed ADD n int",
          "ALTER TABLE added RENAME n TO x",
          "UPDATE added SET x = 99",
          "ALTER TABLE added RENAME x TO n");
      plant.start(plant.capture().from(plant.postgres().tables("public.*")));
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, "dropped", "renamed", "added");
    }
  }

  static String creation(String table) {
    return ("CREATE TABLE %s (id int PRIMARY KEY, n int NOT NULL, k int)"
            + (PARTITIONED.contains(table)
                ? " PARTITION BY LIST (id); CREATE TABLE side.%1$s_1 PARTITION OF %1$s FOR VALUES IN (1); CREATE TABLE side.%1$s_2 PARTITION OF %1$s FOR VALUES IN (2)"
                : "")
            + "; INSERT INTO %1$s VALUES (1, 10, 100), (2, 20, 200)")
        .formatted(table);
  }

  @Test
  void aTableThatCannotBeCapturedIsHeldWithItsFixWhileTheOthersFlow() throws Exception {
    try (Plant plant = new Plant(dir)) {
      LocalDatabase source = plant.source;
      source.execute(
          creation("t_first"),
          creation("named"),
          "CREATE PUBLICATION dba FOR TABLE t_first, named");
      plant.start(
          plant
              .capture()
              .from(plant.postgres().tables("public.t_*", "public.named").publication("dba")));
      Pipeline pipeline = plant.start(plant.mirrorTo(plant.target));
      Plant.catchUp(pipeline);

      source.execute(creation("t_second"), "DROP TABLE named");
      Mirror.patiently()
          .untilAsserted(
              () ->
                  assertThat(String.join("\n", pipeline.holdUps()))
                      .contains(
                          "ALTER PUBLICATION \"dba\" ADD TABLE ONLY \"public\".\"t_second\";",
                          "The source has no table public.named"));
      source.execute("INSERT INTO t_first VALUES (3, 3, 3)");
      Mirror.patiently().until(() -> Mirror.count(plant.target, "t_first") == 3);
      assertThat(pipeline.awaitCaughtUp(Duration.ofSeconds(3))).isFalse();

      source.execute(
          creation("named"),
          "DELETE FROM named WHERE id = 1",
          "ALTER PUBLICATION dba ADD TABLE t_second, named");
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, "t_first", "t_second", "named");
    }
  }

  @Test
  void newTablesAreCopiedAndALostKeyNeverKeepsTheApplicationFromWriting() throws Exception {
    try (Plant plant = new Plant(dir)) {
      LocalDatabase source = plant.source;
      source.execute(creation("t"), creation("rekeyed"));
      plant.start(plant.capture());
      Pipeline pipeline = plant.start(plant.mirrorTo(plant.target));
      Plant.catchUp(pipeline);

      source.execute(
          creation("fresh"),
          "CREATE TABLE keyless AS SELECT 1 AS id",
          "ALTER TABLE t DROP CONSTRAINT t_pkey");
      Mirror.patiently()
          .untilAsserted(
              () ->
                  assertThat(String.join("\n", pipeline.holdUps()))
                      .contains(
                          "public.t has no primary key", "public.keyless has no primary key"));
      source.execute(
          "UPDATE keyless SET id = 2",
          "DELETE FROM t WHERE id = 1",
          "ALTER TABLE t ADD PRIMARY KEY (id)",
          "ALTER TABLE keyless ADD PRIMARY KEY (id)",
          "ALTER TABLE rekeyed DROP CONSTRAINT rekeyed_pkey, ADD PRIMARY KEY (id, n)",
          "INSERT INTO rekeyed VALUES (1, 11, 0)");
      Plant.catchUp(pipeline);
      plant.assertEqual(plant.target, "t", "fresh", "keyless", "rekeyed");
    }
  }

  @Test
  void aStrictTargetTellsWhoeverWaitsTheDdlAndResumesOnceItIsRun() throws Exception {
    try (Plant plant = new Plant(dir)) {
      plant.source.execute(creation("t"));
      plant.start(plant.capture());
      plant.start(
          plant
              .mirrorTo(plant.target)
              .to(JdbcSink.at(plant.target.url()).user(plant.target.user()).strictSchema()));
      try (RemoteControl elsewhere = plant.mirrorTo(plant.target).attach()) {
        Pattern ddl = Pattern.compile("CREATE TABLE[^;]*;");
        String told =
            Mirror.patiently()
                .until(
                    () -> String.join("\n", elsewhere.holdUps()), text -> ddl.matcher(text).find());
        plant.target.execute(ddl.matcher(told).results().findFirst().orElseThrow().group());
        Plant.catchUp(elsewhere);
        plant.assertEqual(plant.target, "t");
        Mirror.patiently().untilAsserted(() -> assertThat(elsewhere.holdUps()).isEmpty());
      }
    }
  }
}
