package dev.highwater.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Messages that an earlier build wrote still say the same. See stored-formats/README.md. */
class StoredMessagesTest {
  private static final Path SAMPLES = Path.of("../stored-formats/0.1/messages");
  private static final Instant TIME = Instant.parse("2023-11-14T22:13:20.123Z");
  private static final TableName ODD = new TableName("a.b", "Größe \"1\"");

  private record Value(Kind kind, String nativeName, Object content) {}

  private static final List<Value> VALUES =
      List.of(
          new Value(Kind.INT64, "bigint", "9007199254740993"),
          new Value(Kind.TEXT, "text", "é \"\\\n😀"),
          new Value(Kind.BOOLEAN, "boolean", "true"),
          new Value(Kind.INT16, "smallint", "-32768"),
          new Value(Kind.INT32, "integer", null),
          new Value(Kind.FLOAT32, "real", "-Infinity"),
          new Value(Kind.FLOAT64, "double precision[]", Arrays.asList("1e+300", "NaN", null)),
          new Value(Kind.DECIMAL, "numeric(12,2)", "12.50"),
          new Value(Kind.BYTES, "bytea", "AP8="),
          new Value(Kind.UUID, "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
          new Value(Kind.JSON, "jsonb", "{\"a\": [1]}"),
          new Value(Kind.DATE, "date", "2024-02-29"),
          new Value(Kind.TIME, "time", "24:00:00"),
          new Value(Kind.TIMESTAMP, "timestamp", "infinity"),
          new Value(Kind.TIMESTAMP_TZ, "timestamptz", "2024-02-29T13:05:00.000001Z"),
          new Value(Kind.OTHER, "inet", "10.0.0.0/8"));

  private static final TableSchema KINDS =
      new TableSchema(
          "postgresql",
          new TableName("public", "kinds"),
          VALUES.stream().map(StoredMessagesTest::field).toList(),
          List.of("int64"));

  private static final TableSchema NOTES =
      new TableSchema(
          "mysql",
          new TableName("shop", "notes"),
          List.of(
              new Field("id", ColumnType.of(Kind.INT32, "int")),
              new Field("title", ColumnType.of(Kind.TEXT, "varchar(20)")),
              new Field("body", ColumnType.of(Kind.TEXT, "text"))),
          List.of("id"));

  private static final List<BackfillRequest> REQUESTS =
      List.of(
          new BackfillRequest("by-a-person", List.of(KINDS.name(), ODD), null),
          new BackfillRequest("by-a-sink", List.of(NOTES.name()), "replica/1", at(700, 2)));

  private final MessageDecoder decoder = new MessageDecoder();

  private static Field field(Value value) {
    return new Field(
        value.kind().name().toLowerCase(Locale.ROOT),
        new ColumnType(value.kind(), value.content() instanceof List, value.nativeName()));
  }

  private static Position at(long commit, long ordinal) {
    return new Position(5, commit, ordinal);
  }

  private static Row note(Object... values) {
    return new Row(NOTES, values);
  }

  private static Origin origin(Row row, Position position) {
    return new Origin(row.schema(), row.key(), position, TIME);
  }

  private static Link link(int number) {
    return new Link(new Sequence(9, number + 1), new Sequence(9, number), 4);
  }

  private static List<Envelope> envelopes() {
    Row kinds = new Row(KINDS, VALUES.stream().map(Value::content).toArray());
    Row first = note("7", "a", "b");
    Row second = note("7", "c", "b");
    Row partial = new Row(NOTES, new Object[] {"7", "d", Row.UNCHANGED}, Set.of("title"));
    List<Event> backfill =
        List.of(
            new Event.BackfillBegin(11, NOTES),
            new Event.Changed(new Change.Backfilled<>(origin(first, at(500, 0)), first)),
            new Event.BackfillEnd(11, NOTES.name(), at(500, 0)));
    List<Change<Row>> changes =
        List.of(
            new Change.Insert<>(origin(kinds, at(600, 1)), kinds),
            new Change.Update<>(origin(first, at(600, 2)), second, Optional.of(first)),
            new Change.Update<>(origin(first, at(600, 3)), partial, Optional.empty()),
            new Change.Delete<>(origin(first, at(600, 4)), Optional.of(second)),
            new Change.Delete<>(origin(first, at(600, 5)), Optional.empty()),
            new Change.Truncate<>(new Origin(NOTES, Key.NONE, at(700, 1), TIME)));

    List<Event> events = new ArrayList<>(backfill);
    events.add(0, new Event.EpochStart(5));
    changes.forEach(change -> events.add(new Event.Changed(change)));
    events.add(new Event.Reshaped(NOTES));
    events.add(
        new Event.Heartbeat(
            at(800, 0),
            at(900, 0),
            TIME,
            List.of(KINDS.name(), NOTES.name(), ODD),
            List.of(
                new Event.Copy(NOTES.name(), "replica/1", 20, 100, ""),
                new Event.Copy(ODD, null, 0, 0, "It has no key.")),
            List.of(KINDS.name()),
            List.of("by-a-sink")));
    return IntStream.range(0, events.size())
        .mapToObj(
            i ->
                new Envelope(
                    events.get(i), link(i), backfill.contains(events.get(i)) ? "replica/1" : null))
        .toList();
  }

  @BeforeAll
  static void recordIfAsked() throws IOException {
    if (!Boolean.getBoolean("record")) {
      return;
    }
    MessageEncoder encoder = new MessageEncoder("shop");
    Files.createDirectories(SAMPLES);
    Files.write(
        SAMPLES.resolve("events.jsonl"),
        envelopes().stream().map(each -> new String(encoder.encode(each), UTF_8)).toList());
    Files.write(
        SAMPLES.resolve("requests.jsonl"),
        REQUESTS.stream().map(each -> new String(each.encode(), UTF_8)).toList());
    // Cut here, since Parts.split would take over a megabyte to make two.
    byte[] whole = encoder.encode(envelopes().get(4));
    int half = whole.length / 2;
    List<ByteBuffer> halves =
        List.of(ByteBuffer.wrap(whole, 0, half), ByteBuffer.wrap(whole, half, whole.length - half));
    for (int i = 0; i < 2; i++) {
      Envelope part = new Envelope(new Event.Part(i, 2, halves.get(i)), link(20 + i));
      Files.write(SAMPLES.resolve("part-" + i + ".bin"), encoder.encode(part));
    }
  }

  @Test
  void everyKindOfEvent() throws Exception {
    List<Envelope> read = new ArrayList<>();
    for (String line : Files.readAllLines(SAMPLES.resolve("events.jsonl"))) {
      read.add(decoder.decode(line.getBytes(UTF_8)));
    }
    assertThat(read).containsExactlyElementsOf(envelopes());
  }

  @Test
  void aChangeInParts() throws Exception {
    List<Event.Part> parts = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      Envelope envelope = decoder.decode(Files.readAllBytes(SAMPLES.resolve("part-" + i + ".bin")));
      Event.Part part = (Event.Part) envelope.event();
      assertThat(envelope.link()).isEqualTo(link(20 + i));
      assertThat(List.of(part.index(), part.count())).containsExactly(i, 2);
      parts.add(part);
    }
    assertThat(decoder.decode(Parts.join(parts))).isEqualTo(envelopes().get(4));
  }

  @Test
  void requestsToTheAgent() throws Exception {
    List<BackfillRequest> read = new ArrayList<>();
    for (String line : Files.readAllLines(SAMPLES.resolve("requests.jsonl"))) {
      read.add(BackfillRequest.decode(line.getBytes(UTF_8)));
    }
    assertThat(read).isEqualTo(REQUESTS);
  }
}
