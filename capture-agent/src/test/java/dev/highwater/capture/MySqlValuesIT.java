package dev.highwater.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.Row;
import dev.highwater.servers.LocalMySql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlValuesIT {
  /**
   * The declared type, a literal, and what is published: the kind, the type's name and the value.
   */
  private static final String CASES =
      """
      tinyint | -128 | INT16 | tinyint | -128
      tinyint(1) | 2 | INT16 | tinyint(1) | 2
      boolean | -1 | INT16 | tinyint(1) | -1
      tinyint unsigned | 255 | INT16 | tinyint unsigned | 255
      smallint | -32768 | INT16 | smallint | -32768
      smallint unsigned | 65535 | INT32 | smallint unsigned | 65535
      mediumint | -8388608 | INT32 | mediumint | -8388608
      mediumint unsigned | 16777215 | INT32 | mediumint unsigned | 16777215
      integer(11) | -2147483648 | INT32 | int | -2147483648
      int unsigned | 4294967295 | INT64 | int unsigned | 4294967295
      int(6) zerofill | 42 | INT64 | int unsigned | 42
      bigint | -9223372036854775808 | INT64 | bigint | -9223372036854775808
      bigint unsigned | 18446744073709551615 | DECIMAL | bigint unsigned | 18446744073709551615
      decimal(12,2) | -1.5 | DECIMAL | decimal(12,2) | -1.50
      decimal(8,3) zerofill | 0 | DECIMAL | decimal(8,3) unsigned | 0.000
      numeric | 7 | DECIMAL | decimal(10,0) | 7
      decimal(65,30) | -1e-30 | DECIMAL | decimal(65,30) | -0.000000000000000000000000000001
      float | 1.2345678 | FLOAT32 | float | 1.2345678
      float(7,2) | 1.1 | FLOAT32 | float(7,2) | 1.1
      float(30) | 0.1 | FLOAT64 | double | 0.1
      double | -1.7976931348623157e308 | FLOAT64 | double | -1.7976931348623157E308
      real | 0.30000000000000004e0 | FLOAT64 | double | 0.30000000000000004
      bit | 0 | OTHER | bit(1) | 0
      bit(9) | 341 | OTHER | bit(9) | 101010101
      bit(64) | 0x8000000000000003 | OTHER | bit(64) | 1000000000000000000000000000000000000000000000000000000000000011
      enum('0','1') | '1' | TEXT | enum('0','1') | 1
      enum('a,b','It''s','c\\\\d') | 'It''s' | TEXT | enum('a,b','It''s','c\\\\d') | It's
      enum('a') | 'none' | TEXT | enum('a') |
      set('x','y','z') | 'z,x' | TEXT | set('x','y','z') | x,z
      year | 2155 | INT16 | year | 2155
      year | 0 | INT16 | year | 0
      time(1) | '-838:59:58.5' | OTHER | time(1) | -838:59:58.5
      time(6) | '-00:00:00.000001' | OTHER | time(6) | -00:00:00.000001
      time(3) | '100:00:10.07' | OTHER | time(3) | 100:00:10.07
      time | '00:00:00' | OTHER | time | 00:00:00
      date | '0001-01-01' | DATE | date | 0001-01-01
      date | '0000-00-00' | DATE | date | 0000-00-00
      date | '2020-02-00' | DATE | date | 2020-02-00
      datetime | '2021-03-14 02:30:00' | TIMESTAMP | datetime | 2021-03-14T02:30:00
      datetime(6) | '1582-10-10 23:59:59.999999' | TIMESTAMP | datetime(6) | 1582-10-10T23:59:59.999999
      datetime(2) | '2020-00-00 01:02:03.5' | TIMESTAMP | datetime(2) | 2020-00-00T01:02:03.5
      datetime | 0 | TIMESTAMP | datetime | 0000-00-00T00:00:00
      timestamp(3) null | '2021-03-14 10:30:00.12' | TIMESTAMP_TZ | timestamp(3) | 2021-03-14T02:30:00.12Z
      timestamp null | 0 | TIMESTAMP_TZ | timestamp | 0000-00-00T00:00:00Z
      timestamp default current_timestamp | 0 | TIMESTAMP_TZ | timestamp | 0000-00-00T00:00:00Z
      datetime not null default current_timestamp | 0 | TIMESTAMP | datetime | 0000-00-00T00:00:00
      date default '2020-01-02' | DEFAULT | DATE | date | 2020-01-02
      time default '01:02:03' | DEFAULT | OTHER | time | 01:02:03
      char(5) | ' a  ' | TEXT | char(5) | ~a
      varchar(300) | 'é😀 ' | TEXT | varchar(300) | é😀~
      varchar(9) character set latin1 | 0x80E981 | TEXT | varchar(9) | €é\u0081
      text character set gbk | '中文' | TEXT | text | 中文
      char(2) character set utf16 | '😀' | TEXT | char(2) | 😀
      char(2) character set utf32 | 0x0000FEFF0001F600 | TEXT | char(2) | \uFEFF😀
      char(3) | 0x3FEFBFBD | TEXT | char(3) | ?\uFFFD
      char(3) character set cp866 | 0x3FFC00 | TEXT | char(3) | ?ⁿ\0
      char(1) character set hp8 | 0xC5 | TEXT | char(1) | é
      char(3) character set sjis | 0xB1815C41 | TEXT | char(3) | ｱ\u2015A
      char(3) character set ujis | 0x8FB0A1F5A18EB1 | TEXT | char(3) | 丂\uE000ｱ
      varchar(4) default 'd' | NULL | TEXT | varchar(4) | null
      int as (id * 0 + 5) virtual | DEFAULT | INT32 | int | 5
      int as (id * 0 + 6) stored | DEFAULT | INT32 | int | 6
      binary(4) | 0x00FF | BYTES | binary(4) | AP8AAA==
      varbinary(4) | 0x00FF00 | BYTES | varbinary(4) | AP8A
      longblob | '' | BYTES | longblob |
      point | ST_GeomFromText('POINT(1 2)', 3857) | BYTES | point | EQ8AAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA==
      """;

  private static final String DOCUMENT =
      """
      JSON_OBJECT('s', 'é😀"\\\\\\n\\Z', 'u', 18446744073709551615, 'd', 1.50, 'e', JSON_ARRAY(),
        'f', JSON_ARRAY(1e0, -0.1e0, 1e14, 1e15, 2e23, 1.5e-7, 1e-15, 1.25e-16, true, NULL),
        't', CAST('-100:02:03.5' AS TIME(1)), 'at', CAST('2020-01-02 03:04:05' AS DATETIME))
      """;

  private record Case(String declared, String literal, String published) {}

  @Test
  void givesTheSameExactValuesByBackfillAndByBinlogInAnyZone(@TempDir Path dir) {
    LocalMySql server = LocalMySql.shared();
    List<Case> cases = new ArrayList<>(CASES.lines().map(MySqlValuesIT::parse).toList());
    if (server.isMariaDb()) {
      String id = "123e4567-e89b-12d3-a456-426614174000";
      cases.add(new Case("uuid", "'" + id + "'", "UUID|uuid|" + id));
    }
    String columns =
        IntStream.range(0, cases.size())
            .mapToObj(i -> "c" + i + " " + cases.get(i).declared())
            .collect(joining(", ", " (id int PRIMARY KEY, ", ", doc json)"));
    String values =
        cases.stream().map(Case::literal).collect(joining(", ", ", ", ", " + DOCUMENT + ")"));
    String lax = "SET sql_mode = '', time_zone = '+08:00'";
    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
    try (MySqlRig rig = new MySqlRig(dir, server)) {
      rig.db.execute(
          "SET GLOBAL time_zone = '+05:30'",
          lax,
          "CREATE TABLE old" + columns,
          "INSERT INTO old VALUES (1" + values);
      rig.run();
      rig.stop();
      // The columns of the young table reach the stream in the words of this statement.
      rig.db.execute(
          lax,
          "INSERT INTO old VALUES (2" + values,
          "CREATE TABLE young" + columns,
          "/*!80020 SET binlog_transaction_compression = ON */",
          "INSERT INTO young VALUES (3" + values);
      Mirror topic;
      try (LogLines log = new LogLines()) {
        topic = rig.run();
        assertThat(log.count("again, because")).isZero();
      }

      List<Change<Row>> changes = new ArrayList<>(topic.streamed());
      changes.addAll(topic.backfilled());
      assertThat(changes).map(change -> change.key().text()).containsExactly("2", "3", "1", "3");
      String document = rig.db.query("SELECT doc FROM young").get(0);
      for (Change<Row> change : changes) {
        Row row = OnSharedServers.rowOf(change);
        assertThat(IntStream.rangeClosed(1, cases.size()).mapToObj(i -> published(row, i)))
            .as(OnSharedServers.summary(change))
            .containsExactlyElementsOf(cases.stream().map(Case::published).toList());
        assertThat(published(row, cases.size() + 1))
            .isEqualTo((server.isMariaDb() ? "TEXT|longtext|" : "JSON|json|") + document);
      }
    } finally {
      TimeZone.setDefault(zone);
      server.database("").execute("SET GLOBAL time_zone = '+00:00'");
    }
  }

  private static Case parse(String line) {
    String[] parts = line.split(" \\| ?", -1);
    return new Case(
        parts[0], parts[1], parts[2] + "|" + parts[3] + "|" + parts[4].replace('~', ' '));
  }

  private static String published(Row row, int index) {
    ColumnType type = row.schema().fields().get(index).type();
    return type.kind() + "|" + type.nativeName() + "|" + row.value(index);
  }
}
