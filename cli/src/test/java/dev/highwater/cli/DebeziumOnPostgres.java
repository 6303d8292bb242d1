package dev.highwater.cli;

import dev.highwater.jdbc.JdbcSink;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

final class DebeziumOnPostgres implements DebeziumPair {
  private static final String[] DDL = {
    "CREATE TYPE mood AS ENUM ('sad', 'ok')",
    "CREATE TABLE orders (id int PRIMARY KEY, status text DEFAULT 'new', notes text, doc jsonb, scan bytea)",
    "CREATE TABLE items (code varchar(20), line int, amount int, PRIMARY KEY (line, code))",
    """
    CREATE TABLE wide (id int PRIMARY KEY, b bool, i2 int2, i8 int8, f4 float4, f8 float8,
      fixed numeric(30, 4), free numeric, cash money, c char(3), v varchar(10), bytes bytea,
      d date, t time, t3 time(3), tz timetz, ts timestamp, ts3 timestamp(3), tstz timestamptz,
      span interval, u uuid, j json, jb jsonb, x xml, m mood, one bit, bits bit(9), net inet,
      ints int4range, ia int[], ta text[], na numeric(6, 2)[], tsa timestamp[], ua uuid[])
    """
  };

  final LocalDatabase source = LocalPostgres.shared().createDatabase("debezium");
  final LocalDatabase target = LocalPostgres.shared().createDatabase("target");

  DebeziumOnPostgres() {
    source.execute(DDL);
    source.execute(
        "ALTER TABLE orders ALTER notes SET STORAGE EXTERNAL, ALTER doc SET STORAGE EXTERNAL, ALTER scan SET STORAGE EXTERNAL");
  }

  @Override
  public String name() {
    return source.name();
  }

  @Override
  public String schema() {
    return "public";
  }

  @Override
  public Map<String, String> connector() {
    return Map.of(
        "connector.class",
        "io.debezium.connector.postgresql.PostgresConnector",
        "database.hostname",
        "127.0.0.1",
        "database.port",
        Integer.toString(LocalPostgres.shared().port()),
        "database.user",
        source.user(),
        "database.dbname",
        name(),
        "plugin.name",
        "pgoutput",
        "slot.name",
        name() + "_debezium");
  }

  @Override
  public String positionFields() {
    return "source.lsn";
  }

  @Override
  public JdbcSink sink() {
    return JdbcSink.at(target.url()).user(target.user());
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
          (%1$d + 1, true, -32768, 9223372036854775807, 1.1, 1e-300, %3$s, 0.00125, 12.25, 'a',
           'é 😀', '\\x00ff10', '2024-02-29', '23:59:59.%2$s', '00:00:01.5', '10:11:12.%2$s+00',
           '2024-02-29 01:02:03.%2$s', '2024-02-29 01:02:03.25', '2024-03-31 02:30:00.%2$s+05:30',
           '02:03:04.5', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": 1}', '{"b": [1.50, null]}',
           '<a>1</a>', 'ok', B'1', B'101010100', '10.0.0.1/8', '[1,5)', '{1,NULL,3}',
           '{"a,b","NULL",NULL,"q\\"\\\\"}', '{1.25,-3}', '{"2024-02-29 01:02:03.%2$s"}',
           '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'),
          (%1$d + 2, false, 0, -1, 'NaN', '-Infinity', -0.0001, -100, -0.5, '', '', '', '1969-12-31',
           '00:00', '12:00', '00:00+00', '1969-12-31 23:59:59.%2$s', '1900-01-01', '1969-12-31 23:59:59+00',
           '-00:00:01', NULL, 'null', '"text"', NULL, 'sad', B'0', B'000000001', '::1', 'empty',
           '{}', '{}', '{}', '{}', '{}')
        """
            .formatted(id, fraction, DebeziumPair.decimal(decimals)),
        "INSERT INTO wide (id) VALUES (" + id + ")");
  }

  /** A target's column may be of a wider type, so its values are read as the source's type. */
  @Override
  public List<String> differences(String table) {
    List<String> columns = new ArrayList<>();
    for (String column :
        source.query(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0 AND attrelid = '%s'::regclass ORDER BY attnum"
                .formatted(table))) {
      String[] parts = column.replace("|mood", "|text").split("\\|", -1);
      // Debezium sends one bit as a boolean.
      String cast = parts[1].equals("bit(1)") ? "int" : "text::" + parts[1];
      columns.add("'%1$s=' || quote_nullable(%1$s::%2$s)".formatted(parts[0], cast));
    }
    String query =
        "SELECT %s || ' ' || unnest(ARRAY[%s]) FROM %s"
            .formatted(
                table.equals("items") ? "code || line" : "id", String.join(", ", columns), table);
    return DebeziumRun.differences(source.query(query), target.query(query));
  }

  @Override
  public List<String> books(String columns, String table) {
    return target.query("SELECT " + columns + " FROM highwater." + table);
  }

  @Override
  public void close() {
    source.close();
    target.close();
  }
}
