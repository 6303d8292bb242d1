package dev.highwater.cli.config;

import dev.highwater.spi.JdbcUrl;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A database and the account to use there. It prints without its password. */
public record Database(JdbcUrl url, Optional<String> user, Optional<String> password) {
  /** Lets a builder judge the other keys when the URL is wrong too. Nothing connects to it. */
  static final String ANY_URL = "jdbc:postgresql://127.0.0.1/any";

  static Setting url(Section section) {
    return section.require("url", "Write it like jdbc:postgresql://127.0.0.1:5432/shop.");
  }

  static Optional<Database> read(Section section) {
    return read(section, url(section).text());
  }

  /** For a caller that has read the URL's text already. */
  static Optional<Database> read(Section section, Optional<String> text) {
    Optional<String> user = section.get("user").text();
    Optional<String> password = section.get("password").secret();
    return text.flatMap(url -> section.get("url").attempt(url, Database::supported))
        .map(url -> new Database(url, user, password));
  }

  public boolean isMySql() {
    return url.scheme().equals("mysql");
  }

  /** Returns the database that a MySQL URL names. */
  Optional<String> mySqlName() {
    String address = url.toString();
    return Optional.of(address.substring(address.lastIndexOf('/') + 1))
        .filter(name -> isMySql() && !name.isEmpty());
  }

  /** Whether the URLs alone show that both are one database. */
  boolean isSameAs(Database other) {
    return !Collections.disjoint(addresses(), other.addresses());
  }

  private List<String> addresses() {
    String[] hostsAndName = url.toString().split("://", 2)[1].split("/", 2);
    String port = isMySql() ? ":3306" : ":5432";
    // A MySQL table's name holds its database, so the one in the URL sets nothing apart.
    String name = isMySql() ? "" : hostsAndName[1];
    return Stream.of(hostsAndName[0].toLowerCase(Locale.ROOT).split(",", -1))
        .map(host -> host.matches(".*:\\d+") ? host : host + port)
        .map(host -> host.replaceFirst("^(localhost|\\[::1\\]):", "127.0.0.1:"))
        .map(host -> host + "/" + name)
        .toList();
  }

  private static JdbcUrl supported(String text) {
    if (text.startsWith("bigquery:")) {
      throw new IllegalArgumentException("BigQuery can only be a target. Use a jdbc: URL.");
    }
    JdbcUrl url = new JdbcUrl(text.replaceFirst("^jdbc:mariadb:", "jdbc:mysql:"));
    if (!List.of("postgresql", "mysql").contains(url.scheme())) {
      throw unsupported(url.scheme());
    }
    return url;
  }

  private static IllegalArgumentException unsupported(String kind) {
    return new IllegalArgumentException(
        "This version does not support "
            + kind
            + ". Use a jdbc:postgresql:// or jdbc:mysql:// URL.");
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
