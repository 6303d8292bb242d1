package dev.highwater.capture.mysql;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.TableRules;
import dev.highwater.capture.internal.Login;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceRows;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.spi.JdbcUrl;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL server of version 5.7 or later, or a MariaDB server. Immutable, and it never prints a
 * password.
 */
public final class MySqlSource implements Source {
  private final Login login;
  private final List<TablePattern> tables;
  private final @Nullable Path folder;

  private MySqlSource(Login login, List<TablePattern> tables, @Nullable Path folder) {
    this.login = login;
    this.tables = tables;
    this.folder = folder;
  }

  /** Takes a URL such as {@code jdbc:mysql://127.0.0.1:3306/shop}, also for MariaDB. */
  public static MySqlSource at(String jdbcUrl) {
    JdbcUrl url = new JdbcUrl(jdbcUrl);
    if (!url.scheme().equals("mysql")) {
      throw new IllegalArgumentException(
          url + " is not a MySQL URL. Write it as jdbc:mysql://HOST:PORT/DATABASE.");
    }
    if (url.toString().contains(",")) {
      throw new IllegalArgumentException(
          url + " names several hosts, and a binlog position holds on only one. Name the primary.");
    }
    Login login = new Login(url, null, null);
    String named = Connections.databaseOf(login);
    String database = named.isEmpty() ? "*" : named;
    return new MySqlSource(login, List.of(new TablePattern(new TableName(database, "*"))), null);
  }

  public MySqlSource user(String user) {
    return new MySqlSource(login.withUser(user), tables, folder);
  }

  public MySqlSource password(String password) {
    return new MySqlSource(login.withPassword(password), tables, folder);
  }

  /**
   * Names the tables as {@code database.table}, with {@code *} as a wildcard. By default, all of
   * the URL's database.
   */
  public MySqlSource tables(String... patterns) {
    if (patterns.length == 0) {
      throw new IllegalArgumentException(
          "The list of tables is empty. Name at least one, such as shop.orders.");
    }
    return new MySqlSource(
        login, Stream.of(patterns).map(TablePattern::parse).distinct().toList(), folder);
  }

  @Override
  public MySqlSource keepingStateIn(Path folder) {
    return new MySqlSource(login, tables, folder.toAbsolutePath());
  }

  @Override
  public SourceSession connect(String pipeline, Map<TableName, TableRules> rules) {
    return new MySqlSession(pipeline, login, new Selection(tables, rules), folder);
  }

  @Override
  public SourceRows rows(Map<TableName, TableRules> rules) {
    return new MySqlRows(new Connections(login), new Selection(tables, rules));
  }

  @Override
  public String toString() {
    return login.toString();
  }
}
