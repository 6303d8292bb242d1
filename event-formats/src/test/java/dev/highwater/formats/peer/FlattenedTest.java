package dev.highwater.formats.peer;

import static dev.highwater.formats.peer.Messages.POSTGRES;
import static dev.highwater.formats.peer.Messages.envelope;
import static dev.highwater.formats.peer.Messages.json;
import static dev.highwater.formats.peer.Messages.struct;
import static dev.highwater.formats.peer.Messages.wrapped;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlattenedTest {
  private static final String FIELDS =
      "{'type':'int32','field':'id'},{'type':'string','field':'name'}";

  private final Messages messages =
      new Messages()
          .knowing("postgresql", "id INT32 integer", "name TEXT text", "__v INT32 integer");

  @Test
  void addedColumnsAreFactsAndNeverReachTheRow() throws Exception {
    String body =
        "{'id':1,'__v':2,'__op':'c','__source_lsn':'0/10','__source_ts_ms':7,'__ts_ms':8,'__table':'t','__schema':'public','__deleted':'false','__transaction_id':null}";
    assertThat(messages.told(body)).isEqualTo("INSERT public.t(id=1) [1, 2]");
    assertThat(messages.rows(body).clues())
        .isEqualTo(new Clues(Clues.Kind.STREAMED, 16, -1, 7, 8, true));
    assertThat(
            messages.told(
                "{'id':1,'name':null,'__deleted':'true','__source_table':'t','__source_db':'shop','__source_file':'b.1','__source_pos':2}"))
        .isEqualTo("DELETE shop.t(id=1) was [1, null]");
    assertThat(
            messages.told(
                wrapped(
                    struct("srv.sales.t.Value", FIELDS + ",{'type':'string','field':'__op'}"),
                    "{'id':1,'name':'a','__op':'r'}")))
        .isEqualTo("BACKFILL sales.t(id=1) [1, a]");
  }

  @Test
  void factsMayBeInProperties() throws Exception {
    messages
        .property("__op", "{'schema':{'type':'string'},'payload':'c'}")
        .property("__source_table", "'t'")
        .property("__source_schema", "public")
        .property("__lsn", "9");
    assertThat(messages.told("{'id':1}")).isEqualTo("INSERT public.t(id=1) [1]");
    assertThat(messages.rows("{'id':1}").clues())
        .isEqualTo(new Clues(Clues.Kind.STREAMED, 9, -1, -1, -1, false));
  }

  @Test
  void aBareRowNeedsAMarkOrAMappedTopic() throws Exception {
    assertThatThrownBy(() -> messages.read("{'id':1}")).hasMessageContaining("map its topic");
    assertThatThrownBy(() -> messages.rows("{'id':1,'__op':'c','__table':'t'}").table())
        .hasMessageContaining("Map the topic topic");
    assertThat(new Messages().configuredKey("id").rows("{'id':1,'__table':'t'}").table())
        .isEqualTo(Messages.TABLE);
    Messages mapped =
        new Messages().mappedTo("a.b").knowing("postgresql", "id TEXT text", "status TEXT text");
    assertThat(mapped.told("{'id':'x','status':'END'}")).isEqualTo("UPDATE a.b(id=x) [x, END]");
    assertThat(mapped.rows(envelope(POSTGRES, "c", "null", "{'id':1}")).table()).hasToString("a.b");
  }

  @Test
  void connectsDeleteHasItsTableInPropertiesAndItsKeyInKeys() throws Exception {
    Messages connect =
        new Messages()
            .property("connect-ext-__op", "d")
            .property("connect-ext-__source_db", "my-db")
            .property("connect-ext-__source_table", "t")
            .property("connect-ext-__source_lsn", "null")
            .key(wrapped(struct("srv.my_db.t.Key", "{'type':'int32','field':'id'}"), "{'id':3}"));
    String mysql = wrapped(struct("srv.my_db.t.Value", FIELDS), "null");
    assertThat(connect.property("connect-ext-__source_connector", "mysql").told(mysql))
        .isEqualTo("DELETE my-db.t(id=3)");
    assertThat(connect.rows(mysql).clues().kind()).isEqualTo(Clues.Kind.STREAMED);
    assertThat(connect.changes(mysql).get(0).origin().schema().fields()).hasSize(2);
    assertThat(
            connect
                .property("connect-ext-__source_connector", "null")
                .told(wrapped(struct("srv.public.t.Value", FIELDS), "null")))
        .isEqualTo("DELETE public.t(id=3)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "null", "{'schema':null,'payload':null}"})
  void aTombstoneDeletesItsKey(String body) throws Exception {
    messages.mappedTo("public.t").key("{'id':5}");
    assertThat(messages.rows(body).clues().kind()).isEqualTo(Clues.Kind.TOMBSTONE);
    assertThat(messages.told(body)).isEqualTo("DELETE public.t(id=5)");
    assertThat(messages.changes(body).get(0).origin().schema().fields()).hasSize(3);
    assertThat(messages.key("6").told(body)).isEqualTo("DELETE public.t(id=6)");
    assertThatThrownBy(() -> messages.key("").told(body)).hasMessageContaining("carries no key");
  }

  @Test
  void aKeyHasTheSameTextInEveryForm() throws Exception {
    String fields =
        "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'},'field':'n'},"
            + "{'type':'string','field':'s'},{'type':'int32','name':'io.debezium.time.Date','field':'d'}";
    String typedKey = wrapped(struct("srv.public.t.Key", fields), "{'n':'BOI=','s':'a,b=c','d':2}");
    String row =
        wrapped(
            struct("srv.public.t.Value", fields + ",{'type':'int32','field':'v'}"),
            "{'n':'BOI=','s':'a,b=c','d':2,'v':0}");
    for (String plain :
        List.of(typedKey, "{'n':12.5,'s':'a,b=c','d':2}", "Struct{n=12.50,s=a,b=c,d=2}")) {
      for (String key :
          List.of(plain, Base64.getEncoder().encodeToString(json(plain).getBytes(UTF_8)))) {
        Messages streaming = new Messages().mappedTo("public.t").key(key);
        Messages restarted =
            new Messages()
                .mappedTo("public.t")
                .key(key)
                .knowing(
                    "postgresql",
                    "v INT32 integer",
                    "d DATE date",
                    "n DECIMAL numeric(9,2)",
                    "s TEXT text");
        assertThat(List.of(streaming.changes(row), streaming.changes(""), restarted.changes("")))
            .as(key)
            .allSatisfy(
                changes ->
                    assertThat(changes.get(0).key().text()).isEqualTo("12.50,a\\,b=c,1970-01-03"));
      }
    }
  }

  @Test
  void aStructsTextThatIsAmbiguousIsRefused() {
    messages.mappedTo("public.t");
    assertThatThrownBy(() -> messages.key("Struct{id=1,name=a,id=2}").told(""))
        .hasMessageContaining("key.converter");
    assertThatThrownBy(
            () -> messages.knowing("postgresql", "id BYTES bytea").key("Struct{id=[B@1f}").told(""))
        .hasMessageContaining("key.converter");
  }

  @Test
  void theDeletedFlagIsTrueOrFalseInAnyCaseAndNothingElse() throws Exception {
    String body = "{'id':1,'__table':'t','__schema':'public','__deleted':FLAG}";
    for (String flag : List.of("true", "'true'", "'TRUE'")) {
      assertThat(messages.told(body.replace("FLAG", flag))).startsWith("DELETE");
    }
    for (String flag : List.of("false", "'False'", "null")) {
      assertThat(messages.told(body.replace("FLAG", flag))).startsWith("UPDATE");
    }
    for (String flag : List.of("1", "'yes'")) {
      assertThatThrownBy(() -> messages.told(body.replace("FLAG", flag)))
          .hasMessageContaining("__deleted is neither true nor false");
    }
  }

  @Test
  void anEmptyTextIsNoDecimalInBase64() {
    assertThatThrownBy(() -> messages.told("{'id':1,'__v':'','__table':'t','__schema':'public'}"))
        .hasMessageContaining("is not a number");
  }

  @Test
  void aRowWithCanalsColumnNamesIsStillARow() throws Exception {
    assertThat(messages.read("{'id':1,'type':'INSERT','data':[],'__op':'c','__table':'t'}"))
        .isInstanceOf(DebeziumRows.class);
  }
}
