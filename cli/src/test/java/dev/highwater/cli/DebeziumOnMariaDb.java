package dev.highwater.cli;

import dev.highwater.jdbc.JdbcSink;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** On MySQL instead, where that is the common server. */
final class DebeziumOnMariaDb implements DebeziumPair {
  private static final String[] DDL = {
    "CREATE TABLE orders (id int PRIMARY KEY, status varchar(40) DEFAULT 'new', notes text, doc json, scan blob)",
    "CREATE TABLE items (code varchar(20), line int, amount int, PRIMARY KEY (line, code))",
    """
    CREATE TABLE wide (id int PRIMARY KEY, b tinyint(1), i1 tinyint unsigned, i3 mediumint,
      i4 int unsigned, i8 bigint, u8 bigint unsigned, f4 float, f8 double, fix decimal(30, 4),
      c char(3), v varchar(10), bytes varbinary(10), d date, t time(6), ts datetime(6),
      ts0 datetime, tstz timestamp(6) NULL, y year, e enum('0', '1'), s set('x', 'y', 'z'),
      one bit(1), bits bit(9)) CHARSET utf8mb4
    """
  };

  final LocalMySqlDatabase source = LocalMySql.shared().createDatabase("debezium");
  final LocalMySqlDatabase target = LocalMySql.shared().createDatabase("target");

  DebeziumOnMariaDb() {
    source.execute(DDL);
  }

  @Override
  public String name() {
    return source.name();
  }

  @Override
  public String schema() {
    return name();
  }

  @Override
  public Map<String, String> connector() {
    return Map.of(
        "connector.class",
        LocalMySql.shared().isMariaDb()
            ? "io.debezium.connector.mariadb.MariaDbConnector"
            : "io.debezium.connector.mysql.MySqlConnector",
        "database.hostname",
        "127.0.0.1",
        "database.port",
        Integer.toString(LocalMySql.shared().port()),
        "database.user",
        source.user(),
        "database.server.id",
        Integer.toString(1000 + Math.floorMod(name().hashCode(), 1_000_000)),
        "database.include.list",
        name(),
        "schema.history.internal.store.only.captured.databases.ddl",
        "true",
        "snapshot.locking.mode",
        "none",
        "connect.keep.alive",
        "false",
        "use.nongraceful.disconnect",
        "true");
  }

  @Override
  public String positionFields() {
    return "source.file,source.pos,source.row";
  }

  @Override
  public JdbcSink sink() {
    // In the binlog, each of the mirror's commits would give it more transaction messages to read.
    return JdbcSink.at(target.url() + "?sessionVariables=sql_log_bin=0").user(target.user());
  }

  @Override
  public void execute(String... sql) {
    source.execute(sql);
  }

  @Override
  public void createTargetTables() {
    target.execute(DDL);
  }

  @Override
  public void addWideRows(int id, String fraction, String decimals) {
    source.execute(
        """
        INSERT INTO wide VALUES
          (%1$d + 1, 1, 255, -8388608, 4294967295, 9223372036854775807, %4$s, 1.5, 1e-300, %3$s, 'a',
           'é 😀', X'00ff10', '2024-02-29', '23:59:59.%2$s', '2024-02-29 01:02:03.%2$s',
           '2024-02-29 01:02:03', '2024-03-31 02:30:00.%2$s', 2155, '1', 'x,z', 1, 340),
          (%1$d + 2, 0, 0, 0, 0, -1, 0, -0.25, 0, -0.0001, '', '', '', '1969-12-31', '00:00',
           '1969-12-31 23:59:59.%2$s', '1900-01-01', '1970-01-01 00:00:01', 1901, '0', '', 0, 1)
        """
            .formatted(
                id,
                fraction,
                DebeziumPair.decimal(decimals),
                decimals.equals("precise") ? "18446744073709551615" : "9223372036854775807"),
        "INSERT INTO wide (id) VALUES (" + id + ")");
  }

  /** Both databases are on one server, which compares values whatever their types. */
  @Override
  public List<String> differences(String table) {
    String key = table.equals("items") ? "code" : "id";
    String join = "BINARY s.%1$s = BINARY t.%1$s".formatted(key);
    String keys = "SELECT " + key + " FROM " + table;
    List<String> found =
        new ArrayList<>(DebeziumRun.differences(source.query(keys), target.query(keys)));
    for (String column :
        source.query(
            "SELECT column_name, if(collation_name IS NULL, '', 'BINARY') FROM information_schema.columns WHERE table_schema = database() AND table_name = '%s'"
                .formatted(table))) {
      String[] parts = column.split("\\|", -1);
      found.addAll(
          source.query(
              "SELECT s.%1$s, '%2$s', left(s.%2$s, 60), left(t.%2$s, 60) FROM %3$s s JOIN %4$s.%3$s t ON %6$s WHERE NOT %5$s s.%2$s <=> %5$s t.%2$s"
                  .formatted(key, parts[0], table, target.name(), parts[1], join)));
    }
    return found;
  }

  @Override
  public List<String> books(String columns, String table) {
    return target.query("SELECT " + columns + " FROM highwater_" + table);
  }

  @Override
  public void close() {
    source.close();
    target.close();
  }
}
