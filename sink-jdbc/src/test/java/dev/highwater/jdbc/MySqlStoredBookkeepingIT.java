package dev.highwater.jdbc;

import static java.util.stream.Collectors.joining;

import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

class MySqlStoredBookkeepingIT extends StoredBookkeepingContract {
  private static final String NAME = "stored_bookkeeping";

  private final LocalMySql server = LocalMySql.shared();
  private final LocalMySqlDatabase target = server.database(NAME);

  @AfterEach
  void drop() {
    target.close();
  }

  @Override
  JdbcSink sink() {
    return JdbcSink.at(target.url()).user(target.user());
  }

  /** The three differ in their collations. */
  @Override
  Path sample() {
    boolean old = query("select version()").get(0).startsWith("5.");
    return SAMPLES.resolve(
        server.isMariaDb() ? "mariadb.sql" : old ? "mysql-5.sql" : "mysql-8.sql");
  }

  @Override
  void empty() {
    server.database("").execute("drop database if exists " + NAME, "create database " + NAME);
  }

  @Override
  void execute(String... sql) {
    target.execute(sql);
  }

  @Override
  List<String> query(String sql) {
    return target.query(sql);
  }

  @Override
  String dump() {
    StringBuilder dump = new StringBuilder();
    for (String table : query("show tables")) {
      dump.append(query("show create table " + table).get(0).split("\\|", 2)[1]).append(";\n");
      String literals =
          query(
                  "select column_name, data_type from information_schema.columns where table_schema = database() and table_name = '"
                      + table
                      + "' order by ordinal_position")
              .stream()
              .map(column -> column.split("\\|", 2))
              .map(column -> literal("`" + column[0] + "`", column[1]))
              .collect(joining(", "));
      for (String row : query("select concat_ws(', ', " + literals + ") from " + table)) {
        dump.append("INSERT INTO `%s` VALUES (%s);\n".formatted(table, row));
      }
    }
    return dump.toString();
  }

  private static String literal(String column, String type) {
    return type.matches(".*(binary|blob)")
        ? "ifnull(concat('x''', hex(" + column + "), ''''), 'NULL')"
        : "quote(" + column + ")";
  }

  @Override
  void restore(String dump) {
    target.execute(dump.split(";\n", 0));
  }

  @Override
  String narrowTotals() {
    return "create table totals (id int primary key, n int)";
  }

  @Override
  String widenTotals() {
    return "alter table totals modify n bigint";
  }

  @Override
  String parkedTable() {
    return "highwater_parked";
  }

  @Override
  String journal() {
    return "journal";
  }
}
