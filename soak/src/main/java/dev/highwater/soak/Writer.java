package dev.highwater.soak;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;

/** Writes random transactions. */
final class Writer implements Actor {
  private static final String UNIQUE_VIOLATION = "23505";
  private static final List<String> NOTES =
      List.of("NULL", "''", "'plain'", "'it''s \"quoted\"'", "'naïve 水位 🌊'", "'two\nlines'");

  private final Source source;
  private final Shop shop;
  private final Random random;

  Writer(Source source, Shop shop, Random random) {
    this.source = source;
    this.shop = shop;
    this.random = random;
  }

  @Override
  public Duration act(Connection connection) throws SQLException, InterruptedException {
    connection.setAutoCommit(false);
    try (Statement session = connection.createStatement()) {
      for (int left = oneIn(3) ? 2 + random.nextInt(6) : 1; left > 0; left--) {
        change(session, table());
      }
    }
    if (oneIn(50)) {
      // Others commit meanwhile, so that the order of commits is not that of the changes.
      Thread.sleep(random.nextInt(300));
    }
    if (oneIn(12)) {
      connection.rollback();
    } else {
      connection.commit();
    }
    return Duration.ofMillis(random.nextInt(60));
  }

  private Table table() {
    List<Table> tables = new ArrayList<>(Table.AUDITED);
    tables.addAll(List.of(Table.HOT, Table.ORDERS, Table.ORDERS));
    if (!shop.lateTables.isEmpty()) {
      tables.add(shop.lateTables.get(random.nextInt(shop.lateTables.size())));
    }
    return tables.get(random.nextInt(tables.size()));
  }

  private void change(Statement session, Table table) throws SQLException {
    long stamp = shop.stamps.incrementAndGet();
    long first = key(table, stamp);
    long last = first + (table.equals(Table.DOCUMENTS) ? 0 : furtherRows(table));
    String rows = " WHERE id BETWEEN " + first + " AND " + last;
    int choice = random.nextInt(100);
    if (choice < 35) {
      session.execute(insert(table, first, last, stamp));
    } else if (choice < 78) {
      session.execute("UPDATE " + table.qualified() + " SET " + assignments(table, stamp) + rows);
    } else if (choice < 92) {
      session.execute("DELETE FROM " + table.qualified() + rows);
    } else {
      changeKey(session, table, first, stamp);
    }
  }

  private long key(Table table, long stamp) {
    return table.lowestKeyAt(stamp) + random.nextInt(table.keys());
  }

  private int furtherRows(Table table) {
    return oneIn(60) ? random.nextInt(table.keys()) : oneIn(4) ? random.nextInt(10) : 0;
  }

  private String insert(Table table, long first, long last, long stamp) {
    Map<String, String> values = values(table, stamp, true);
    String rest = String.join(", ", values.values());
    return source.ignoringDuplicates(
        "INSERT INTO %s (id, %s) VALUES %s"
            .formatted(
                table.qualified(),
                String.join(", ", values.keySet()),
                LongStream.rangeClosed(first, last)
                    .mapToObj(id -> "(" + id + ", " + rest + ")")
                    .collect(joining(", "))));
  }

  private String assignments(Table table, long stamp) {
    return values(table, stamp, oneIn(5)).entrySet().stream()
        .map(value -> value.getKey() + " = " + value.getValue())
        .collect(joining(", "));
  }

  private void changeKey(Statement session, Table table, long key, long stamp) throws SQLException {
    Savepoint before = session.getConnection().setSavepoint();
    try {
      session.execute(
          "UPDATE %s SET id = %s, stamp = %s WHERE id = %s"
              .formatted(table.qualified(), key(table, stamp), stamp, key));
      if (oneIn(8)) {
        session.getConnection().rollback(before);
      }
    } catch (SQLException e) {
      if (!(e instanceof SQLIntegrityConstraintViolationException)
          && !UNIQUE_VIOLATION.equals(e.getSQLState())) {
        throw e;
      }
      session.getConnection().rollback(before);
    }
  }

  /** Returns SQL literals by column: for all columns, or for the few that most updates set. */
  private Map<String, String> values(Table table, long stamp, boolean all) {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("stamp", Long.toString(stamp));
    values.put("amount", BigDecimal.valueOf(random.nextInt(), 2).toPlainString());
    if (all) {
      values.put("note", NOTES.get(random.nextInt(NOTES.size())));
      for (Shop.Extra extra : shop.extrasOf(table)) {
        String digits =
            random.ints(extra.digits(), 1, 10).mapToObj(Integer::toString).collect(joining());
        values.put(extra.name(), extra.text() ? "'" + digits + "'" : digits);
      }
      if (table.equals(Table.DOCUMENTS)) {
        values.put("body", "'" + body() + "'");
      }
    }
    return values;
  }

  /** Does not compress, so it is stored out of line. A few are too large for one message. */
  private String body() {
    byte[] bytes = new byte[oneIn(800) ? 3_300_000 : 2_000 + random.nextInt(10_000)];
    random.nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  private boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }
}
