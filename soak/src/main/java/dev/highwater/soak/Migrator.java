package dev.highwater.soak;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;

/** Runs the workload's DDL, and remembers the tables that it has given a reason to copy. */
final class Migrator implements Actor {
  private static final int MOST_EXTRAS = 4;
  private static final int MOST_LATE_TABLES = 8;
  private static final int FIRST_ROWS = 500;

  private final Source source;
  private final Shop shop;
  private final Random random;
  private final Set<String> toCopy = ConcurrentHashMap.newKeySet();
  private final Map<String, Integer> done = new ConcurrentSkipListMap<>();
  private volatile boolean truncating = true;
  private int columns;

  Migrator(Source source, Shop shop, Random random) {
    this.source = source;
    this.shop = shop;
    this.random = random;
  }

  /** Creates the audited tables, with rows that only the first copy can bring. */
  void createTables() throws SQLException {
    try (Connection connection = source.database().connect();
        Statement session = connection.createStatement()) {
      for (Table table : Table.AUDITED) {
        create(session, table);
        for (String trigger : source.audit(table)) {
          session.execute(trigger);
        }
      }
      session.execute("ALTER TABLE shop.documents ADD COLUMN body " + source.largeText());
    }
  }

  void truncating(boolean allowed) {
    truncating = allowed;
  }

  /** Returns the tables that may have been copied since the last call. */
  Set<String> takeTablesToCopy() {
    Set<String> tables = Set.copyOf(toCopy);
    toCopy.clear();
    return tables;
  }

  /** Returns how many statements of each kind are known to have taken effect. */
  Map<String, Integer> done() {
    return new TreeMap<>(done);
  }

  @Override
  public Duration act(Connection connection) throws SQLException {
    try (Statement session = connection.createStatement()) {
      int choice = random.nextInt(20);
      if (choice < 5 && truncating) {
        source.truncate(session, Table.SCRATCH);
        count("truncate");
      } else if (choice == 5 && shop.lateTables.size() < MOST_LATE_TABLES) {
        Table table = Table.late(shop.lateTables.size() + 1);
        create(session, table);
        shop.lateTables.add(table);
        count("new table");
      } else {
        Table table = random.nextBoolean() ? Table.RESHAPED : Table.REWRITTEN;
        shop.readExtras(source, table);
        alter(session, table);
        shop.readExtras(source, table);
      }
    }
    return Duration.ofMillis(1_000 + random.nextInt(8_000));
  }

  private void create(Statement session, Table table) throws SQLException {
    toCopy.add(table.name());
    session.execute(table.create());
    session.execute(
        source.ignoringDuplicates(
            IntStream.rangeClosed(1, FIRST_ROWS)
                .mapToObj(row -> "(" + -row + ", 0)")
                .collect(
                    joining(
                        ", ", "INSERT INTO " + table.qualified() + " (id, stamp) VALUES ", ""))));
  }

  private void alter(Statement session, Table table) throws SQLException {
    List<Shop.Extra> extras = shop.extrasOf(table);
    boolean rewriting = table.equals(Table.REWRITTEN);
    int slot = random.nextInt(MOST_EXTRAS);
    Alteration alteration =
        slot >= extras.size() ? addition(rewriting) : alterationOf(extras.get(slot), rewriting);
    if (alteration.copies()) {
      toCopy.add(table.name());
    }
    session.execute("ALTER TABLE " + table.qualified() + " " + alteration.clause());
    count(alteration.kind());
  }

  private record Alteration(String kind, String clause, boolean copies) {}

  private Alteration addition(boolean rewriting) {
    String clause = "ADD COLUMN extra_" + ++columns;
    return rewriting
        ? new Alteration("add with default", clause + " integer DEFAULT " + columns, true)
        : new Alteration("add", clause + " varchar(4)", false);
  }

  private Alteration alterationOf(Shop.Extra extra, boolean rewriting) {
    String name = extra.name();
    if (!rewriting) {
      String longer = "varchar(" + (extra.digits() + 3) + ")";
      return new Alteration("widen", source.retype(name, longer), source.copiesOnLengthening());
    }
    if (random.nextBoolean()) {
      // An agent that is behind cannot tell a drop and an add from a rename.
      return new Alteration("drop", "DROP COLUMN " + name, true);
    }
    String clause = source.retype(name, "bigint");
    return source instanceof PostgresShop && random.nextBoolean()
        ? new Alteration("rewrite", clause + " USING " + name + " + 1", true)
        : new Alteration("widen", clause, true);
  }

  private void count(String kind) {
    done.merge(kind, 1, Integer::sum);
  }
}
