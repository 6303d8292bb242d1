package dev.highwater.cli;

import java.util.StringJoiner;

/** Other producers' messages for a table {@code shop.items (id, name)}. */
final class PeerEvents {
  static final String TABLE =
      "CREATE SCHEMA shop; CREATE TABLE shop.items (id int PRIMARY KEY, name text)";
  static final String ROWS = "SELECT id, name FROM shop.items ORDER BY id";

  private PeerEvents() {}

  static String debezium(String op, int id, String name, long lsn) {
    return debezium(op, id, name, lsn, 1_700_000_000_000L);
  }

  static String debezium(String op, int id, String name, long lsn, long time) {
    String row = "{\"id\":%d,\"name\":%s}".formatted(id, name == null ? null : '"' + name + '"');
    return """
        {"before":%s,"after":%s,"source":{"version":"2.7.0.Final","connector":"postgresql","name":"db",\
        "ts_ms":%d,"snapshot":"%s","db":"db","schema":"shop","table":"items","lsn":%d},"op":"%s","ts_ms":%d}"""
        .formatted(
            op.equals("d") ? row : null,
            op.equals("d") ? null : row,
            time,
            op.equals("r"),
            lsn,
            op,
            time);
  }

  /** Takes an id and a name for each row. */
  static String canal(String type, String... cells) {
    StringJoiner rows = new StringJoiner(",");
    for (int i = 0; i < cells.length; i += 2) {
      rows.add("{\"id\":\"%s\",\"name\":\"%s\"}".formatted(cells[i], cells[i + 1]));
    }
    return """
        {"data":[%s],"database":"shop","es":1700000000000,"id":1,"isDdl":false,\
        "mysqlType":{"id":"int(11)","name":"varchar(20)"},"old":null,"pkNames":["id"],"sql":"",\
        "sqlType":{"id":4,"name":12},"table":"items","ts":1700000000100,"type":"%s"}"""
        .formatted(rows, type);
  }
}
