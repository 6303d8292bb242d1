package dev.highwater.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.TableSchema.Field;
import dev.highwater.spi.Sequence;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageFormatTest {
  private static final TableSchema ORDERS =
      new TableSchema(
          "postgresql",
          new TableName("public", "orders"),
          List.of(
              new Field("id", ColumnType.of(Kind.INT64, "bigint")),
              new Field("total", ColumnType.of(Kind.DECIMAL, "numeric(12,2)")),
              new Field("rates", new ColumnType(Kind.FLOAT64, true, "double precision[]")),
              new Field("note", ColumnType.of(Kind.TEXT, "text"))),
          List.of("id"));
  private static final Link LINK = new Link(new Sequence(9, 2), new Sequence(9, 1), 4);
  private static final Position POSITION = new Position(5, 600, 1);
  private static final Instant TIME = Instant.ofEpochMilli(1_700_000_000_000L);

  /** Format 1. Every later release must read it. */
  private static final String SAMPLE =
      """
      {"highwater":{"v":1,"seq":[9,2,9,1,4],"pos":[5,600,1],"table":{"name":"public.orders","dialect":"postgresql",\
      "key":["id"],"columns":{"id":"int64 bigint","total":"decimal numeric(12,2)",\
      "rates":"float64[] double precision[]","note":"text text"}},"unchanged":["note"],"read_later":["rates"]},\
      "before":null,"after":{"id":7,"total":"12.50","rates":[-0,1e+300,"NaN",null]},\
      "source":{"connector":"postgresql","name":"shop","schema":"public","table":"orders","ts_ms":1700000000000},\
      "op":"u","ts_ms":1700000000000}""";

  private final MessageEncoder encoder = new MessageEncoder("shop");
  private final MessageDecoder decoder = new MessageDecoder();

  private static Origin origin(Key key) {
    return new Origin(ORDERS, key, POSITION, TIME);
  }

  @Test
  void theSampleIsWrittenAndReadExactly() throws Exception {
    Row row =
        new Row(
            ORDERS,
            new Object[] {"7", "12.50", Arrays.asList("-0", "1e+300", "NaN", null), Row.UNCHANGED},
            Set.of("rates"));
    Envelope envelope =
        new Envelope(
            new Event.Changed(new Change.Update<>(origin(row.key()), row, Optional.empty())), LINK);
    assertThat(new String(encoder.encode(envelope), UTF_8)).isEqualTo(SAMPLE);
    assertThat(decoder.decode(SAMPLE.getBytes(UTF_8))).isEqualTo(envelope);

    int split = SAMPLE.indexOf(",\"before\"");
    String reordered =
        "\uFEFF{ \"new\": {\"x\": [1]}"
            + SAMPLE.substring(split, SAMPLE.length() - 1)
            + ",\r\n"
            + SAMPLE.substring(1, split).replace(":{", " : { ")
            + "}\n";
    assertThat(decoder.decode(reordered.getBytes(UTF_8))).isEqualTo(envelope);
  }

  @Test
  void aKnownTableBlockCountsOnlyInItsOwnPlace() throws Exception {
    Envelope sample = decoder.decode(SAMPLE.getBytes(UTF_8));
    assertThat(decoder.decode(SAMPLE.getBytes(UTF_8))).isEqualTo(sample);

    String block = SAMPLE.substring(SAMPLE.indexOf("{\"name"), SAMPLE.indexOf(",\"unchanged"));
    String other = SAMPLE.replace("public.orders", "public.others");
    Envelope expected = new MessageDecoder().decode(other.getBytes(UTF_8));
    String decoy = other.replace("\"table\":{", "\"new\":" + block + ",\"table\":{");
    assertThat(decoder.decode(decoy.getBytes(UTF_8))).isEqualTo(expected).isNotEqualTo(sample);

    // Without the block's own quotes, this would be a valid string.
    String quoted =
        "{\"highwater\":{\"v\":1,\"seq\":[9,2,9,1,4],\"pos\":[5,0,0],\"signal\":\"epoch\",\"for\":\"%s\"}}";
    assertThatThrownBy(() -> decoder.decode(quoted.formatted(block).getBytes(UTF_8)))
        .hasMessageContaining("not valid JSON");
  }

  @Property(seed = "1", tries = 200)
  void everyEventReadsBack(@ForAll String note) throws Exception {
    Row row = new Row(ORDERS, new Object[] {"-1", null, "[0:1]={1,2}", note});
    Origin origin = origin(row.key());
    List<Event> events =
        List.of(
            new Event.Changed(new Change.Insert<>(origin, row)),
            new Event.Changed(new Change.Update<>(origin, row, Optional.of(row))),
            new Event.Changed(new Change.Backfilled<>(origin, row)),
            new Event.Changed(new Change.Delete<>(origin, Optional.of(row))),
            new Event.Changed(new Change.Delete<>(origin, Optional.empty())),
            new Event.Changed(new Change.Truncate<>(origin(Key.NONE))),
            new Event.Heartbeat(
                POSITION,
                new Position(5, 700, 0),
                TIME,
                List.of(ORDERS.name(), new TableName("a.b", "\"")),
                List.of(
                    new Event.Copy(ORDERS.name(), null, 0, 0, note),
                    new Event.Copy(ORDERS.name(), note, 1, 2, "")),
                List.of(ORDERS.name()),
                List.of(note)),
            new Event.Reshaped(ORDERS),
            new Event.EpochStart(5),
            new Event.BackfillBegin(3, ORDERS),
            new Event.BackfillEnd(3, ORDERS.name(), POSITION));
    for (Event event : events) {
      Envelope envelope = new Envelope(event, LINK, note.isEmpty() ? null : note);
      assertThat(decoder.decode(encoder.encode(envelope))).isEqualTo(envelope);
    }
  }

  @Property(seed = "2", tries = 5000)
  void aDamagedMessageGivesAnEventOrAClearError(@ForAll long seed) {
    Random random = new Random(seed);
    StringBuilder damaged = new StringBuilder(SAMPLE);
    int at = random.nextInt(damaged.length());
    List<String> junk =
        List.of(
            "",
            "null",
            "-1",
            "{",
            "}",
            "[",
            "]",
            "\"",
            "\\u0000",
            "99999999999999999999",
            "\0",
            ",");
    damaged.replace(at, at + random.nextInt(12), junk.get(random.nextInt(junk.size())));
    try {
      assertThat(decoder.decode(damaged.toString().getBytes(UTF_8)).event())
          .isInstanceOf(Event.Changed.class);
    } catch (UnreadableMessageException e) {
      assertThat(e)
          .hasMessageStartingWith("The message cannot be read: ")
          .message()
          .doesNotEndWith(": null");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"v\":1|\"v\":2|Upgrade this consumer",
        "\"unchanged\"|\"other\"|after lacks the column note",
        "\"id\":7|\"id\":null|no value for its key column id",
        "\"id\":7|\"id\":7,\"x\":1|the column x has no type",
        "\"op\":\"u\"|\"op\":\"z\"|op is 'z'"
      })
  void aMessageThatBreaksARuleSaysWhichAndKeepsItsLink(String right, String wrong, String cause) {
    assertThatThrownBy(() -> decoder.decode(SAMPLE.replace(right, wrong).getBytes(UTF_8)))
        .hasMessageContaining(cause)
        .isInstanceOfSatisfying(
            UnreadableMessageException.class, e -> assertThat(e.link()).contains(LINK));
  }

  @Test
  void aLargeMessageComesBackFromItsParts() throws Exception {
    byte[] message = new byte[(2 << 20) + 1];
    new Random(1).nextBytes(message);
    List<Event.Part> parts = new ArrayList<>();
    for (Event.Part part : Parts.split(message)) {
      Envelope read = decoder.decode(encoder.encode(new Envelope(part, LINK)));
      assertThat(read.link()).isEqualTo(LINK);
      parts.add((Event.Part) read.event());
    }
    assertThat(parts).extracting(Event.Part::index).containsExactly(0, 1, 2);
    assertThat(Arrays.equals(Parts.join(parts), message)).isTrue();
    byte[] tooMany =
        encoder.encode(new Envelope(new Event.Part(0, 65, ByteBuffer.allocate(1)), LINK));
    assertThatThrownBy(() -> decoder.decode(tooMany)).hasMessageContaining("64 MiB");
  }

  @Test
  void aRequestIsWrittenAndReadExactly() throws Exception {
    String sample =
        "{\"v\":1,\"request\":\"backfill\",\"id\":\"a\",\"tables\":[\"public.orders\"],\"above\":[1,2,3],\"for\":\"shop/1\"}";
    BackfillRequest request =
        new BackfillRequest("a", List.of(ORDERS.name()), "shop/1", new Position(1, 2, 3));
    assertThat(new String(request.encode(), UTF_8)).isEqualTo(sample);
    assertThat(BackfillRequest.decode(sample.getBytes(UTF_8))).isEqualTo(request);
    assertThatThrownBy(() -> BackfillRequest.decode("{}".getBytes(UTF_8)))
        .hasMessageContaining("not a backfill request");
  }

  @Test
  void deepNestingAndOtherEncodingsAreRefused() {
    byte[] deep = SAMPLE.replace("[-0", "[".repeat(1_000_000)).getBytes(UTF_8);
    assertThatThrownBy(() -> decoder.decode(deep)).hasMessageContaining("nesting depth");
    assertThatThrownBy(() -> decoder.decode(SAMPLE.getBytes(StandardCharsets.UTF_16)))
        .hasMessageContaining("UTF-8");
  }
}
