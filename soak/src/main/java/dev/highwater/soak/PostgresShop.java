package dev.highwater.soak;

import dev.highwater.servers.LocalPostgres;
import dev.highwater.servers.SqlDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** PostgreSQL as the source. */
final class PostgresShop implements Source {
  private static final String NOTE_CHANGE =
      """
      CREATE FUNCTION audit.note() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF TG_OP = 'UPDATE' AND OLD.id <> NEW.id THEN
          INSERT INTO audit.truth (tbl, op, id, stamp)
          VALUES (TG_TABLE_NAME, 'DELETE', OLD.id, 0), (TG_TABLE_NAME, 'INSERT', NEW.id, NEW.stamp);
        ELSE
          INSERT INTO audit.truth (tbl, op, id, stamp)
          VALUES (TG_TABLE_NAME, TG_OP, coalesce(NEW.id, OLD.id, 0), coalesce(NEW.stamp, 0));
        END IF;
        RETURN NULL;
      END $$
      """;

  private final Path dir;
  private final LocalPostgres server;
  private final SqlDatabase database;

  PostgresShop(Path dir) {
    this.dir = dir;
    server = LocalPostgres.start(dir, Map.of("deadlock_timeout", "50ms"));
    database = server.createDatabase("source");
    database.execute(
        "CREATE SCHEMA shop",
        "CREATE SCHEMA audit",
        "CREATE TABLE audit.truth (n bigserial PRIMARY KEY, tbl text, op text, id bigint, stamp bigint)",
        NOTE_CHANGE);
  }

  /** Returns the handles on the server that runs in {@code dir}. */
  static Victim victim(LocalPostgres server, Path dir) {
    return new Victim(() -> postmasterIn(dir), server::kill, server::restart);
  }

  @Override
  public Victim victim() {
    return victim(server, dir);
  }

  private static long postmasterIn(Path dir) {
    try {
      return Long.parseLong(Files.readAllLines(dir.resolve("data/postmaster.pid")).get(0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
    return "text";
  }

  @Override
  public List<String> audit(Table table) {
    return List.of(
        "CREATE TRIGGER changes AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION audit.note()"
            .formatted(table.qualified()),
        "CREATE TRIGGER truncates AFTER TRUNCATE ON %s EXECUTE FUNCTION audit.note()"
            .formatted(table.qualified()));
  }

  @Override
  public String ignoringDuplicates(String insert) {
    return insert + " ON CONFLICT DO NOTHING";
  }

  @Override
  public String retype(String column, String type) {
    return "ALTER COLUMN " + column + " TYPE " + type;
  }

  @Override
  public boolean copiesOnLengthening() {
    return false;
  }

  @Override
  public void truncate(Statement session, Table table) throws SQLException {
    session.execute("TRUNCATE " + table.qualified());
  }

  @Override
  public void close() {
    server.kill();
    server.close();
  }
}
