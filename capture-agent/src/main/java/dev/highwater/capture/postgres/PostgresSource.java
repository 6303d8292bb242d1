package dev.highwater.capture.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL database, of version 9.5 or later. Immutable, and it never prints a password. */
public final class PostgresSource implements Source {
  private static final int LONGEST_NAME = 63;

  private final Login login;
  private final List<TablePattern> tables;
  private final @Nullable String slot;
  private final @Nullable String publication;
  private final Path folder;

  private PostgresSource(
      Login login,
      List<TablePattern> tables,
      @Nullable String slot,
      @Nullable String publication,
      Path folder) {
    this.folder = folder;
    this.login = login;
    this.tables = tables;
    this.slot = slot;
    this.publication = publication;
  }

  /** Takes a URL such as {@code jdbc:postgresql://127.0.0.1:5432/shop}. */
  public static PostgresSource at(String jdbcUrl) {
    JdbcUrl url = new JdbcUrl(jdbcUrl);
    if (!url.scheme().equals("postgresql")) {
      throw new IllegalArgumentException(
          url + " is not a PostgreSQL URL. Write it as jdbc:postgresql://HOST:PORT/DATABASE.");
    }
    return new PostgresSource(
        new Login(url, null, null),
        List.of(TablePattern.ALL),
        null,
        null,
        Path.of(System.getProperty("java.io.tmpdir")));
  }

  public PostgresSource user(String user) {
    return new PostgresSource(login.withUser(user), tables, slot, publication, folder);
  }

  public PostgresSource password(String password) {
    return new PostgresSource(login.withPassword(password), tables, slot, publication, folder);
  }

  /** Names the tables as {@code schema.table}, with {@code *} as a wildcard. By default, all. */
  public PostgresSource tables(String... patterns) {
    if (patterns.length == 0) {
      throw new IllegalArgumentException(
          "The list of tables is empty. Name at least one, such as public.orders.");
    }
    return new PostgresSource(
        login,
        Stream.of(patterns).map(TablePattern::parse).distinct().toList(),
        slot,
        publication,
        folder);
  }

  /** Names the replication slot, which is created if it is missing. */
  public PostgresSource slot(String slot) {
    if (!slot.matches("[a-z0-9_]{1," + LONGEST_NAME + "}")) {
      throw new IllegalArgumentException(
          "'"
              + slot
              + "' cannot name a replication slot. Use 1 to 63 lower-case letters, digits and '_'.");
    }
    return new PostgresSource(login, tables, slot, publication, folder);
  }

  /**
   * Names the publication, which is created if it is missing. One that another made is not altered.
   * Before PostgreSQL 10 there is none.
   */
  public PostgresSource publication(String publication) {
    if (!publication.matches("\\P{Cntrl}+") || publication.getBytes(UTF_8).length > LONGEST_NAME) {
      throw new IllegalArgumentException(
          "'"
              + publication
              + "' cannot name a publication. Use 1 to 63 bytes and no control character.");
    }
    return new PostgresSource(login, tables, slot, publication, folder);
  }

  @Override
  public PostgresSource keepingStateIn(Path folder) {
    return new PostgresSource(login, tables, slot, publication, folder);
  }

  @Override
  public SourceSession connect(String pipeline, Map<TableName, TableRules> rules) {
    String safe = pipeline.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
    String name = safe.substring(0, Math.min(safe.length(), LONGEST_NAME));
    return new PostgresSession(
        new Connections(login, pipeline),
        new Selection(tables, rules),
        slot == null ? name : slot,
        slot == null,
        publication == null ? name : publication,
        folder);
  }

  @Override
  public SourceRows rows(Map<TableName, TableRules> rules) {
    return new PostgresRows(new Connections(login, "(reading rows)"), new Selection(tables, rules));
  }

  @Override
  public String toString() {
    return login.toString();
  }
}
