package dev.highwater.formats.peer;

import static dev.highwater.formats.peer.Messages.MYSQL;
import static dev.highwater.formats.peer.Messages.POSTGRES;
import static dev.highwater.formats.peer.Messages.envelope;
import static dev.highwater.formats.peer.Messages.json;
import static dev.highwater.formats.peer.Messages.struct;
import static dev.highwater.formats.peer.Messages.typed;
import static dev.highwater.formats.peer.Messages.wrapped;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.formats.UnreadableMessageException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BadInputTest {
  /** It stands only in rows' values, so no error may hold it. */
  private static final String SECRET = "s3cret";

  private static final String ROW =
      "{'id':1,'s':'s3cret','n':'BNI=','t':1700000000000001,'b':'BQ==','g':{'wkb':'AQEAAAD/','srid':4326},'a':[1,2],'i':'P1Y2M3DT4H5M6S'}";
  private static final String FIELDS =
      """
      {'field':'s','type':'string','parameters':{'__debezium.source.column.type':'VARCHAR','__debezium.source.column.length':'9'}},
      {'field':'n','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'9'}},
      {'field':'t','type':'int64','name':'io.debezium.time.MicroTimestamp'},
      {'field':'b','type':'bytes','name':'io.debezium.data.Bits','parameters':{'length':'4'}},
      {'field':'g','type':'struct','fields':[],'name':'io.debezium.data.geometry.Geometry'},
      {'field':'a','type':'array','items':{'type':'int32','name':'io.debezium.time.Date'}},
      {'field':'i','type':'string','name':'io.debezium.time.Interval'}""";
  private static final List<String> EVENTS =
      List.of(
          envelope(POSTGRES, "u", ROW, ROW),
          envelope(MYSQL, "d", ROW, "null"),
          typed(FIELDS, envelope(POSTGRES, "u", ROW, ROW)),
          typed(FIELDS, envelope(MYSQL, "c", "null", ROW)),
          typed(FIELDS, envelope(POSTGRES, "t", "null", "null")),
          wrapped(struct("srv.public.t.Value", "{'field':'id','type':'int32'}," + FIELDS), "null"),
          ROW.replace(
              "'id':1", "'id':1,'__op':'c','__table':'t','__schema':'public','__lsn':'0/1A'"),
          CanalTest.message("UPDATE", "set(`a`,`b`)", "[{'id':'1','v':'3'}]", "[{'id':'2'}]"),
          CanalTest.message(
              "INSERT", "timestamp(3)", "[{'id':'1','v':'2024-01-01 00:00:00'}]", "null"));
  private static final List<String> KEYS =
      List.of(
          "{'id':1}",
          "Struct{id=1,s=a}",
          wrapped(struct("srv.public.t.Key", "{'field':'id','type':'int32'}"), "{'id':1}"));
  private static final List<String> ODD_VALUES =
      List.of(
          "null",
          "true",
          "''",
          "[]",
          "{}",
          "[[null]]",
          "-1",
          "0",
          "0.5",
          "1e400",
          "1e-2147483648",
          "2147483648",
          "'-2147483648'",
          "9223372036854775807",
          "-9223372036854775808",
          "99999999999999999999",
          "'NaN'",
          "'infinity'",
          "'\\u0000'",
          "'__debezium_unavailable_value'",
          "{'scale':2147483647,'value':''}",
          "{'wkb':null}",
          "'struct'",
          "'array'",
          "'d'",
          "'t'",
          "'id'",
          "'bit(999999999)'",
          "'binary(999999999)'",
          "'decimal(1,9999)'",
          "'enum()'",
          "')('");
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*'|-?\\d+|null|\\{[^{}]*}|\\[[^\\[\\]]*]");

  private static Messages consumer() {
    return new Messages()
        .declaring("decimal.handling.mode=precise")
        .knowing(
            "postgresql",
            "id INT32 integer",
            "s TEXT text",
            "n DECIMAL numeric(9,2)",
            "t TIMESTAMP timestamp without time zone",
            "b OTHER bit(4)",
            "g OTHER geometry",
            "a DATE date[]",
            "i OTHER interval");
  }

  /** Returns whether the bytes could be read. Any exception but the two checked ones fails. */
  private static boolean isReadable(Messages messages, byte[] body) {
    try {
      if (messages.read(body).orElse(null) instanceof PeerMessage.Rows rows) {
        assertThat(rows.clues().position()).isGreaterThanOrEqualTo(Clues.UNKNOWN);
        for (Change<Row> change : messages.changes(rows)) {
          assertThat(change.table()).isEqualTo(rows.table());
          if (change instanceof Change.Upsert<Row> upsert) {
            assertThat(upsert.row().key()).isEqualTo(change.key());
          }
        }
      }
      return true;
    } catch (UnreadableMessageException | UnknownColumnsException e) {
      assertThat(e.getMessage()).endsWith(".").doesNotContain(SECRET, "Exception");
      return false;
    }
  }

  @Test
  void theEventsThatGetDamagedAreReadable() {
    for (String event : EVENTS) {
      KEYS.forEach(
          key ->
              assertThat(isReadable(consumer().key(key), json(event).getBytes(UTF_8)))
                  .as(event)
                  .isTrue());
    }
  }

  @Property(seed = "7", tries = 500)
  void anyBytesGiveChangesOrAClearError(@ForAll byte[] body, @ForAll String key) {
    isReadable(consumer().mappedTo("public.t").key(key), body);
  }

  @Property(seed = "7", tries = 100)
  void damagedEventsGiveChangesOrAClearError(@ForAll long seed) {
    Random random = new Random(seed);
    Messages messages = consumer();
    for (int i = 0; i < 100; i++) {
      String event = pick(EVENTS, random);
      String key = pick(KEYS, random);
      messages.key(random.nextInt(4) == 0 ? replaceToken(key, random) : key);
      for (int edits = random.nextInt(3); edits >= 0; edits--) {
        event = replaceToken(event, random);
      }
      byte[] body = json(event).getBytes(UTF_8);
      if (random.nextInt(8) == 0) {
        body[random.nextInt(body.length)] = (byte) random.nextInt();
      }
      isReadable(
          messages,
          random.nextInt(16) == 0 ? Arrays.copyOf(body, random.nextInt(body.length)) : body);
    }
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String replaceToken(String text, Random random) {
    Matcher token = TOKEN.matcher(text);
    return token.find(random.nextInt(text.length()))
        ? text.substring(0, token.start()) + pick(ODD_VALUES, random) + text.substring(token.end())
        : text;
  }

  @Test
  void inputPastALimitIsRefusedByThatLimit() {
    Map<String, String> cases =
        Map.of(
            "'s':'" + "x".repeat(JsonTree.MOST_BYTES) + "'",
            "larger than 16 MiB",
            "'s':" + "[".repeat(100_000),
            "nest 32 deep",
            "'n':" + "9".repeat(1_000_000),
            "1000 digits",
            "'n':'" + "9".repeat(1_000_001) + "'",
            "1000 digits",
            "'n':'" + "AAAB".repeat(1_000_000) + "'",
            "1000 digits",
            "'a':[" + "0,".repeat(JsonTree.MOST_VALUES) + "0]",
            "more than 1000000 values",
            "'" + "c".repeat(257) + "':1",
            "256 characters",
            IntStream.range(0, 4096).mapToObj(i -> "'c" + i + "':1").collect(joining(",")),
            "4096 columns",
            "'s':'a','s':'b'",
            "two fields of the same name",
            "'s':'\\ud800'",
            "not valid Unicode");
    cases.forEach(
        (cells, limit) ->
            assertThatThrownBy(
                    () ->
                        consumer().told(envelope(POSTGRES, "c", "null", "{'id':1," + cells + "}")))
                .isInstanceOf(UnreadableMessageException.class)
                .hasMessageContaining(limit));
  }

  @Test
  void aSmallMessageCannotGrowWithoutBound() {
    String bits =
        "{'field':'v','type':'array','items':{'type':'bytes','name':'io.debezium.data.Bits','parameters':{'length':'65536'}}}";
    String row = "{'id':1,'v':[" + "true,".repeat(2000) + "true]}";
    assertThatThrownBy(() -> consumer().told(typed(bits, envelope(POSTGRES, "c", "null", row))))
        .hasMessageContaining("64 MiB as text");
  }
}
