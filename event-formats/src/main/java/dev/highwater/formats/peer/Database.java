package dev.highwater.formats.peer;

/** The kind of database behind a message. */
enum Database {
  POSTGRESQL,
  MYSQL,
  /** The message does not say. Its types get PostgreSQL's names. */
  UNKNOWN;

  static Database ofConnector(String connector) {
    return switch (connector) {
      case "postgresql", "postgres" -> POSTGRESQL;
      case "mysql", "mariadb" -> MYSQL;
      default -> UNKNOWN;
    };
  }

  String dialect() {
    return pick("postgresql", "mysql");
  }

  <T> T pick(T postgres, T mysql) {
    return this == MYSQL ? mysql : postgres;
  }
}
