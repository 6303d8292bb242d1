package dev.highwater.servers;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** One database of a {@link LocalPostgres}. */
public final class LocalDatabase extends SqlDatabase {
  private static final String OBJECT_IN_USE = "55006";

  private final LocalPostgres server;

  LocalDatabase(LocalPostgres server, String name) {
    super(name, server.url(name), LocalPostgres.USER, "SET TimeZone = 'UTC'");
    this.server = server;
  }

  @Override
  public DataSource dataSource() {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(url());
    source.setUser(user());
    return source;
  }

  /** Ends the database's sessions, and drops it with its replication slots. */
  @Override
  public void close() {
    Patience.SERVER.waitFor("the sessions of " + name() + " to end", this::tryToDrop);
  }

  /** PostgreSQL refuses while a slot is being read. From 10 on it drops idle ones by itself. */
  private boolean tryToDrop() {
    try (Connection connection = server.maintenanceDatabase().connect();
        PreparedStatement endSessions =
            connection.prepareStatement(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ?");
        Statement drop = connection.createStatement()) {
      endSessions.setString(1, name());
      endSessions.execute();
      if (server.major() < 10) {
        String slots = " FROM pg_replication_slots WHERE database = " + drop.enquoteLiteral(name());
        drop.execute("SELECT pg_terminate_backend(active_pid)" + slots);
        drop.execute("SELECT pg_drop_replication_slot(slot_name)" + slots);
      }
      drop.execute(
          "DROP DATABASE IF EXISTS "
              + drop.enquoteIdentifier(name(), false)
              + (server.major() < 13 ? "" : " WITH (FORCE)"));
      return true;
    } catch (SQLException e) {
      if (OBJECT_IN_USE.equals(e.getSQLState())) {
        return false;
      }
      throw failure(e);
    }
  }
}
