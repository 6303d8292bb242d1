package dev.highwater.benchmarks.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Shape;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.rocketmq.common.message.MessageExt;

/**
 * Builds Kafka Connect's records with the types that Debezium's PostgreSQL connector gives. The
 * schema is known beforehand, so no message has to carry it, and it has only the fields that the
 * sink reads.
 */
final class Records {
  private static final Schema KEY =
      SchemaBuilder.struct().name("orders.Key").field("id", Schema.INT64_SCHEMA).build();
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .name("io.debezium.connector.postgresql.Source")
          .field("table", Schema.STRING_SCHEMA)
          .build();

  private final List<Shape.Column> columns;
  private final Schema row;
  private final Schema envelope;
  private final JsonConverter keys;
  private final JsonConverter values;

  Records(Shape shape) {
    columns = shape.columns();
    SchemaBuilder fields = SchemaBuilder.struct().name("orders.Value").optional();
    columns.forEach(column -> fields.field(column.name(), schema(column.type())));
    row = fields.build();
    envelope =
        SchemaBuilder.struct()
            .name("orders.Envelope")
            .field("before", row)
            .field("after", row)
            .field("source", SOURCE)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    keys = converter(KEY);
    values = converter(envelope);
  }

  private static Schema schema(Shape.Type type) {
    return switch (type) {
      case BIGINT -> Schema.INT64_SCHEMA;
      case INTEGER -> Schema.OPTIONAL_INT32_SCHEMA;
      case TEXT, VARCHAR -> Schema.OPTIONAL_STRING_SCHEMA;
      case BOOLEAN -> Schema.OPTIONAL_BOOLEAN_SCHEMA;
      case NUMERIC ->
          Decimal.builder(2).parameter("connect.decimal.precision", "12").optional().build();
      case TIMESTAMPTZ -> logical("io.debezium.time.ZonedTimestamp");
      case UUID -> logical("io.debezium.data.Uuid");
    };
  }

  private static Schema logical(String name) {
    return SchemaBuilder.string().name(name).version(1).optional().build();
  }

  private static JsonConverter converter(Schema schema) {
    JsonConverter converter = new JsonConverter();
    converter.configure(Map.of(), false);
    converter.configure(Map.of("schema.content", converter.asJsonSchema(schema).toString()), false);
    return converter;
  }

  SinkRecord of(Event event, int number) {
    Struct fields = new Struct(row);
    for (int i = 0; i < event.values().size(); i++) {
      String text = event.values().get(i);
      fields.put(
          columns.get(i).name(),
          switch (columns.get(i).type()) {
            case BIGINT -> (Object) Long.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BOOLEAN -> Boolean.valueOf(text);
            case NUMERIC -> new BigDecimal(text);
            case TEXT, VARCHAR, TIMESTAMPTZ, UUID -> text;
          });
    }
    Struct value =
        new Struct(envelope)
            .put(event.isDelete() ? "before" : "after", fields)
            .put("source", new Struct(SOURCE).put("table", event.table()))
            .put("op", String.valueOf(event.op()));
    Struct key = new Struct(KEY).put("id", fields.get("id"));
    return new SinkRecord(event.table(), 0, KEY, key, envelope, value, number);
  }

  SinkRecord of(MessageExt message) {
    String table = message.getTags().substring("public.".length());
    SchemaAndValue key = keys.toConnectData(table, message.getKeys().getBytes(UTF_8));
    SchemaAndValue value = values.toConnectData(table, message.getBody());
    return new SinkRecord(
        table,
        0,
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        message.getQueueOffset());
  }
}
