package dev.highwater.formats.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.KnownTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes messages with ' for JSON's quote and ` for an apostrophe, and reads them back as text. */
final class Messages {
  static final String POSTGRES =
      "{'connector':'postgresql','db':'shop','schema':'public','table':'t','lsn':500,'ts_ms':1000}";
  static final String MYSQL =
      "{'connector':'mysql','db':'shop','table':'t','file':'bin.000002','pos':7,'row':3,'ts_ms':1000}";
  static final TableName TABLE = TableName.parse("public.t");

  private final Map<String, String> producer = new HashMap<>();
  private final Map<String, String> properties = new HashMap<>();
  private final Map<String, TableName> tables = new HashMap<>();
  private final Map<TableName, List<String>> keys = new HashMap<>();
  private Optional<KnownTable> known = Optional.empty();
  private String key = "";
  private @Nullable PeerDecoder decoder;

  static String json(String text) {
    return text.replace('\'', '"').replace('`', '\'');
  }

  static String envelope(String source, String op, String before, String after) {
    return "{'before':"
        + before
        + ",'after':"
        + after
        + ",'source':"
        + source
        + ",'op':'"
        + op
        + "','ts_ms':2000}";
  }

  static String struct(String name, String fields) {
    return "{'type':'struct','name':'" + name + "','fields':[" + fields + "]}";
  }

  static String wrapped(String schema, String payload) {
    return "{'schema':" + schema + ",'payload':" + payload + "}";
  }

  /** Wraps an envelope whose rows have an integer {@code id} and these further fields. */
  static String typed(String fields, String envelope) {
    String row = "'type':'struct','fields':[{'type':'int32','field':'id'}," + fields + "]";
    return wrapped(
        struct(
            "srv.public.t.Envelope",
            "{" + row + ",'field':'before'},{" + row + ",'field':'after'}"),
        envelope);
  }

  /** Takes settings as {@code name=value}, with spaces between them. */
  Messages declaring(@Nullable String settings) {
    if (settings != null) {
      for (String setting : settings.split(" ", -1)) {
        producer.put(
            setting.substring(0, setting.indexOf('=')),
            setting.substring(setting.indexOf('=') + 1));
      }
    }
    return this;
  }

  Messages property(String name, String value) {
    properties.put(name, json(value));
    return this;
  }

  Messages mappedTo(String table) {
    tables.put("topic", TableName.parse(table));
    return this;
  }

  Messages configuredKey(String... columns) {
    keys.put(TABLE, List.of(columns));
    return this;
  }

  Messages key(String text) {
    key = json(text);
    return this;
  }

  /** Takes columns as {@code name KIND native name}. The first is the primary key. */
  Messages knowing(String dialect, String... columns) {
    List<TableSchema.Field> fields =
        Stream.of(columns)
            .map(column -> column.split(" ", 3))
            .map(
                parts ->
                    new TableSchema.Field(
                        parts[0],
                        new ColumnType(Kind.valueOf(parts[1]), parts[2].endsWith("[]"), parts[2])))
            .toList();
    known = Optional.of(new KnownTable(dialect, fields, List.of(fields.get(0).name())));
    return this;
  }

  Optional<PeerMessage> read(byte[] body) throws UnreadableMessageException {
    if (decoder == null) {
      decoder = new PeerDecoder(new PeerSettings(tables, keys, producer));
    }
    return decoder.read(
        new Delivery(0, body, new Delivery.Label("topic", key, Map.copyOf(properties), 3000)));
  }

  PeerMessage read(String body) throws UnreadableMessageException {
    return read(json(body).getBytes(UTF_8)).orElseThrow();
  }

  PeerMessage.Rows rows(String body) throws UnreadableMessageException {
    return (PeerMessage.Rows) read(body);
  }

  List<Change<Row>> changes(PeerMessage.Rows rows)
      throws UnreadableMessageException, UnknownColumnsException {
    return rows.changes(() -> known);
  }

  List<Change<Row>> changes(String body)
      throws UnreadableMessageException, UnknownColumnsException {
    return changes(rows(body));
  }

  /** Returns each change as its operation, table, key, new row and old row. */
  String told(String body) throws UnreadableMessageException, UnknownColumnsException {
    return changes(body).stream().map(Messages::told).collect(joining("; "));
  }

  private static String told(Change<Row> change) {
    Optional<Row> before =
        change instanceof Change.Update<Row> update
            ? update.before()
            : change instanceof Change.Delete<Row> delete ? delete.before() : Optional.empty();
    return change.operation()
        + " "
        + change.table()
        + change.key()
        + (change instanceof Change.Upsert<Row> upsert ? " " + values(upsert.row()) : "")
        + before.map(row -> " was " + values(row)).orElse("");
  }

  private static String values(Row row) {
    return row.toString().substring(row.schema().name().toString().length());
  }

  /** Returns the native type and the value of the last column of a message's one row. */
  String last(String body) throws UnreadableMessageException, UnknownColumnsException {
    Row row = ((Change.Upsert<Row>) changes(body).get(0)).row();
    int index = row.schema().fields().size() - 1;
    return row.schema().fields().get(index).type().nativeName() + " = " + row.value(index);
  }
}
