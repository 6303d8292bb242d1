package dev.highwater.capture.postgres;

import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.spi.Outage;
import dev.highwater.spi.Check.Finding;
import java.util.List;

/** That the server can decode its log, and lets this user read it. */
record ServerCheck(Sql sql, Connections connections) {

  /** Refuses a server whose catalog the other checks could not read. */
  void requireSupportedPrimary() {
    if (!sql.has(Feature.CAPTURE)) {
      throw new CaptureRefusedException(
          "The source runs PostgreSQL " + setting("server_version") + ", which is too old.",
          "Upgrade it to 9.5 or later.");
    }
    if (sql.one("SELECT pg_is_in_recovery()", row -> row.getBoolean(1))) {
      throw new Outage("The source is a standby. Promote it, or name the primary in the URL.");
    }
  }

  List<Finding> walLevel() {
    String level = setting("wal_level");
    if (level.equals("logical")) {
      return List.of();
    }
    return List.of(
        new Finding(
            "The source's wal_level is " + level + ", so its log holds no row changes.",
            "ALTER SYSTEM SET wal_level = logical;\nThen restart the server."));
  }

  List<Finding> senders() {
    int senders = Integer.parseInt(setting("max_wal_senders"));
    if (senders >= Slot.needed(sql)) {
      return List.of();
    }
    return List.of(
        new Finding(
            "The source's max_wal_senders is %s, and the agent needs %s."
                .formatted(senders, Slot.needed(sql)),
            "ALTER SYSTEM SET max_wal_senders = 10;\nThen restart the server."));
  }

  List<Finding> grant() {
    if (setting("max_wal_senders").equals("0") || mayReplicate()) {
      return List.of();
    }
    String user = sql.one("SELECT session_user", row -> row.getString(1));
    return List.of(
        new Finding(
            "The user " + user + " may not read the source's log.",
            "ALTER ROLE " + Sql.identifier(user) + " REPLICATION;"));
  }

  /** Tries it, since hosted servers grant this in ways of their own. */
  private boolean mayReplicate() {
    try {
      connections.openForReplication().close();
      return true;
    } catch (SqlFailure failure) {
      if (failure.is(SqlFailure.NO_PRIVILEGE)) {
        return false;
      }
      // With every sender taken, perhaps by the running agent, nothing speaks against the user.
      if (failure.is(SqlFailure.TOO_MANY_CONNECTIONS)) {
        return true;
      }
      throw failure;
    }
  }

  private String setting(String name) {
    return sql.one("SELECT current_setting(?)", row -> row.getString(1), name);
  }
}
