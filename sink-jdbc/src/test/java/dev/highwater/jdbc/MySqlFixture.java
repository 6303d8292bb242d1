package dev.highwater.jdbc;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import dev.highwater.spi.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A MySQL or MariaDB database with no rows and no mirrored tables for each test. */
abstract class MySqlFixture extends SessionFixture {
  private static LocalMySqlDatabase shared;

  final LocalMySqlDatabase target = shared();

  /** A static initializer would hide why the server did not start. */
  private static synchronized LocalMySqlDatabase shared() {
    if (shared == null) {
      shared = LocalMySql.shared().createDatabase("sink");
    }
    return shared;
  }

  @BeforeEach
  void emptyTheTarget() {
    List<String> statements = new ArrayList<>(List.of("set foreign_key_checks = 0"));
    for (String table : target.query("show tables")) {
      statements.add(
          (table.startsWith("highwater_") ? "delete from `" : "drop table `")
              + table.replace("`", "``")
              + "`");
    }
    target.execute(statements.toArray(String[]::new));
  }

  /** Its sessions start as on a server that coerces everything and is not in UTC. */
  @Override
  JdbcSink sink() {
    return JdbcSink.at(target.url() + "?sessionVariables=sql_mode='',time_zone='%2B05:00'")
        .user(target.user());
  }

  String typeOf(String table, String column) {
    return target
        .query(
            "select column_type from information_schema.columns where table_schema = database() and table_name = '"
                + table
                + "' and column_name = '"
                + column
                + "'")
        .get(0)
        .replaceFirst("(?<=int|year)\\((?!1\\))\\d+\\)", "");
  }

  static List<Change<Row>> refused(Outcome outcome) {
    return outcome.refusals().stream().map(Outcome.Refusal::change).toList();
  }
}
