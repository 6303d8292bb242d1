package dev.highwater.formats.peer;

import static dev.highwater.formats.peer.Messages.MYSQL;
import static dev.highwater.formats.peer.Messages.POSTGRES;
import static dev.highwater.formats.peer.Messages.envelope;
import static dev.highwater.formats.peer.Messages.struct;
import static dev.highwater.formats.peer.Messages.typed;
import static dev.highwater.formats.peer.Messages.wrapped;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.TableSchema;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.KnownTable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
  private static final String NAME = "{'type':'string','field':'name'}";
  private static final String ROW = "{'id':1,'name':'a'}";

  private final Messages messages =
      new Messages().knowing("postgresql", "id INT32 integer", "name TEXT text");

  @Test
  void eachOperationReadsTheSameWithAndWithoutASchema() throws Exception {
    Map<String, String> cases =
        Map.of(
            envelope(POSTGRES, "c", "null", ROW), "INSERT public.t(id=1) [1, a]",
            envelope(POSTGRES, "r", "null", ROW), "BACKFILL public.t(id=1) [1, a]",
            envelope(POSTGRES, "u", "null", ROW), "UPDATE public.t(id=1) [1, a]",
            envelope(POSTGRES, "u", "{'id':1,'name':'z'}", ROW),
                "UPDATE public.t(id=1) [1, a] was [1, z]",
            envelope(POSTGRES, "u", "{'id':2,'name':null}", ROW),
                "DELETE public.t(id=2); INSERT public.t(id=1) [1, a]",
            envelope(POSTGRES, "d", "{'id':1,'name':''}", "null"), "DELETE public.t(id=1)",
            envelope(POSTGRES, "d", "{'id':0}", "null"), "DELETE public.t(id=0)",
            envelope(MYSQL, "d", "{'id':1,'name':''}", "null"), "DELETE shop.t(id=1) was [1, ]",
            envelope(POSTGRES, "t", "null", "null"), "TRUNCATE public.t()");
    for (Map.Entry<String, String> each : cases.entrySet()) {
      assertThat(messages.told(each.getKey())).isEqualTo(each.getValue());
      assertThat(messages.told(typed(NAME, each.getKey()))).isEqualTo(each.getValue());
    }
  }

  @Test
  void postgresOldRowIsWholeOnlyWhenThatIsCertain() throws Exception {
    String delete = envelope(POSTGRES, "d", ROW, "null");
    assertThat(messages.told(typed(NAME, delete))).endsWith("was [1, a]");
    assertThat(messages.told(typed("{'type':'string','field':'name','default':'a'}", delete)))
        .endsWith("(id=1)");
    assertThat(messages.told(delete)).endsWith("(id=1)");
    assertThat(
            new Messages()
                .declaring("replica.identity=full")
                .knowing("postgresql", "id INT32 integer", "name TEXT text")
                .told(delete))
        .endsWith("was [1, a]");
  }

  @Test
  void connectsRowOfNullsAndDefaultsIsNoRow() throws Exception {
    String row =
        "'type':'struct','fields':[{'type':'int32','field':'id','default':0}," + NAME + "]";
    String update = envelope(POSTGRES, "u", "{'id':0,'name':null}", ROW);
    assertThat(messages.told(wrapped(struct("e", "{" + row + ",'field':'after'}"), update)))
        .isEqualTo("UPDATE public.t(id=1) [1, a]");
    assertThat(messages.property("connect-ext-topic", "x").told(update))
        .isEqualTo("UPDATE public.t(id=1) [1, a]");
    assertThat(messages.told(envelope(POSTGRES, "d", ROW, "{'id':null,'name':null}")))
        .isEqualTo("DELETE public.t(id=1)");
  }

  @Test
  void aDeleteWithNoKeyNamesTheReplicaIdentity() throws Exception {
    String empty = envelope(POSTGRES, "d", "null", "null");
    assertThatThrownBy(() -> messages.told(empty))
        .isInstanceOf(UnreadableMessageException.class)
        .hasMessageContaining("REPLICA IDENTITY");
    assertThat(messages.key("{'id':4}").told(empty)).isEqualTo("DELETE public.t(id=4)");
    assertThatThrownBy(
            () ->
                new Messages()
                    .configuredKey("name")
                    .key("{'id':4}")
                    .told(typed(NAME, envelope(POSTGRES, "d", "{'id':4,'name':''}", "null"))))
        .hasMessageContaining("REPLICA IDENTITY");
  }

  @Test
  void aDeleteWhoseKeyMayBeFillerIsNotGuessedAtWhenItsMessageHasNoKey() throws Exception {
    String byName = typed(NAME, envelope(POSTGRES, "d", "{'id':0,'name':'a'}", "null"));
    assertThatThrownBy(() -> new Messages().configuredKey("id").told(byName))
        .hasMessageContaining("replica.identity");
    assertThat(new Messages().configuredKey("id").declaring("replica.identity=full").told(byName))
        .startsWith("DELETE public.t(id=0)");

    String byId = typed(NAME, envelope(POSTGRES, "d", "{'id':0,'name':''}", "null"));
    assertThat(new Messages().configuredKey("id").told(byId)).startsWith("DELETE public.t(id=0)");

    String unnamed = envelope(POSTGRES, "d", "{'id':4,'name':''}", "null");
    Messages byText = new Messages().knowing("postgresql", "name TEXT text", "id INT32 integer");
    assertThatThrownBy(() -> byText.told(unnamed)).hasMessageContaining("replica.identity");
  }

  @Test
  void aZeroInAKeyIsDoubtedBesideAValueOfAnotherColumn() throws Exception {
    String zero = typed(NAME, envelope(POSTGRES, "d", "{'id':0,'name':'AA'}", "null"));
    assertThatThrownBy(() -> new Messages().knowing("postgresql", "id INT32 integer").told(zero))
        .hasMessageContaining("replica.identity");
    assertThat(new Messages().configuredKey("id", "name").told(zero))
        .startsWith("DELETE public.t(id=0, name=AA)");
    assertThat(new Messages().configuredKey("name").told(zero.replace("'id':0", "'id':4")))
        .startsWith("DELETE public.t(name=AA)");

    String line =
        typed(
            NAME + ",{'type':'int32','field':'line'}",
            envelope(POSTGRES, "d", "{'id':2,'name':'a','line':0}", "null"));
    assertThatThrownBy(() -> new Messages().configuredKey("name", "line").told(line))
        .hasMessageContaining("replica.identity");
  }

  @Test
  void aTimeOfZeroInAKeyOfSeveralColumnsIsDoubted() throws Exception {
    String partitioned =
        typed(
            "{'type':'int32','name':'io.debezium.time.Date','field':'day'}",
            envelope(POSTGRES, "d", "{'id':2,'day':0}", "null"));
    Messages messages = new Messages().configuredKey("id", "day");

    assertThatThrownBy(() -> messages.told(partitioned)).hasMessageContaining("REPLICA IDENTITY");
    assertThat(messages.told(partitioned.replace("'day':0", "'day':1")))
        .startsWith("DELETE public.t(id=2, day=1970-01-02)");
  }

  @Test
  void theKeyIsTheConfiguredOneThenTheMessagesThenTheTargets() throws Exception {
    String insert = typed(NAME, envelope(POSTGRES, "c", "null", ROW));
    assertThat(messages.key("order-17").told(insert)).contains("(id=1)");
    assertThat(messages.key("{'name':'a','id':1}").told(insert)).contains("(name=a, id=1)");
    assertThat(new Messages().configuredKey("name").key("{'id':1}").told(insert))
        .contains("(name=a)");
    assertThatThrownBy(() -> new Messages().told(insert))
        .isInstanceOf(UnknownColumnsException.class)
        .hasMessageContaining("tables.\"public.t\".key");
  }

  @Test
  void theConsumerIsNotAskedAboutAMessageThatSaysEverything() throws Exception {
    PeerMessage.Rows rows =
        messages.key("{'id':1}").rows(typed(NAME, envelope(POSTGRES, "c", "null", ROW)));
    assertThat(
            rows.changes(
                () -> {
                  throw new AssertionError("It was asked.");
                }))
        .hasSize(1);
  }

  @Test
  void withNoSchemaAMissingTableOrColumnNamesBothFixes() {
    assertThatThrownBy(() -> new Messages().told(envelope(POSTGRES, "c", "null", ROW)))
        .isInstanceOf(UnknownColumnsException.class)
        .hasMessageContainingAll("Create the table", "schemas.enable=true");
    assertThatThrownBy(() -> messages.told(envelope(POSTGRES, "c", "null", "{'id':1,'extra':2}")))
        .isInstanceOf(UnknownColumnsException.class)
        .hasMessageContainingAll("extra", "Add the column", "schemas.enable=true");
  }

  @Test
  void namesAreMatchedAsTheConsumerMatchesThem() throws Exception {
    assertThat(
            new Messages()
                .knowing("mysql", "ID INT32 int", "NAME TEXT text")
                .told(envelope(POSTGRES, "c", "null", ROW)))
        .isEqualTo("INSERT public.t(id=1) [1, a]");
    assertThat(
            new Messages()
                .knowing(KnownTable.HANDLERS, "id INT64 long", "dueOn DATE LocalDate")
                .told(
                    envelope(
                        POSTGRES, "c", "null", "{'id':1,'due_on':1,'rest':{'a':[1.50,null]}}")))
        .isEqualTo("INSERT public.t(id=1) [1, 1970-01-02, {\"a\":[1.50,null]}]");
  }

  @Test
  void anArrayThatNoRecordListsStaysAnArray() throws Exception {
    messages.knowing(KnownTable.HANDLERS, "id INT64 long");
    assertThat(messages.last(envelope(POSTGRES, "c", "null", "{'id':1,'v':['a',null]}")))
        .isEqualTo("String[] = [a, null]");
  }

  @Test
  void aKeyAloneNeverGetsAnotherConsumersTypes() throws Exception {
    TableSchema mirrored =
        messages.changes(envelope(POSTGRES, "c", "null", ROW)).get(0).origin().schema();
    messages
        .knowing(KnownTable.HANDLERS, "id INT64 long")
        .changes(envelope(POSTGRES, "c", "null", ROW));
    messages.knowing("postgresql", "id INT32 integer", "name TEXT text");
    assertThat(
            messages.changes(envelope(POSTGRES, "d", "{'id':1}", "null")).get(0).origin().schema())
        .isEqualTo(mirrored);
  }

  @Test
  void equalShapesShareOneSchema() throws Exception {
    for (UnaryOperator<String> form :
        List.<UnaryOperator<String>>of(body -> body, body -> typed(NAME, body))) {
      TableSchema schema =
          messages
              .changes(form.apply(envelope(POSTGRES, "c", "null", ROW)))
              .get(0)
              .origin()
              .schema();
      assertThat(
              messages
                  .changes(form.apply(envelope(POSTGRES, "d", "{'id':9}", "null")))
                  .get(0)
                  .origin()
                  .schema())
          .isSameAs(schema);
      assertThat(schema.isInferred()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          c | 'lsn':'1/A','sequence':'[\\'77\\',\\'99\\']','ts_ms':5 | STREAMED | 4294967306 | 77 | 5
          c | 'lsn':12,'sequence':'[null,\\'12\\']' | STREAMED | 12 | -1 | -1
          c | 'lsn':12,'snapshot':'last' | STREAMED | 12 | -1 | -1
          r | 'lsn':'12','snapshot':'first' | SNAPSHOT | 12 | -1 | -1
          r | 'lsn':null,'snapshot':'incremental' | INCREMENTAL_SNAPSHOT | -1 | -1 | -1
          u | 'file':'my.bin.1000000','pos':4,'row':9 | STREAMED | 4294967296000004 | 4294967296000004 | -1
          c | 'file':'bin.000001','pos':4,'snapshot':true,'ts_ms':0 | SNAPSHOT | 4294967300 | 4294967300 | -1
          r | 'file':'','pos':0,'snapshot':'false' | SNAPSHOT | -1 | -1 | -1
          """)
  void theSourceGivesTheClues(
      String op, String source, Clues.Kind kind, long position, long past, long time)
      throws Exception {
    assertThat(messages.rows(envelope("{" + source + "}", op, "null", ROW)).clues())
        .isEqualTo(new Clues(kind, position, past, time, 2000, true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'lsn':'x/y'",
        "'lsn':-4",
        "'lsn':'FFFFFFFF/0'",
        "'file':'bin','pos':1",
        "'file':'b.1','pos':4294967296"
      })
  void aPositionThatIsNoneIsRefused(String source) {
    assertThatThrownBy(() -> messages.read(envelope("{" + source + "}", "c", "null", ROW)))
        .isInstanceOf(UnreadableMessageException.class)
        .hasMessageContaining("its source's");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'ts_ms':5}",
        "{'schema':{'type':'struct','fields':[],'name':'io.debezium.connector.common.Heartbeat'},'payload':{'ts_ms':5}}",
        "{'status':'BEGIN','id':'571:53195829','event_count':null,'data_collections':null,'ts_ms':5}",
        "{'status':'END','id':'571','event_count':2,'data_collections':[{'data_collection':'s.a','event_count':2}]}",
        "{'source':{'db':'shop'},'databaseName':'shop','ddl':'ALTER TABLE t ADD x int','tableChanges':[]}",
        "{'source':{'snapshot':'true'},'databaseName':'shop','ddl':'DROP TABLE IF EXISTS t'}",
        "{'op':'m','source':{'lsn':4},'message':{'prefix':'p','content':'AA=='}}"
      })
  void messagesThatChangeNoRowAreSignalsOnAnyTopic(String body) throws Exception {
    assertThat(messages.read(body)).isEqualTo(new PeerMessage.Signal(null));
    assertThat(new Messages().mappedTo("a.b").read(body)).isEqualTo(new PeerMessage.Signal(null));
  }

  @Test
  void ddlThatLosesRowsWarns() throws Exception {
    PeerMessage signal =
        messages.read(
            "{'source':" + MYSQL + ",'databaseName':'shop','ddl':'/* x */ truncate table t'}");
    assertThat(((PeerMessage.Signal) signal).warning())
        .contains("TRUNCATE on shop.t", "now differs");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"highwater\":{\"v\":1,\"se",
        "HWP1",
        "{\"op\":\"c\", \"highwater\": {\"v\":1}}",
        "{ \"highwater\":{]"
      })
  void theAgentsMessagesAreLeftAlone(String body) throws Exception {
    assertThat(messages.read(body.getBytes(UTF_8))).isEmpty();
  }
}
