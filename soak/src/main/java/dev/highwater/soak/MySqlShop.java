package dev.highwater.soak;

import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.SqlDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** MariaDB as the source, or the MySQL in {@code MYSQL_HOME}. */
final class MySqlShop implements Source {
  private static final String NOTE = "INSERT INTO audit.truth (tbl, op, id, stamp) VALUES ";

  private final LocalMySql server;
  private final SqlDatabase database;
  private final Path pidFile;

  MySqlShop(Path dir) {
    // The server finds no deadlock that runs through both a row lock and an ALTER's table lock.
    server = LocalMySql.start(dir, Map.of("innodb_lock_wait_timeout", "3"));
    server
        .database("")
        .execute(
            "CREATE DATABASE shop",
            "CREATE DATABASE audit",
            """
            CREATE TABLE audit.truth (n bigint AUTO_INCREMENT PRIMARY KEY,
              tbl varchar(20), op varchar(10), id bigint, stamp bigint)
            """);
    database = server.database("shop");
    pidFile = Path.of(database.query("SELECT @@pid_file").get(0));
  }

  @Override
  public Victim victim() {
    return new Victim(this::pid, this::kill, server::restart);
  }

  private long pid() {
    try {
      return Long.parseLong(Files.readString(pidFile).strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void kill() {
    server.kill();
  }

  @Override
  public SqlDatabase database() {
    return database;
  }

  @Override
  public int port() {
    return server.port();
  }

  @Override
  public String largeText() {
    return "longtext";
  }

  @Override
  public List<String> audit(Table table) {
    String trigger = "CREATE TRIGGER shop.%1$s_%2$s AFTER %2$s ON shop.%1$s FOR EACH ROW %3$s";
    String name = table.name();
    String insert = NOTE + "('" + name + "', 'INSERT', NEW.id, NEW.stamp)";
    String update = NOTE + "('" + name + "', 'UPDATE', NEW.id, NEW.stamp)";
    String delete = NOTE + "('" + name + "', 'DELETE', OLD.id, 0)";
    String either = "IF OLD.id = NEW.id THEN %s; ELSE %s; %s; END IF";
    return List.of(
        trigger.formatted(name, "INSERT", insert),
        trigger.formatted(name, "DELETE", delete),
        trigger.formatted(name, "UPDATE", either.formatted(update, delete, insert)));
  }

  @Override
  public String ignoringDuplicates(String insert) {
    return insert.replaceFirst("INSERT", "INSERT IGNORE");
  }

  @Override
  public String retype(String column, String type) {
    return "MODIFY " + column + " " + type;
  }

  @Override
  public boolean copiesOnLengthening() {
    return true;
  }

  /** TRUNCATE commits by itself and fires no trigger, so no kill may part it from its note. */
  @Override
  public synchronized void truncate(Statement session, Table table) throws SQLException {
    session.execute("LOCK TABLES " + table.qualified() + " WRITE, audit.truth WRITE");
    session.execute("TRUNCATE " + table.qualified());
    session.execute(NOTE + "('" + table.name() + "', 'TRUNCATE', 0, 0)");
    session.execute("UNLOCK TABLES");
  }

  @Override
  public void close() {
    server.close();
  }
}
