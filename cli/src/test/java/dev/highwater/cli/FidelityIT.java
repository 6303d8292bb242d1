package dev.highwater.cli;

import static dev.highwater.cli.Commands.highwater;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One source and two targets, of which only one has the source's own types. No two of the JVMs and
 * databases agree on zone, locale or output style.
 */
class FidelityIT {
  private static final String AWKWARD = "\"My Schema\".\"Or\"\"der.s? 'x'\"";

  private static Commands commands;
  private static LocalDatabase source;
  private static LocalDatabase withTypes;
  private static LocalDatabase withoutTypes;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    commands = new Commands(dir);
    source = LocalPostgres.shared().createDatabase("fidelity");
    withTypes = LocalPostgres.shared().createDatabase("with_types");
    withoutTypes = LocalPostgres.shared().createDatabase("without_types");
    withTypes.execute(script("user-types.sql"));
    source.execute(
        script("user-types.sql"),
        script("values.sql"),
        "CALL fill(0)",
        """
        CREATE SCHEMA "My Schema";
        CREATE TABLE %1$s ("select" int, "Key ?" text, "a""b" text, "x.y" int, "I" int, i int,
          "$1; --" text, "größe {d}" text, PRIMARY KEY ("Key ?", "select"));
        INSERT INTO %1$s VALUES (1, 'a''?', 'b', 2, 3, 4, 'c', 'd'), (2, '', NULL, 2, 3, 4, '', '');
        CREATE TABLE events (id int, day date, note text, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
        CREATE TABLE early PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
        CREATE TABLE late (note text, day date NOT NULL, id int NOT NULL);
        ALTER TABLE events ATTACH PARTITION late DEFAULT;
        INSERT INTO events VALUES (1, '2023-01-01', 'early'), (2, '2025-01-01', 'late');
        CREATE TABLE emptied AS SELECT n AS id FROM generate_series(1, 100) n;
        ALTER TABLE emptied ADD PRIMARY KEY (id);
        CREATE TABLE prices (id numeric PRIMARY KEY, note text);
        INSERT INTO prices SELECT n + 0.0, 'n' || n FROM generate_series(1, 20) n;
        CREATE TABLE documents (id int PRIMARY KEY, title text, body jsonb);
        INSERT INTO documents SELECT id, 'first', jsonb_agg(md5(id || '/' || n))
          FROM generate_series(1, 3) id, generate_series(1, 3000) n GROUP BY id;
        """
            .formatted(AWKWARD));
    configure(source, "Asia/Kathmandu", "SQL, DMY", "sql_standard");
    configure(withTypes, "America/St_Johns", "German, DMY", "iso_8601");
    configure(withoutTypes, "Pacific/Chatham", "Postgres, YMD", "sql_standard");

    String tables = "typed.*, My Schema.*, public.e*s, public.emptied, public.prices, public.doc*";
    String nameServer = LocalBroker.shared().nameServer();
    String one = commands.file("one.yaml", new Mirror(source, withTypes).yaml(tables, nameServer));
    String two =
        commands.file("two.yaml", new Mirror(source, withoutTypes).yaml(tables, nameServer));
    ChildJvm agent =
        commands.start(in("tr", "TR", "", "Pacific/Kiritimati", highwater("capture", one)));
    commands.start(in("th", "TH", "TH", "Asia/Kathmandu", highwater("sink", one)));
    commands.start(in("tr", "TR", "", "America/New_York", highwater("sink", two)));
    agent.awaitOutput("Capturing");
  }

  @AfterAll
  static void stop() {
    commands.close();
    List.of(source, withTypes, withoutTypes).forEach(LocalDatabase::close);
  }

  @Test
  void everyValueArrivesByCopyAndByStream() {
    String[] tables =
        source
            .query("SELECT 'typed.' || tablename FROM pg_tables WHERE schemaname = 'typed'")
            .toArray(String[]::new);
    assertThat(tables).hasSize((int) Mirror.count(source, "samples"));
    awaitEqual(tables);

    source.execute("SET DateStyle = 'ISO, MDY'; SET IntervalStyle = postgres", "CALL fill(100)");
    for (String table : tables) {
      source.execute("UPDATE " + table + " SET touched = true WHERE id IN (1, 7, 53, 101)");
    }
    awaitEqual(tables);

    String types =
        "SELECT relname, attname, format_type(atttypid, atttypmod) FROM pg_attribute"
            + " JOIN pg_class c ON c.oid = attrelid WHERE relnamespace = 'typed'::regnamespace"
            + " AND relkind = 'r' AND attname IN ('v', 'a') AND relname %s '_(public|odd)'";
    for (LocalDatabase target : List.of(withTypes, withoutTypes)) {
      assertThat(target.query(types.formatted("!~")))
          .containsExactlyInAnyOrderElementsOf(source.query(types.formatted("!~")));
    }
    assertThat(withTypes.query(types.formatted("~")))
        .containsExactlyInAnyOrderElementsOf(source.query(types.formatted("~")));
    assertThat(withoutTypes.query(types.formatted("~")))
        .isNotEmpty()
        .allMatch(column -> column.endsWith("|text"));
  }

  @Test
  void awkwardNamesAreKept() {
    awaitEqual(AWKWARD);
    source.execute(
        "INSERT INTO " + AWKWARD + " VALUES (3, '\"', '?', 1, 2, 3, '$1', 'ß')",
        "UPDATE " + AWKWARD + " SET \"Key ?\" = 'moved', \"I\" = 9 WHERE \"select\" = 1",
        "DELETE FROM " + AWKWARD + " WHERE \"select\" = 2");
    awaitEqual(AWKWARD);
  }

  @Test
  void aPartitionedTableArrivesAsItsRoot() {
    awaitEqual("public.events");
    source.execute(
        "INSERT INTO late VALUES ('direct', '2026-01-01', 3)",
        "UPDATE events SET day = '2027-01-01' WHERE id = 1",
        "DELETE FROM events WHERE id = 2");
    awaitEqual("public.events");
    assertThat(withTypes.query("SELECT to_regclass('early'), to_regclass('late')"))
        .containsExactly("null|null");
  }

  @Test
  void truncateRemovesOnlyWhatCameBefore() {
    awaitEqual("public.emptied");
    source.execute(
        "BEGIN; INSERT INTO emptied VALUES (101); TRUNCATE emptied;"
            + " INSERT INTO emptied SELECT generate_series(91, 100); COMMIT");
    awaitEqual("public.emptied");
  }

  @Test
  void keysChangeAlsoBetweenEqualValues() {
    awaitEqual("public.prices");
    source.execute("UPDATE prices SET id = id + 0.00");
    awaitEqual("public.prices");
    assertThat(withTypes.query("SELECT id FROM prices WHERE note = 'n1'")).containsExactly("1.00");

    source.execute(
        "UPDATE prices SET id = id + 100 WHERE id > 10",
        "UPDATE prices SET id = id + 100 WHERE id > 115",
        "UPDATE prices SET id = round(id, 1)",
        "DELETE FROM prices WHERE id = 2");
    awaitEqual("public.prices");
  }

  @Test
  void aLargeValueStaysWhenAnotherColumnChanges() {
    awaitEqual("public.documents");
    source.execute(
        "UPDATE documents SET title = 'second' WHERE id = 1",
        "UPDATE documents SET id = 20 WHERE id = 2",
        "BEGIN; INSERT INTO documents SELECT 4, title, body || '[1]' FROM documents WHERE id = 3;"
            + " UPDATE documents SET title = 'at once' WHERE id = 4; COMMIT");
    awaitEqual("public.documents");
    assertThat(Mirror.count(withTypes, "documents WHERE length(body::text) > 100000")).isEqualTo(4);
  }

  private static void awaitEqual(String... tables) {
    new Mirror(source, withTypes).awaitEqual(tables);
    new Mirror(source, withoutTypes).awaitEqual(tables);
  }

  private static void configure(LocalDatabase database, String zone, String dates, String spans) {
    String set = "ALTER DATABASE " + database.name() + " SET ";
    database.execute(
        set + "TimeZone = '" + zone + "'",
        set + "DateStyle = '" + dates + "'",
        set + "IntervalStyle = " + spans,
        set + "bytea_output = escape",
        set + "extra_float_digits = -3");
  }

  private static ChildJvm.Builder in(
      String language, String country, String variant, String zone, ChildJvm.Builder command) {
    return command.jvmOptions(
        "-Duser.language=" + language,
        "-Duser.country=" + country,
        "-Duser.variant=" + variant,
        "-Duser.timezone=" + zone,
        "-Dfile.encoding=ISO-8859-1");
  }

  static String script(String name) throws IOException {
    try (InputStream script = FidelityIT.class.getResourceAsStream(name)) {
      return new String(script.readAllBytes(), UTF_8);
    }
  }
}
