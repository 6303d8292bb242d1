package dev.highwater.capture.postgres;

import dev.highwater.spi.Check;
import dev.highwater.spi.Check.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * That no transaction stays open after it has written. A new slot and a backfill's snapshot wait
 * for all of these, in any database. The server hides the age of other users' transactions, so this
 * watches which of them outlast it.
 */
record OpenWriters(Sql sql) implements Check {
  private static final Duration WATCH = Duration.ofSeconds(3);
  private static final Duration PAUSE = Duration.ofMillis(50);

  private static final String SESSIONS =
      """
      SELECT pid, backend_xid::text, coalesce(usename, 'no user'), coalesce(datname, 'no database')
      FROM pg_stat_activity WHERE backend_xid IS NOT NULL ORDER BY pid
      """;

  private static final String PREPARED =
      "SELECT gid, database FROM pg_prepared_xacts ORDER BY prepared";

  @Override
  public List<Finding> run() {
    List<Finding> lasting = look();
    long end = System.nanoTime() + WATCH.toNanos();
    while (!lasting.isEmpty() && end - System.nanoTime() > 0) {
      LockSupport.parkNanos(PAUSE.toNanos());
      lasting.retainAll(look());
    }
    return lasting;
  }

  private List<Finding> look() {
    List<Finding> open =
        new ArrayList<>(
            sql.list(
                SESSIONS,
                row ->
                    new Finding(
                        "The process %s (%s, in %s) has written and keeps its transaction open, so a first start and every backfill wait for it."
                            .formatted(row.getInt(1), row.getString(3), row.getString(4)),
                        "Let it end. Or roll it back:\nSELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = %s AND backend_xid::text = %s;"
                            .formatted(row.getInt(1), Sql.literal(row.getString(2))))));
    open.addAll(
        sql.list(
            PREPARED,
            row ->
                new Finding(
                    "The prepared transaction %s has not ended, so a first start and every backfill wait for it."
                        .formatted(row.getString(1)),
                    "Have its transaction manager end it. Or roll it back, in the database %s:\nROLLBACK PREPARED %s;"
                        .formatted(row.getString(2), Sql.literal(row.getString(1))))));
    return open;
  }
}
