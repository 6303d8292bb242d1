package dev.highwater.jdbc.internal.mysql;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.jdbc.internal.MirrorOptions;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.jdbc.internal.TargetProbe;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads MySQL's variables and the user's {@link Grants}. */
record MySqlProbe(String consumer, MirrorOptions options) implements TargetProbe {
  private static final List<String> WRITING = List.of("SELECT", "INSERT", "UPDATE", "DELETE");
  private static final List<String> CREATING =
      Stream.concat(WRITING.stream(), Stream.of("CREATE")).toList();
  private static final List<String> ALTERING = List.of("CREATE", "ALTER");

  @Override
  public List<Finding> server(Sql sql) {
    List<Finding> findings = new ArrayList<>();
    boolean mariaDb = Server.of(sql).mariaDb();
    boolean exempt =
        Stream.of("SUPER", "CONNECTION_ADMIN", "READ_ONLY ADMIN")
                .anyMatch(Grants.of(sql)::hasGlobally)
            && (mariaDb || !holds(sql, "@@super_read_only"));
    if (holds(sql, "@@read_only") && !exempt) {
      findings.add(
          new Finding(
              "The target is read-only.",
              "Name the primary in the URL. Or run: SET GLOBAL read_only = OFF;"));
    }
    if (holds(sql, "@@log_bin and @@sql_log_bin and @@binlog_format = 'STATEMENT'")) {
      findings.add(
          new Finding(
              "The target's binlog_format is STATEMENT, so it refuses writes under READ COMMITTED.",
              "Run: SET GLOBAL binlog_format = 'ROW';\nPut it in the option file too."));
    }
    return findings;
  }

  @Override
  public boolean hasBookkeeping(Sql sql) {
    return MySqlBookkeeping.exists(sql, Server.of(sql));
  }

  @Override
  public List<Finding> bookkeeping(Sql sql) {
    Server server = Server.of(sql);
    boolean exists = MySqlBookkeeping.exists(sql, server);
    Grants grants = Grants.of(sql);
    List<String> lacking =
        (exists ? WRITING : CREATING)
            .stream()
                .filter(
                    privilege ->
                        !MySqlBookkeeping.tables(server).stream()
                            .allMatch(table -> grants.allows(privilege, table)))
                .toList();
    if (lacking.isEmpty() && exists) {
      MySqlBookkeeping.checkedFormat(sql, server);
    }
    return grant(sql, lacking, Server.quote(server.database()) + ".*");
  }

  @Override
  public Dialect.Store store(Sql sql, int consumerId) {
    return new MySqlStore(Server.of(sql), consumerId, consumer, "", options);
  }

  @Override
  public List<Finding> toCreate(Sql sql, TableName table) {
    return grant(sql, lacking(sql, CREATING, table), Server.quote(table.schema()) + ".*");
  }

  @Override
  public List<Finding> toWrite(Sql sql, TableName table) {
    return grant(sql, lacking(sql, WRITING, table), Server.quote(table));
  }

  @Override
  public List<Finding> toAlter(Sql sql, TableName table) {
    return grant(sql, lacking(sql, ALTERING, table), Server.quote(table));
  }

  @Override
  public List<Finding> toSeeTriggers(Sql sql, TableName table) {
    return grant(sql, lacking(sql, List.of("TRIGGER"), table), Server.quote(table));
  }

  private static List<String> lacking(Sql sql, List<String> privileges, TableName table) {
    Grants grants = Grants.of(sql);
    return privileges.stream().filter(privilege -> !grants.allows(privilege, table)).toList();
  }

  private static List<Finding> grant(Sql sql, List<String> lacking, String object) {
    if (lacking.isEmpty()) {
      return List.of();
    }
    String user = sql.first("select current_user()", row -> row.getString(1)).orElseThrow();
    int at = user.lastIndexOf('@');
    String account =
        Server.quote(user.substring(0, at)) + "@" + Server.quote(user.substring(at + 1));
    String privileges = String.join(", ", lacking);
    return List.of(
        new Finding(
            "The user %s lacks %s on %s.".formatted(account, privileges, object),
            "Run: GRANT %s ON %s TO %s;".formatted(privileges, object, account)));
  }

  private static boolean holds(Sql sql, String condition) {
    return sql.first("select " + condition, row -> row.getBoolean(1)).orElseThrow();
  }
}
