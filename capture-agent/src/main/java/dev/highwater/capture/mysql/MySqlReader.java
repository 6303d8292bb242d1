package dev.highwater.capture.mysql;

import dev.highwater.TableName;
import dev.highwater.capture.spi.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes snapshots. A table with a key is read as it is now, which is enough: a row that is newer
 * than the snapshot's position is overtaken by its own change. An append-only table's rows cannot
 * be matched with their changes, so it needs a view that ends exactly at that position.
 */
final class MySqlReader implements TableReader {
  private final Connections connections;
  private final Charsets charsets;
  private final Selection selection;
  private final Handover stream;
  private final StalledCopies stalled;

  /**
   * The append-only tables that wait for a snapshot. Pinning one costs a scan, so each must ask.
   */
  private final Set<TableName> wanted = ConcurrentHashMap.newKeySet();

  MySqlReader(
      Connections connections,
      Charsets charsets,
      Selection selection,
      Handover stream,
      StalledCopies stalled) {
    this.connections = connections;
    this.selection = selection;
    this.stream = stream;
    this.charsets = charsets;
    this.stalled = stalled;
  }

  @Override
  public Snapshot snapshot() {
    long moment = stalled.now();
    List<Sql> opened = new ArrayList<>();
    try {
      Sql sql = open(opened, "READ COMMITTED");
      Server server = new Server(sql);
      Set<TableName> pinned = Set.copyOf(wanted);
      Sql view = pinned.isEmpty() ? sql : open(opened, "REPEATABLE READ");
      Coordinates end = pinned.isEmpty() ? server.end() : pin(pinned, server, view);
      boolean locking = !Visibility.await(sql, server, end);
      return new View(sql, server, end.position(), moment, locking, view, pinned);
    } catch (RuntimeException e) {
      opened.forEach(Sql::close);
      throw e;
    }
  }

  private Sql open(List<Sql> opened, String isolation) {
    Sql sql = connections.open();
    opened.add(sql);
    sql.execute("SET SESSION TRANSACTION ISOLATION LEVEL " + isolation);
    // Whoever waits for a lock holds up those who wait for its own.
    sql.execute("SET innodb_lock_wait_timeout = 1");
    return sql;
  }

  /**
   * Starts the view while shared row locks keep inserts out of the tables. A scan in the table's
   * own order reaches the end, where rows are appended, last.
   */
  private Coordinates pin(Set<TableName> tables, Server server, Sql view) {
    try (Sql guard = open(new ArrayList<>(), "REPEATABLE READ")) {
      guard.execute("START TRANSACTION");
      for (TableName table : tables) {
        try {
          guard.execute(
              "SELECT COUNT(*) FROM " + Sql.identifier(table) + " USE INDEX () LOCK IN SHARE MODE");
        } catch (SqlFailure failure) {
          if (failure.isOutdatedStatement() || failure.isDenied()) {
            wanted.remove(table);
          }
          throw failure;
        }
      }
      view.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
      return server.end();
    }
  }

  private final class View implements Snapshot {
    private final Sql sql;
    private final Server server;
    private final Catalog catalog;
    private final long position;
    private final long moment;
    private final boolean locking;
    private final Sql exact;
    private final Set<TableName> pinned;
    private @Nullable TableScan scan;

    View(
        Sql sql,
        Server server,
        long position,
        long moment,
        boolean locking,
        Sql exact,
        Set<TableName> pinned) {
      this.sql = sql;
      this.server = server;
      this.catalog = new Catalog(sql, selection);
      this.position = position;
      this.moment = moment;
      this.locking = locking;
      this.exact = exact;
      this.pinned = pinned;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public Optional<Chunk> read(TableName table, List<String> after, int most) {
      while (true) {
        try {
          Optional<Chunk> chunk = tryToRead(table, after, most);
          // This also lets DDL that came before the read start the backfill again.
          stream.awaitPassed(server.end().position());
          return chunk;
        } catch (SqlFailure failure) {
          if (failure.isOutdatedStatement() || failure.isDenied()) {
            scan = null;
            return Optional.empty();
          }
          if (!failure.isLocked()) {
            throw failure;
          }
        }
      }
    }

    private Optional<Chunk> tryToRead(TableName table, List<String> after, int most) {
      boolean appendOnly = selection.rulesOf(table).appendOnly();
      TableScan current = scan;
      if (current == null || !current.definition().name().equals(table) || after.isEmpty()) {
        if (appendOnly && (!after.isEmpty() || !pinned.contains(table))) {
          wanted.add(table);
          return Optional.empty();
        }
        wanted.remove(table);
        Definition definition = catalog.read(table).orElse(null);
        if (definition == null || definition.isHeld()) {
          return Optional.empty();
        }
        current =
            new TableScan(
                appendOnly ? exact : sql,
                charsets,
                definition,
                TableScan.estimate(sql, table),
                "true");
        scan = current;
      }
      try {
        return appendOnly
            ? Optional.of(current.next(position, most))
            : current.after(after, most, locking);
      } catch (UndecodableText text) {
        stalled.add(current.definition(), text.asFinding(current.definition()), moment);
        scan = null;
        return Optional.empty();
      }
    }

    @Override
    public void close() {
      sql.close();
      exact.close();
    }
  }
}
