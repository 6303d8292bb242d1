package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each pair of databases, with values and keys that they print and sort differently. No broker
 * runs.
 */
class VerifyPairsIT {
  private static final String POSTGRES_TABLE =
      """
      CREATE TABLE things (name text, id uuid, a text, b text, flag boolean, n numeric, f real, d float8,
        raw bytea, doc jsonb, at timestamptz, day date, spot point, list float8[], pad char(4), PRIMARY KEY (name, id));
      INSERT INTO things SELECT (ARRAY['a', 'B', 'é', '_'])[n % 4 + 1] || n, md5(n::text)::uuid, 'x' || n, '', n % 2 = 0,
        n / 8.0, n * 0.1, n * 0.1, decode(md5(n::text), 'hex'), '{"b": 1.50, "a": [null]}', '2024-03-31 01:30:00.5+00', '2024-02-29',
        point(0.1, n), ARRAY[0.1, n], 'p' FROM generate_series(1, 100) n;
      CREATE TABLE keys (raw bytea, at timestamptz, flag boolean, n numeric(6, 2), day date, a text, PRIMARY KEY (raw, at, flag, n, day));
      INSERT INTO keys SELECT decode(md5(n::text), 'hex'), '2024-01-01 00:00:00.12+00', true, 100, '2024-01-01', n FROM generate_series(1, 40) n""";

  private static final String[] MYSQL_TABLE = {
    """
    CREATE TABLE things (name varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci, id bigint unsigned, a text, b text,
      flag tinyint(1), n decimal(12, 4), f float, d double, raw blob, doc json, at timestamp(3) NULL, day date, span time(2),
      bits bit(9), kind enum('z', 'a'), PRIMARY KEY (name, id))""",
    "CREATE TABLE numbers (n int PRIMARY KEY)",
    "INSERT INTO numbers VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
    """
    INSERT INTO things SELECT concat(elt(n % 4 + 1, 'a', 'B', 'é', '_'), n), 18446744073709551615 - n, concat('x', n), '', n % 2,
      n / 8, n * 0.1, n * 0.1, unhex(md5(n)), '{"b": 1.50, "a": [null, 1e2]}', '2024-03-31 01:30:00.5', '2024-02-29', '-838:00:00.5', 341, 'a'
    FROM (SELECT 1 + a.n + 10 * b.n AS n FROM numbers a, numbers b) hundred""",
    """
    CREATE TABLE `keys` (raw varbinary(16), at datetime(3), kind enum('z', 'a'), n decimal(6, 2), bits bit(3), a text,
      PRIMARY KEY (raw, at, kind, n, bits))""",
    "INSERT INTO `keys` SELECT unhex(md5(n)), '2024-01-01 00:00:00.12', 'a', 100, 2, n FROM numbers"
  };

  @TempDir Path dir;
  private final LocalDatabase postgres = LocalPostgres.shared().createDatabase("source");
  private final LocalDatabase toPostgres = LocalPostgres.shared().createDatabase("target");

  @AfterEach
  void drop() {
    postgres.close();
    toPostgres.close();
  }

  private Verification between(String source, String tables, String target, String more) {
    return Verification.of(
        dir,
        """
        name: pair
        source: {url: '%s', user: %s, tables: [%s]}
        target:
          url: %s
          user: %s
        %s
        """
            .formatted(source, userOf(source), tables, target, userOf(target), more));
  }

  private static String userOf(String url) {
    return url.startsWith("jdbc:mysql") ? LocalMySql.USER : LocalPostgres.USER;
  }

  @Test
  void aBitStringThatTheTargetHoldsOnlyTheStartOfIsNotEqual() {
    postgres.execute(
        "CREATE TABLE t (id int PRIMARY KEY, b varbit); INSERT INTO t VALUES (1, '101'), (2, '101')");
    Verification verify = between(postgres.url(), "public.t", toPostgres.url(), "").copied();
    toPostgres.execute("ALTER TABLE t ALTER b TYPE bit(3)");
    postgres.execute("UPDATE t SET b = '10111' WHERE id = 2");

    assertThat(verify.run(1))
        .contains("  different (id=2): b")
        .noneMatch(line -> line.contains("id=1"));
  }

  @Test
  void anEmptyTableDoesNotEqualOneThatHasRowsAndIsNoMirror() {
    postgres.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Verification verify = between(postgres.url(), "public.t", toPostgres.url(), "");
    verify.run(0);
    toPostgres.execute("CREATE TABLE t (id int)");
    verify.run(0);

    toPostgres.execute("INSERT INTO t VALUES (1)");
    assertThat(verify.run(1)).anyMatch(line -> line.contains("no mirror of it"));
  }

  @Test
  void postgresToMySql() {
    postgres.execute(POSTGRES_TABLE);
    try (LocalMySqlDatabase target = LocalMySql.shared().createDatabase("target")) {
      findsAndMends(
          between(postgres.url(), "public.*", target.url(), ""),
          postgres::execute,
          "keys",
          target::execute);
    }
  }

  @Test
  @DisabledOnOs(architectures = "aarch64", disabledReason = "9.5.3 is built only for x86-64")
  void theOldestPostgresToPostgres() {
    try (LocalDatabase source =
        LocalPostgres.shared(LocalPostgres.OLDEST).createDatabase("source")) {
      source.execute(POSTGRES_TABLE);
      findsAndMends(
          between(source.url(), "public.*", toPostgres.url(), ""),
          source::execute,
          "keys",
          toPostgres::execute);
      assertThat(
              source.query(
                  "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
          .isEmpty();
    }
  }

  @Test
  void mySqlToPostgres() {
    try (LocalMySqlDatabase source = LocalMySql.shared().createDatabase("source")) {
      source.execute(MYSQL_TABLE);
      source.execute(
          "SET sql_mode = ''", "UPDATE things SET day = '0000-00-00', b = 'a\\0b' WHERE a = 'x9'");
      findsAndMends(
          between(
              source.url(),
              source.name() + ".*",
              toPostgres.url(),
              "  zero-dates: null\n  nul-replacement: '?'"),
          source::execute,
          "`keys`",
          sql -> toPostgres.execute("SET search_path = " + source.name(), sql));
    }
  }

  @Test
  void mySqlToMySql() {
    try (LocalMySqlDatabase source = LocalMySql.shared().createDatabase("source");
        LocalMySqlDatabase target = LocalMySql.shared().createDatabase("target")) {
      source.execute(MYSQL_TABLE);
      String settings =
          """
            deletes: soft
          tables: {%1$s.things: {target: %2$s.things}, %1$s.keys: {target: %2$s.keys}}"""
              .formatted(source.name(), target.name());
      findsAndMends(
          between(
              source.url(),
              "%1$s.things, %1$s.keys".formatted(source.name()),
              target.url(),
              settings),
          source::execute,
          "`keys`",
          target::execute);
    }
  }

  private static void findsAndMends(
      Verification verify, Consumer<String> source, String keys, Consumer<String> target) {
    verify.copied().run(0);
    source.accept("DELETE FROM " + keys + " WHERE a = '1'");
    source.accept("UPDATE " + keys + " SET a = 'other' WHERE a = '2'");
    target.accept("UPDATE things SET b = NULL WHERE a = 'x1'");
    target.accept("UPDATE things SET a = 'X2' WHERE a = 'x2'");
    target.accept("UPDATE things SET a = 'x3 ' WHERE a = 'x3'");
    target.accept("UPDATE things SET a = '', b = 'x4' WHERE a = 'x4'");
    target.accept("UPDATE things SET n = n + 0.0001, d = d * 1.000000000000001 WHERE a = 'x5'");
    target.accept("UPDATE things SET doc = '{\"b\": \"1.50\", \"a\": [null]}' WHERE a = 'x6'");
    target.accept("UPDATE things SET name = 'A8' WHERE a = 'x8'");

    List<String> found = verify.run(1);

    assertThat(found)
        .anyMatch(
            line ->
                line.endsWith(
                    ".things: 100 rows, 1 missing, 1 extra, 6 different, 8 not confirmed"))
        .anyMatch(line -> line.endsWith(" rows, 1 extra, 1 different, 2 not confirmed"))
        .anyMatch(line -> line.matches(" {2}extra {5}\\(name=A8, .*"))
        .anyMatch(line -> line.matches(" {2}missing {3}\\(name=a8, .*"))
        .anyMatch(line -> line.startsWith("highwater run is not running"));
    assertThat(
            found.stream()
                .filter(line -> line.startsWith("  different (name="))
                .map(line -> line.replaceFirst(".*name=(.*?),.*: ", "$1: ")))
        .containsExactlyInAnyOrder("B1: b", "é2: a", "_3: a", "a4: a, b", "B5: n, d", "é6: doc");
    assertThat(found.get(found.size() - 1)).startsWith("Could not tell");
    verify.run(0, "--repair");
    verify.run(0);
  }

  @Test
  void whatTheSettingsChangeIsNoDifference() {
    postgres.execute(
        """
        CREATE TABLE people (id int PRIMARY KEY, name text, secret text, unwanted text, born timestamp,
          twice int GENERATED ALWAYS AS (id * 2) STORED);
        INSERT INTO people SELECT n, 'p' || n, 's', 'u', '2000-01-01' FROM generate_series(1, 30) n;
        CREATE TABLE codes (code text, label text); ALTER TABLE codes REPLICA IDENTITY FULL;
        INSERT INTO codes VALUES ('a', 'one'), ('A', 'two');
        CREATE TABLE visits (page text, at timestamp);
        INSERT INTO visits VALUES ('home', '2024-01-01'), ('home', '2024-01-01'), ('shop', NULL)""");
    toPostgres.execute(
        "CREATE TABLE persons (id numeric(9, 1) PRIMARY KEY, name char(9), born timestamptz, own int DEFAULT 7)",
        "CREATE TABLE visits (page text, at timestamptz, _hw_row text PRIMARY KEY)");
    Verification verify =
        between(
                postgres.url(),
                "public.*",
                toPostgres.url(),
                """
                  deletes: soft
                tables:
                  public.people: {target: public.persons, exclude: [secret]}
                  public.codes: {key: [code]}
                  public.visits: {append-only: true}""")
            .copied();
    postgres.execute("DELETE FROM people WHERE id = 30");
    toPostgres.execute("UPDATE persons SET _hw_deleted = true WHERE id = 30");
    assertThat(verify.run(0))
        .contains(
            "public.people: 29 rows, equal",
            "public.codes: 2 rows, equal",
            "public.visits: 3 rows, equal");

    toPostgres.execute(
        "UPDATE persons SET _hw_deleted = id < 10 WHERE id IN (9, 30); UPDATE persons SET name = 'x' WHERE id > 20 AND id < 25",
        "UPDATE codes SET label = 'one'",
        "UPDATE visits SET page = 'shop' WHERE _hw_row = (SELECT min(_hw_row) FROM visits)");
    assertThat(verify.run(1, "public.codes", "public.v*"))
        .contains("  different (code=A): label", "  missing   (home, 2024-01-01T00:00:00)")
        .contains("public.visits: 3 rows, 1 missing, 1 extra, 2 not confirmed");
    assertThat(verify.run(0, "public.people", "--from", "10", "--to", "20", "--rate", "1000"))
        .contains("public.people: 11 rows, equal");
    assertThat(verify.run(0, "public.people", "--repair", "--show", "1"))
        .startsWith(
            "public.people: 29 rows, 1 missing, 1 extra, 4 different, 6 repaired",
            "  extra     (id=30.0)",
            "  and 5 more");
    assertThat(toPostgres.query("SELECT id, own FROM persons WHERE _hw_deleted"))
        .containsExactly("30.0|7");

    assertThat(verify.run(2, "public.people", "--from", "ten").get(0))
        .contains("--from and --to take values of id");
    assertThat(verify.run(2, "public.people", "--from", "20", "--to", "10").get(0))
        .contains("--from 20 is above --to 10");
    assertThat(verify.run(2, "--from", "1").get(0)).contains("Name one");
    assertThat(verify.run(2, "public.visits", "--to", "1").get(0)).contains("append-only");
    assertThat(verify.run(2, "public.persons").get(0)).contains("No table that");

    toPostgres.execute("ALTER TABLE persons DROP born; DROP TABLE codes");
    assertThat(String.join("\n", verify.run(1)))
        .contains("The target lacks its columns born", "The target has no mirror of it");
  }

  @Test
  void aRepairThatDoesNotHoldSaysWhy() {
    postgres.execute(
        "CREATE TABLE tags (tag text PRIMARY KEY, n int); INSERT INTO tags VALUES ('a', 1), ('b', 2)");
    toPostgres.execute(
        "CREATE EXTENSION citext; CREATE TABLE tags (tag citext PRIMARY KEY, n int CHECK (n < 10))");
    Verification verify = between(postgres.url(), "public.*", toPostgres.url(), "").copied();
    postgres.execute("INSERT INTO tags VALUES ('A', 3); UPDATE tags SET n = 10 WHERE tag = 'b'");

    assertThat(verify.run(1, "--repair"))
        .anyMatch(
            line ->
                line.startsWith(
                    "  missing   (tag=A). Not repaired: The target takes this key for another"))
        .anyMatch(
            line ->
                line.startsWith("  different (tag=b): n. Not repaired: ")
                    && line.contains("tags_n_check"));
    assertThat(toPostgres.query("SELECT tag, n FROM tags ORDER BY n"))
        .containsExactly("a|1", "b|2");
  }
}
