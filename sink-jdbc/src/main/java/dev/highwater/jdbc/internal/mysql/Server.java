package dev.highwater.jdbc.internal.mysql;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Sql;
import dev.highwater.spi.SinkException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What differs from one server to the next.
 *
 * @param database the connection's
 * @param collation one that tells all letters apart
 * @param pads whether that collation ignores trailing spaces, as all of MySQL 5.7's do
 * @param foldsNames whether the names of tables are stored in lower case
 */
record Server(
    String database, boolean mariaDb, String collation, boolean pads, boolean foldsNames) {
  static Server of(Sql sql) {
    Optional<String> exact =
        sql.first(
            "select collation_name from information_schema.collations where collation_name in ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin') order by collation_name desc",
            row -> row.getString(1));
    return sql.first(
            "select database(), version(), @@lower_case_table_names, @@character_set_client, coalesce(@@character_set_results, 'utf8mb4')",
            row -> {
              String database = row.getString(1);
              if (database == null) {
                throw SinkException.blocking(
                    "The target's URL names no database. Write it like jdbc:mysql://HOST:3306/DATABASE.");
              }
              for (String charset : List.of(row.getString(4), row.getString(5))) {
                if (!charset.equals("utf8mb4")) {
                  throw SinkException.blocking(
                      "The connection to the target uses "
                          + charset
                          + ", which would turn some characters into '?'. Set characterEncoding=UTF-8 in its URL, and no other character set.");
                }
              }
              return new Server(
                  database,
                  row.getString(2).contains("MariaDB"),
                  exact.orElse("utf8mb4_bin"),
                  exact.isEmpty(),
                  row.getInt(3) != 0);
            })
        .orElseThrow();
  }

  /** Returns the name as the server stores it. */
  TableName folded(TableName table) {
    return foldsNames
        ? new TableName(
            table.schema().toLowerCase(Locale.ROOT), table.name().toLowerCase(Locale.ROOT))
        : table;
  }

  String charset() {
    return "CHARACTER SET utf8mb4 COLLATE " + collation;
  }

  String tableOptions() {
    return " ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT " + charset();
  }

  /** A handler may change the connection's database, so the name is always qualified. */
  String bookkeeping(String table) {
    return quote(new TableName(database, MySqlBookkeeping.PREFIX + table));
  }

  static String quote(String identifier) {
    return '`' + identifier.replace("`", "``") + '`';
  }

  static String quote(TableName table) {
    return quote(table.schema()) + "." + quote(table.name());
  }
}
