package dev.highwater.capture.postgres;

import dev.highwater.capture.spi.Inspector;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Survey;
import dev.highwater.capture.spi.TableReader;
import dev.highwater.capture.spi.Tables;
import dev.highwater.spi.Check;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ties checks, slot, publications, log and snapshots to one set of connections and tables. */
final class PostgresSession implements SourceSession {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresSession.class);

  private final Connections connections;
  private final Selection selection;
  private final Sql sql;
  private final Catalog catalog;
  private final ServerCheck server;
  private final Slot slot;
  private final boolean slotIsOwn;
  private final Inventory inventory;
  private final Spool spool;
  private final CommitWatch commits = new CommitWatch();

  /** Takes {@code slotIsOwn} if the slot's name is the one that the agent picks by itself. */
  PostgresSession(
      Connections connections,
      Selection selection,
      String slot,
      boolean slotIsOwn,
      String publication,
      Path folder) {
    this.spool = new Spool(folder);
    this.connections = connections;
    this.selection = selection;
    this.slotIsOwn = slotIsOwn;
    try {
      this.sql = connections.openWithTimeout();
      this.server = new ServerCheck(sql, connections);
      server.requireSupportedPrimary();
      // A wait for a lock would stop the heartbeats, and say nothing. Autovacuum yields after a
      // second.
      sql.execute("SET lock_timeout = '1200ms'");
      this.catalog = new Catalog(sql, selection.rules());
      this.slot = new Slot(sql, connections, slot);
      this.inventory =
          new Inventory(sql, catalog, selection, new Publications(sql, publication, slot));
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  @Override
  public Inspector inspector() {
    return new PostgresInspector(sql, slot, inventory);
  }

  @Override
  public List<Check.Named> checks() {
    return List.of(
        new Check.Named("wal_level", server::walLevel),
        new Check.Named("max_wal_senders", server::senders),
        new Check.Named("replication grant", server::grant),
        new Check.Named("replication slot", slot),
        new Check.Named(
            "free slots",
            () -> slot.state().isPresent() ? List.of() : slot.roomFor(Slot.needed(sql))),
        new Check.Named(
            "publication", () -> inventory.publications().creationFindings(inventory.selected())));
  }

  @Override
  public List<Check.Named> tableChecks() {
    return inventory.checks();
  }

  @Override
  public Survey prepare() {
    OptionalLong retainedFrom = slot.retainedFrom();

    Tables tables = inventory.prepare();
    Map<String, String> identity = new LinkedHashMap<>();
    long logEnd;
    try (Sql replication = connections.openForReplication()) {
      logEnd =
          replication.one(
              "IDENTIFY_SYSTEM",
              row -> {
                identity.put("system identifier", row.getString("systemid"));
                identity.put("timeline", row.getString("timeline"));
                return Slot.position(row.getString("xlogpos"));
              });
    }
    identity.put(
        "database",
        sql.one(
            "SELECT oid::text FROM pg_database WHERE datname = current_database()",
            row -> row.getString(1)));
    identity.put("slot", slot.name());
    identity.put("publication", inventory.publications().identity());
    return new Survey(
        identity,
        retainedFrom,
        "the replication slot " + slot.name() + " is missing or invalidated",
        logEnd,
        tables);
  }

  @Override
  public long retainLog() {
    return slot.retain();
  }

  @Override
  public SourceLog stream(long epoch, long position) {
    List<String> generated =
        inventory.selected().stream()
            .flatMap(table -> table.generated().stream().map(column -> table.name() + "." + column))
            .toList();
    if (!generated.isEmpty()) {
      LOG.info("Generated columns are left out: {}.", String.join(", ", generated));
    }
    return new PostgresLog(
        connections.openForReplication(),
        slot,
        inventory,
        position,
        decoder(position),
        new Transactions(epoch, new Relations(catalog, selection, inventory)),
        new ReadBack(sql),
        new LogEnd(sql));
  }

  private Decoder decoder(long position) {
    if (sql.has(Feature.PUBLICATIONS)) {
      return new PgOutput(inventory.publications().names(), catalog.types());
    }
    commits.reached(position);
    return new TestDecoding(
        ServerEncoding.of(sql), new TextRelations(sql, catalog.types(), inventory), spool, commits);
  }

  @Override
  public TableReader reader() {
    return sql.has(Feature.TEMPORARY_SLOTS)
        ? new SlotReader(connections, selection.rules())
        : new SlotlessReader(connections, selection.rules(), commits);
  }

  @Override
  public List<String> drop(boolean retainedLog) {
    slot.retainedFrom();
    List<String> done = new ArrayList<>();
    Slot.State state = slot.state().orElse(null);
    if (state != null && state.isFitForAgent() && (retainedLog || slotIsOwn)) {
      slot.drop();
      done.add("Dropped the replication slot " + slot.name() + ".");
    } else if (state != null) {
      done.add(
          "Left the replication slot "
              + slot.name()
              + ", since nothing shows that Highwater made it. It keeps the log until you run: "
              + Slot.dropping(slot.name()));
    }
    done.addAll(inventory.publications().drop());
    return done;
  }

  @Override
  public void close() {
    connections.close();
    spool.close();
  }
}
