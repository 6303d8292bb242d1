package dev.highwater.capture.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.highwater.capture.internal.Login;
import dev.highwater.capture.spi.Inspector;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Survey;
import dev.highwater.capture.spi.TableReader;
import dev.highwater.capture.spi.Tables;
import dev.highwater.spi.Check;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Ties checks, history, engine and snapshots to one set of connections and tables. */
final class MySqlSession implements SourceSession {
  private record Stored(History history, PreparedTransactions prepared) {}

  private final String pipeline;
  private final Login login;
  private final Selection selection;
  private final @Nullable Stored stored;
  private final Connections connections;
  private final Charsets charsets;
  private final Sql sql;
  private final Server server;
  private final Inventory inventory;
  private final Handover handover = new Handover();
  private volatile @Nullable Engine engine;

  MySqlSession(String pipeline, Login login, Selection selection, @Nullable Path folder) {
    this.pipeline = pipeline;
    this.login = login;
    this.selection = selection;
    this.stored =
        folder == null ? null : new Stored(new History(folder), new PreparedTransactions(folder));
    this.connections = new Connections(login);
    this.charsets = new Charsets(connections);
    try {
      this.sql = connections.openWithTimeout();
      // The stream's thread must not wait long for DDL, nor a standby for an agent that vanished.
      sql.execute("SET lock_wait_timeout = 1, wait_timeout = 120");
      this.server = new Server(sql);
      this.inventory = new Inventory(sql, server, selection);
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  @Override
  public Inspector inspector() {
    return new MySqlInspector(sql, server, inventory, lockName());
  }

  @Override
  public List<Check.Named> checks() {
    return new ServerCheck(sql, server).checks(inventory::unloggedDatabases);
  }

  @Override
  public List<Check.Named> tableChecks() {
    return List.of(new Check.Named("tables, keys and grants", inventory::findings));
  }

  @Override
  public Survey prepare() {
    keepOthersOut();
    Tables tables = inventory.refresh();
    OptionalLong retainedFrom =
        stored().history().exists()
            ? OptionalLong.of(server.start().position())
            : OptionalLong.empty();
    return new Survey(
        server.identity(),
        retainedFrom,
        "the schema history is missing, or was given up with the last epoch",
        server.end().position(),
        tables);
  }

  /** Takes a named lock, which ends with the connection and stands in no application's way. */
  private void keepOthersOut() {
    if (!sql.one("SELECT GET_LOCK(?, 1)", row -> row.getBoolean(1), lockName())) {
      throw new Outage("Another agent captures " + pipeline + " from " + login + ".");
    }
  }

  private String lockName() {
    return "highwater "
        + UUID.nameUUIDFromBytes((Connections.databaseOf(login) + "/" + pipeline).getBytes(UTF_8));
  }

  @Override
  public long retainLog() {
    forget();
    return server.end().position();
  }

  private void forget() {
    stored().history().discard();
    stored().prepared().discard();
  }

  @Override
  public SourceLog stream(long epoch, long position) {
    History history = stored().history();
    PreparedTransactions prepared = stored().prepared();
    Coordinates start = Coordinates.of(position, server.end().baseName());
    LoggedValues values = new LoggedValues(charsets, server.marksWholeDoubles());

    Engine started =
        new Engine(
            start,
            history,
            schema ->
                new Transactions(
                    epoch,
                    start,
                    new Layouts(schema, history, inventory, selection, values, server.isMariaDb()),
                    history,
                    prepared,
                    inventory::outdate,
                    handover));
    engine = started;
    started.start(EngineSettings.of(login, server, selection), () -> sql.execute("DO 1"));
    return new MySqlLog(started, handover, server, inventory, prepared);
  }

  @Override
  public TableReader reader() {
    return new MySqlReader(connections, charsets, selection, handover, inventory.stalled());
  }

  @Override
  public List<String> drop(boolean retainedLog) {
    keepOthersOut();
    forget();
    return List.of("Removed the schema history. The agent had made nothing on " + login + ".");
  }

  private Stored stored() {
    return requireNonNull(stored, "A MySQL source needs a folder. Call keepingStateIn first.");
  }

  /** The named lock goes last, so that the next agent finds the files closed. */
  @Override
  public void close() {
    try (connections) {
      handover.close();
      Engine running = engine;
      if (running != null) {
        running.close();
      }
      if (stored != null) {
        stored.history().close();
        stored.prepared().close();
      }
    }
  }
}
