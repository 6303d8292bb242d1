package dev.highwater.capture.mysql;

import dev.highwater.spi.Check;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Whether the server logs whole rows in a form that can be read, and lets this user read them. */
record ServerCheck(Sql sql, Server server) {
  static final String NO_BINLOG = "The source's log_bin is OFF, so it keeps no log of its changes.";

  private static final Pattern MAY_STREAM =
      Pattern.compile(
          "GRANT [A-Z_, ]*(REPLICATION (SLAVE|REPLICA)(,| ON)|ALL PRIVILEGES ON \\*\\.\\*)");

  /** Takes the check that the binlog holds the selected databases, which needs the others first. */
  List<Check.Named> checks(Check loggedDatabases) {
    if (!server.isAtLeast(5, 7)) {
      Finding tooOld =
          new Finding(
              "The source is MySQL " + server.version() + ".", "Upgrade it to 5.7 or later.");
      return List.of(new Check.Named("version", () -> List.of(tooOld)));
    }
    return List.of(
        new Check.Named(
            "binlog settings",
            () -> {
              List<Finding> findings = settings();
              if (showsBinlog()) {
                findings.addAll(loggedDatabases.run());
              }
              return findings;
            }),
        new Check.Named("replication grants", this::grants));
  }

  boolean showsBinlog() {
    return server.hasBinlog() && mayAskForPosition();
  }

  private List<Finding> settings() {
    List<Finding> findings = new ArrayList<>();
    Map<String, String> variables = server.variables();
    if (!server.hasBinlog()) {
      findings.add(
          new Finding(
              NO_BINLOG,
              "Put log_bin=binlog and server_id=1 under [mysqld] in its option file, and restart it."));
    }
    require(variables, "binlog_format", "ROW", findings);
    require(variables, "binlog_row_image", "FULL", findings);
    require(variables, "binlog_row_value_options", "", findings);
    require(variables, "log_bin_compress", "OFF", findings);
    if ("OFF".equals(variables.get("log_slave_updates")) && server.isReplica()) {
      findings.add(
          new Finding(
              "The source is a replica, and does not log the changes that it replicates.",
              "Capture the primary, or put log_slave_updates=ON in the replica's option file and restart it."));
    }
    return findings;
  }

  private List<Finding> grants() {
    List<Finding> findings = new ArrayList<>();
    if (sql.list("SHOW GRANTS", row -> row.getString(1)).stream()
        .noneMatch(grant -> MAY_STREAM.matcher(grant).lookingAt())) {
      findings.add(missingGrant("REPLICATION SLAVE", "read the binlog"));
    }
    if (server.hasBinlog() && !mayAskForPosition()) {
      findings.add(missingGrant("REPLICATION CLIENT", "ask for the binlog's position"));
    }
    return findings;
  }

  /** Returns the agent's account as GRANT names it. */
  static String account(Sql sql) {
    String user = sql.one("SELECT CURRENT_USER()", row -> row.getString(1));
    int at = user.lastIndexOf('@');
    return Sql.identifier(user.substring(0, at)) + "@" + Sql.identifier(user.substring(at + 1));
  }

  /** A variable that this version does not have cannot be wrong. */
  private void require(
      Map<String, String> variables, String name, String wanted, List<Finding> findings) {
    String value = variables.getOrDefault(name, wanted);
    if (!value.equalsIgnoreCase(wanted)) {
      findings.add(
          new Finding(
              "The source's %s is %s, so whole rows cannot be read from its binlog."
                  .formatted(name, value),
              setting(name, "'" + wanted + "'")
                  + "\nSessions that are open keep the old value until they reconnect."));
    }
  }

  /** Returns the words that set a variable for good. */
  String setting(String name, String value) {
    return !server.isMariaDb() && server.isAtLeast(8, 0)
        ? "Run: SET PERSIST %s = %s;".formatted(name, value)
        : "Run: SET GLOBAL %s = %s;\nPut it in the option file too.".formatted(name, value);
  }

  private boolean mayAskForPosition() {
    try {
      server.end();
      return true;
    } catch (SqlFailure failure) {
      if (failure.isDenied()) {
        return false;
      }
      throw failure;
    }
  }

  private Finding missingGrant(String privilege, String purpose) {
    String account = account(sql);
    return new Finding(
        "The user " + account + " may not " + purpose + ".",
        "Run: GRANT " + privilege + " ON *.* TO " + account + ";");
  }
}
