package dev.highwater.servers;

import com.mysql.cj.jdbc.MysqlDataSource;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** One database of a {@link LocalMySql}. */
public final class LocalMySqlDatabase extends SqlDatabase {
  private static final int NO_SUCH_SESSION = 1094;

  private final LocalMySql server;

  LocalMySqlDatabase(LocalMySql server, String name) {
    super(name, server.url(name), LocalMySql.USER, "SET time_zone = '+00:00'");
    this.server = server;
  }

  @Override
  public DataSource dataSource() {
    MysqlDataSource source = new MysqlDataSource();
    source.setUrl(url());
    source.setUser(user());
    return source;
  }

  @Override
  public void close() {
    SqlDatabase outside = server.database("");
    List<String> sessions =
        outside.query("SELECT id FROM information_schema.processlist WHERE db = '" + name() + "'");
    outside.inSession(
        statement -> {
          for (String session : sessions) {
            try {
              statement.execute("KILL " + session);
            } catch (SQLException e) {
              if (e.getErrorCode() != NO_SUCH_SESSION) {
                throw e;
              }
            }
          }
          statement.execute("DROP DATABASE IF EXISTS " + name());
        });
  }
}
