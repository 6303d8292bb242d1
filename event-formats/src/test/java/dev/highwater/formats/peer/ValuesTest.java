package dev.highwater.formats.peer;

import static dev.highwater.formats.peer.Messages.MYSQL;
import static dev.highwater.formats.peer.Messages.POSTGRES;
import static dev.highwater.formats.peer.Messages.envelope;
import static dev.highwater.formats.peer.Messages.typed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.formats.UnreadableMessageException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In each table, an outcome that starts with ! is a part of the error. */
class ValuesTest {
  private static String update(String database, String value) {
    return envelope(
        database.equals("pg") ? POSTGRES : MYSQL, "u", "null", "{'id':1,'v':" + value + "}");
  }

  static void expect(Callable<String> read, String outcome) throws Exception {
    if (outcome.startsWith("!")) {
      assertThatThrownBy(read::call)
          .isInstanceOf(UnreadableMessageException.class)
          .hasMessageContainingAll(".t.v", outcome.substring(1));
    } else {
      assertThat(read.call()).isEqualTo(Messages.json(outcome));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          pg | boolean | | | true | boolean = true
          pg | int64 | | | -9223372036854775808 | bigint = -9223372036854775808
          pg | int64 | | | 9223372036854775808 | !not a valid bigint
          pg | float | | | 1.10 | real = 1.1
          pg | double | | | '-Infinity' | double precision = -Infinity
          pg | string | | | 5 | !not a JSON string
          pg | bytes | | | 'AP8=' | bytea = AP8=
          pg | bytes | connect.Decimal | 'scale':'2','connect.decimal.precision':'9' | '+y4=' | numeric(9,2) = -12.34
          pg | bytes | rocketmq.Decimal | 'scale':'2' | 1.5 | numeric = 1.50
          pg | bytes | connect.Decimal | 'scale':'-2' | 'BQ==' | numeric = 500
          pg | bytes | connect.Decimal | | 'BQ==' | !decimal.handling.mode
          pg | bytes | connect.Decimal | 'scale':'2000000000' | 'BQ==' | !more than 1000 digits
          my | bytes | connect.Decimal | 'scale':'0' | 'AP//////////' | bigint unsigned = 18446744073709551615
          pg | struct | data.VariableScaleDecimal | | {'scale':3,'value':'BNI='} | numeric = 1.234
          pg | struct | data.VariableScaleDecimal | | {'scale':null,'value':null} | numeric = null
          pg | int32 | time.Date | | -719528 | date = 0000-01-01
          pg | int32 | connect.Date | | 2932897 | date = +10000-01-01
          pg | int32 | time.Date | | -2147472692 | date = infinity
          pg | int32 | time.Date | | -2147472691 | date = -infinity
          pg | string | time.IsoDate | | '2024-02-29Z' | date = 2024-02-29
          pg | int32 | rocketmq.Time | | 45296789 | time(3) without time zone = 12:34:56.789
          pg | int64 | time.MicroTime | | 86400000000 | time without time zone = 24:00:00
          pg | int64 | time.NanoTime | | 1000 | time without time zone = 00:00:00.000001
          pg | string | time.IsoTime | | '01:02:00Z' | time without time zone = 01:02:00
          my | int64 | time.MicroTime | | -3020398500000 | time(6) = -838:59:58.5
          pg | string | time.ZonedTime | | '01:02:03.40Z' | time with time zone = 01:02:03.4+00
          pg | int64 | time.Timestamp | | -1 | timestamp(3) without time zone = 1969-12-31T23:59:59.999
          my | int64 | connect.Timestamp | | 60000 | datetime(3) = 1970-01-01T00:01:00
          pg | int64 | time.MicroTimestamp | | 253402300799999999 | timestamp without time zone = 9999-12-31T23:59:59.999999
          pg | int64 | time.MicroTimestamp | | 9223372036825200000 | timestamp without time zone = infinity
          pg | int64 | time.Timestamp | | -9223372036832400 | timestamp(3) without time zone = -infinity
          pg | int64 | time.NanoTimestamp | | 1700000000000001000 | timestamp without time zone = 2023-11-14T22:13:20.000001
          pg | string | time.IsoTimestamp | | '2024-01-02T03:04:05Z' | timestamp without time zone = 2024-01-02T03:04:05
          pg | string | time.ZonedTimestamp | | '2024-01-01T01:00:00.500+02:00' | timestamp with time zone = 2023-12-31T23:00:00.5Z
          pg | string | time.ZonedTimestamp | | '-infinity' | timestamp with time zone = -infinity
          pg | struct | time.StructuredDate | | {'year':1} | !time.precision.mode
          my | int32 | time.Year | | 2155 | year = 2155
          pg | int64 | time.MicroDuration | | -93600500000 | interval = -26:00:00.5
          pg | int64 | time.MicroDuration | | 2629800000000 | !interval.handling.mode=string
          pg | string | time.Interval | | 'P1Y2M3DT4H5M6.78S' | interval = 1 year 2 mons 3 days 04:05:06.78
          pg | string | time.Interval | | 'P0Y-1M2DT0H0M-0.5S' | interval = -1 mons +2 days -00:00:00.5
          pg | string | time.Interval | | 'P0Y0M0DT0H0M0S' | interval = 00:00:00
          my | bytes | data.Bits | 'length':'10' | 'VQE=' | bit(10) = 0101010101
          pg | bytes | data.Bits | 'length':'2147483647' | 'BQ==' | bit varying = 101
          pg | bytes | data.Bits | 'length':'2' | 'BQ==' | !more bits
          pg | string | data.Json | | '[1.50]' | jsonb = [1.50]
          pg | string | data.Uuid | | 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | uuid = a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
          pg | string | data.Xml | | '<a/>' | xml = <a/>
          my | string | data.Enum | | '1' | enum = 1
          pg | map | | | {'a':'b\\\\','c':null} | hstore = 'a'=>'b\\\\', 'c'=>NULL
          pg | struct | data.geometry.Point | | {'x':1.0,'y':-2.5,'wkb':'AA==','srid':null} | point = (1,-2.5)
          pg | struct | data.geometry.Geometry | | {'wkb':'AQEAAAD/','srid':4326} | geometry = 0101000020E6100000FF
          pg | struct | data.geometry.Geography | | {'wkb':'AQEAACDmEAAA/w==','srid':4326} | geography = 0101000020E6100000FF
          my | struct | data.geometry.Geometry | | {'wkb':'AQ==','srid':4326} | geometry = 5hAAAAE=
          pg | array | data.DoubleVector | | [1.0,2.5] | vector = [1,2.5]
          pg | struct | data.SparseVector | | {'dimensions':5,'vector':[[3,2.0],[1,1.5]]} | sparsevec = {1:1.5,3:2}/5
          pg | struct | data.geometry.Circle | | {'radius':1} | !column.exclude.list
          pg | string | | '$type':'VARCHAR','$length':'20' | 'a' | character varying(20) = a
          pg | string | | '$type':'NUMERIC','$length':'131089','$scale':'0' | 'NAN' | numeric = NaN
          pg | double | | '$type':'NUMERIC','$length':'12','$scale':'2' | 1.0E7 | numeric(12,2) = 10000000.00
          pg | string | | '$type':'INET' | '::1' | inet = ::1
          pg | string | | '$type':'BYTEA' | '00ff' | !binary.handling.mode
          pg | boolean | | '$type':'BIT','$length':'1' | true | bit(1) = 1
          my | int64 | | '$type':'BIGINT UNSIGNED' | -1 | bigint unsigned = 18446744073709551615
          my | double | | '$type':'FLOAT' | 5.099999904632568 | float = 5.1
          my | int16 | | '$type':'TINYINT','$length':'1' | 2 | tinyint(1) = 2
          """)
  void aSchemaGivesTypeAndValue(
      String database,
      String type,
      @Nullable String name,
      @Nullable String parameters,
      String value,
      String outcome)
      throws Exception {
    String logical =
        requireNonNullElse(name, "")
            .replaceFirst("^(time|data)", "io.debezium.$1")
            .replaceFirst("^connect", "org.apache.kafka.connect.data")
            .replaceFirst("^rocketmq", "io.openmessaging.connector.api.data.logical");
    String field =
        "{'field':'v','fields':[],'type':'"
            + type
            + "','name':'"
            + logical
            + "','parameters':{"
            + requireNonNullElse(parameters, "").replace("$", "__debezium.source.column.")
            + "}}";
    expect(
        () -> new Messages().key("{'id':1}").last(typed(field, update(database, value))), outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          my | postgresql | BOOLEAN boolean | | 1 | true
          pg | mysql | INT16 tinyint(1) | | true | 1
          pg | postgresql | INT32 integer | | 1.5 | !not a valid integer
          my | postgresql | FLOAT32 real | | 5.099999904632568 | 5.1
          pg | postgresql | FLOAT32 real | | 3.14159265358979 | !would round
          pg | postgresql | DECIMAL numeric(9,2) | | '-12.5' | -12.50
          pg | postgresql | DECIMAL numeric(9,2) | | 12.345 | 12.345
          pg | postgresql | DECIMAL numeric(9,2) | | 'BNI=' | !decimal.handling.mode=string
          pg | postgresql | DECIMAL numeric(9,2) | decimal.handling.mode=precise | 'BNI=' | 12.34
          pg | postgresql | DECIMAL numeric | decimal.handling.mode=precise | 'BNI=' | !decimal.handling.mode=string
          pg | java | DECIMAL BigDecimal | | {'scale':3,'value':'BNI='} | 1.234
          my | mysql | DECIMAL bigint unsigned | decimal.handling.mode=string | 'AP//////////' | 18446744073709551615
          pg | postgresql | DECIMAL numeric | decimal.handling.mode=double | -100.0 | -100
          pg | postgresql | DECIMAL numeric | | '1234' | !digits or a decimal in Base64
          pg | postgresql | DECIMAL numeric | decimal.handling.mode=string | '1234' | 1234
          pg | postgresql | DECIMAL numeric | | 'POSITIVE_INFINITY' | Infinity
          pg | postgresql | DECIMAL numeric | | 1e999999999 | !more than 1000 digits
          pg | postgresql | BYTES bytea | | 'AP8=' | AP8=
          pg | postgresql | BYTES bytea | | '00ff' | !binary.handling.mode
          pg | postgresql | BYTES bytea | binary.handling.mode=hex | '00ff' | AP8=
          pg | postgresql | BYTES bytea | binary.handling.mode=base64-url-safe | '_-8=' | /+8=
          pg | postgresql | DATE date | | 19782 | 2024-02-29
          my | postgresql | DATE date | | 1700000000000 | !no day
          pg | postgresql | TIMESTAMP timestamp without time zone | | 1700000000000001 | 2023-11-14T22:13:20.000001
          my | mysql | TIMESTAMP datetime | | 253402214400000 | 9999-12-31T00:00:00
          my | postgresql | TIMESTAMP timestamp without time zone | | 1700000000000 | !time.precision.mode
          pg | mysql | TIMESTAMP datetime(3) | | 19439 | !may count days
          pg | mysql | TIMESTAMP datetime(3) | time.precision.mode=adaptive | 19439 | 1970-01-01T00:00:19.439
          pg | mysql | TIMESTAMP datetime(3) | | 1700000000000001 | !time.precision.mode
          pg | mysql | TIMESTAMP datetime(3) | | 157766400000000 | !time.precision.mode
          pg | postgresql | TIMESTAMP timestamp without time zone | | 1700000000000001000 | !time.precision.mode
          pg | postgresql | TIMESTAMP timestamp without time zone | time.precision.mode=adaptive | 1000000 | 1970-01-01T00:00:01
          my | postgresql | TIMESTAMP timestamp without time zone | time.precision.mode=connect | 1700000000000 | 2023-11-14T22:13:20
          pg | java | TIMESTAMP LocalDateTime | time.precision.mode=nanoseconds | 1000 | 1970-01-01T00:00:00.000001
          my | java | TIMESTAMP LocalDateTime | | 1700000000000 | !nothing shows
          my | java | TIMESTAMP LocalDateTime | time.precision.mode=adaptive | 1700000000000 | 2023-11-14T22:13:20
          pg | mysql | TIMESTAMP datetime(6) | | '2024-01-01T01:00:00+02:00' | 2023-12-31T23:00:00
          pg | postgresql | TIMESTAMP_TZ timestamp with time zone | | '2024-01-01T01:00:00' | !no time zone
          pg | postgresql | TIME time(3) without time zone | | 3600000 | 01:00:00
          pg | postgresql | TIME time without time zone | | 3600000 | !time.precision.mode
          pg | postgresql | TIME time without time zone | time.precision.mode=microseconds | 3600000 | 00:00:03.6
          my | mysql | OTHER time | | 90000000000 | 25:00:00
          my | postgresql | OTHER interval | | -3020398500000 | -838:59:58.5
          pg | postgresql | OTHER interval | interval.handling.mode=numeric | 2629800000000 | 730:30:00
          pg | postgresql | OTHER bit(4) | | 'BQ==' | 0101
          pg | postgresql | OTHER public.hstore | | '{\\'a\\':\\'b\\'}' | 'a'=>'b'
          pg | postgresql | OTHER inet | | '::1' | ::1
          pg | postgresql | DATE date[] | | [1,null] | [1970-01-02, null]
          """)
  void withNoSchemaTheConsumersTypeDecides(
      String database,
      String dialect,
      String type,
      @Nullable String declared,
      String value,
      String outcome)
      throws Exception {
    Messages messages =
        new Messages().declaring(declared).knowing(dialect, "id INT32 int", "v " + type);
    expect(() -> messages.last(update(database, value)).replaceFirst(".*? = ", ""), outcome);
  }

  @Test
  void arraysKeepTheirElementsTypes() throws Exception {
    String field =
        "{'field':'v','type':'array','items':{'type':'int64','name':'io.debezium.time.MicroTimestamp'}}";
    assertThat(new Messages().key("{'id':1}").last(typed(field, update("pg", "[1,null]"))))
        .isEqualTo("timestamp without time zone[] = [1970-01-01T00:00:00.000001, null]");
  }

  @Test
  void bytesThatASchemaCallsAStringAreFoundByTheTarget() throws Exception {
    Messages messages =
        new Messages()
            .declaring("binary.handling.mode=hex")
            .knowing("postgresql", "id INT32 int", "v BYTES bytea");
    assertThat(messages.last(typed("{'field':'v','type':'string'}", update("pg", "'00ff'"))))
        .isEqualTo("bytea = AP8=");
  }

  @ParameterizedTest
  @ValueSource(strings = {"__debezium_unavailable_value", "gone"})
  void everyFormOfThePlaceholderIsUnchanged(String text) throws Exception {
    byte[] bytes = text.getBytes(UTF_8);
    String base64 = "'" + Base64.getEncoder().encodeToString(bytes) + "'";
    Messages messages =
        new Messages()
            .declaring(text.equals("gone") ? "unavailable.value.placeholder=hex:676f6e65" : null)
            .knowing("postgresql", "id INT32 int", "v TEXT text");
    for (String form :
        List.of(
            "'" + text + "'",
            base64,
            "'" + HexFormat.of().formatHex(bytes) + "'",
            "['" + text + "']",
            "[" + base64 + "]",
            "['" + UUID.nameUUIDFromBytes(bytes) + "']",
            Arrays.toString(bytes),
            "{'" + text + "':'" + text + "'}",
            "'{\\'" + text + "\\':\\'" + text + "\\'}'")) {
      assertThat(messages.last(update("pg", form))).as(form).isEqualTo("text = UNCHANGED");
    }
    assertThat(messages.last(update("pg", "'" + text + "!'"))).isEqualTo("text = " + text + "!");
    assertThat(
            messages.told(
                typed(
                    "{'field':'v','type':'string'}",
                    envelope(POSTGRES, "u", "{'id':2,'v':'big'}", "{'id':1,'v':'" + text + "'}"))))
        .endsWith("INSERT public.t(id=1) [1, big]");
  }

  @ParameterizedTest
  @CsvSource({
    "decimal.mode, string, 'binary.handling.mode, canal.timezone'",
    "time.precision.mode, fast, 'one of adaptive, '",
    "unavailable.value.placeholder, hex:1, hexadecimal",
    "canal.timezone, Mars/Olympus, Asia/Shanghai"
  })
  void aSettingThatIsNoneIsRefusedWithTheChoices(String name, String value, String choices) {
    assertThatThrownBy(() -> new PeerSettings(Map.of(), Map.of(), Map.of(name, value)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(name, choices);
  }
}
