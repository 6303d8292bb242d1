package dev.highwater.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.highwater.servers.LocalMySql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A backlog in which no row changes twice, from MariaDB or the MySQL in {@code MYSQL_HOME}. */
@Command(name = "mysql-drain", description = "How fast a backlog goes from a binlog to PostgreSQL.")
final class MySqlDrain implements Callable<Integer> {
  private static final int INSERTS = 60;
  private static final int UPDATES = 30;
  private static final int DELETES = 10;
  private static final int TRANSACTION = INSERTS + UPDATES + DELETES;

  private static final String DEFINITION =
      """
      CREATE TABLE orders (
        id bigint PRIMARY KEY, customer int, status varchar(20), quantity int, total decimal(12, 2),
        paid tinyint(1), placed_at datetime(3), token char(32), email varchar(80), note text)""";

  private static final String INSERT =
      """
      INSERT INTO orders
      SELECT n, n % 50000, 'placed', 1 + n % 9, n % 100000 / 100.0, 0,
        TIMESTAMP '2025-01-01 00:00:00' + INTERVAL n * 1001000 MICROSECOND, md5(n),
        concat('customer', n % 50000, '@example.com'), concat(md5(concat('a', n)), md5(concat('b', n)))
      FROM (SELECT ? + i AS n FROM steps WHERE i < ?) numbers""";

  private static final String ROWS =
      "SELECT concat_ws('|', id, customer, status, quantity, total, paid, %s, token, email, note) FROM %s ORDER BY id";

  @Mixin final Series series = new Series();

  @Option(names = "--changes", paramLabel = "N", description = "The size of the backlog.")
  int changes = 1_000_000;

  @Override
  public Integer call() throws Exception {
    series.require(
        changes > 0 && changes % TRANSACTION == 0,
        "--changes is %s. Give a positive multiple of %s.".formatted(changes, TRANSACTION));
    series.report(
        String.format(Locale.ROOT, "Draining %,d changes from a binlog", changes),
        "%,.0f changes/s, target equal to source",
        number -> Rig.run(series.jvmOptions, this::measure));
    return 0;
  }

  private double measure(Rig rig) throws IOException, SQLException {
    int touched = UPDATES + DELETES;
    int existing = changes / TRANSACTION * touched;
    try (LocalMySql server = rig.startMySqlSource();
        Connection source = server.connect(Rig.NAME);
        Probe probe = new Probe(rig.target)) {
      String table = Rig.NAME + ".orders";
      server
          .database(Rig.NAME)
          .execute(
              DEFINITION,
              "CREATE TABLE steps (i int PRIMARY KEY)",
              IntStream.range(0, 100)
                  .mapToObj(i -> "(" + i + ")")
                  .collect(joining(", ", "INSERT INTO steps VALUES ", "")));
      source.setAutoCommit(false);
      for (long id = 0; id < existing; id += touched) {
        insert(source, id, touched);
      }
      source.commit();
      makeFirstCopy(rig, probe, table, existing);

      long id = existing;
      for (long place = 0; place < existing; place += touched, id += INSERTS) {
        change(
            source,
            "UPDATE orders SET status = 'paid', paid = 1, total = total + 4.95",
            place,
            UPDATES,
            existing);
        change(source, "DELETE FROM orders", place + UPDATES, DELETES, existing);
        insert(source, id, INSERTS);
        source.commit();
      }
      rig.target.execute("CHECKPOINT");

      String arrived = "SELECT count(*) FROM " + table + " WHERE id >= " + (id - INSERTS);
      CpuTime cpu = rig.watchServers();
      long start = System.nanoTime();
      cpu.watch("capture", rig.startCapture().pid()).watch("sink", rig.startSink("sink").pid());
      rig.await("the end of the backlog", () -> probe.count(arrived) == INSERTS);
      double seconds = Rig.secondsSince(start);
      System.out.printf(Locale.ROOT, "  %.1f s. %s%n", seconds, cpu.report());
      try (Connection target = rig.target.connect()) {
        Comparison.requireEqual(
            table,
            source,
            ROWS.formatted("placed_at", table),
            target,
            ROWS.formatted("to_char(placed_at, 'YYYY-MM-DD HH24:MI:SS.MS')", table));
      }
      rig.stopAll();
      return changes / seconds;
    }
  }

  private static void makeFirstCopy(Rig rig, Probe probe, String table, int rows)
      throws SQLException {
    rig.startCapture();
    rig.startSink("sink");
    String lastRow = "SELECT count(*) FROM " + table + " WHERE id = " + (rows - 1);
    rig.await("the last row of the first copy", () -> probe.count(lastRow) == 1);
    rig.await("the first copy", () -> probe.count("SELECT count(*) FROM " + table) == rows);
    var copied = probe.settledOffsets();
    rig.await("a heartbeat after the first copy", () -> probe.everyQueueMovedSince(copied));
    rig.stopAll();
    rig.target.execute("VACUUM ANALYZE " + table);
  }

  private static void insert(Connection source, long first, int rows) throws SQLException {
    Orders.write(source, INSERT, rows, first, rows);
  }

  private static void change(Connection source, String start, long first, int rows, int among)
      throws SQLException {
    Orders.write(
        source,
        LongStream.range(first, first + rows)
            .mapToObj(n -> Long.toString(n * Orders.PRIME % among))
            .collect(joining(", ", start + " WHERE id IN (", ")")),
        rows);
  }
}
