package dev.highwater.soak;

import dev.highwater.servers.SqlDatabase;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * A source server with the schemas {@code shop} and {@code audit}, and its kind of SQL. Triggers
 * write each change of an audited table to {@code audit.truth}, in the change's own transaction.
 */
sealed interface Source extends AutoCloseable permits PostgresShop, MySqlShop {
  /** Its calls fail with an {@link IllegalStateException} while the server is down. */
  SqlDatabase database();

  int port();

  Victim victim();

  /** Returns the type of a column for values of several megabytes. */
  String largeText();

  /** Returns the statements that create a table's triggers. */
  List<String> audit(Table table);

  /** Makes an INSERT pass over the rows whose key is taken. */
  String ignoringDuplicates(String insert);

  /** Returns the ALTER TABLE clause that gives a column another type. */
  String retype(String column, String type);

  /** Returns whether a longer {@code varchar} is documented to start a backfill. */
  boolean copiesOnLengthening();

  /** Empties the table, and writes that down. */
  void truncate(Statement session, Table table) throws SQLException;

  /** Returns a table's columns in their order, as {@code name|type|length}. */
  default List<String> columnsOf(String table) {
    return database()
        .query(
            """
        SELECT column_name, data_type, coalesce(character_maximum_length, 0)
        FROM information_schema.columns WHERE table_schema = 'shop' AND table_name = '%s'
        ORDER BY ordinal_position
        """
                .formatted(table));
  }

  @Override
  void close();
}
