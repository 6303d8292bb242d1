package dev.highwater.formats;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes Highwater's own format, a Debezium-style envelope with a {@code highwater} block. For one
 * thread.
 */
public final class MessageEncoder {
  /** The parts of a message that are the same for all rows of a table. */
  private record Prepared(SerializedString block, List<SerializedString> names) {
    Prepared(TableSchema schema) {
      this(
          new SerializedString(SchemaBlock.write(schema)),
          schema.fields().stream().map(field -> new SerializedString(field.name())).toList());
    }
  }

  private final Map<TableSchema, Prepared> prepared = new WeakHashMap<>();
  private final ByteArrayBuilder buffer = new ByteArrayBuilder(4096);
  private final String pipeline;
  private @Nullable TableSchema lastSchema;
  private @Nullable Prepared last;

  /** Writes {@code pipeline} as each change's {@code source.name}. */
  public MessageEncoder(String pipeline) {
    this.pipeline = pipeline;
  }

  public byte[] encode(Envelope envelope) {
    if (envelope.event() instanceof Event.Part part) {
      return Parts.encode(part, envelope.link());
    }
    try (JsonGenerator json = Json.FACTORY.createGenerator(buffer)) {
      json.writeStartObject();
      json.writeObjectFieldStart("highwater");
      json.writeNumberField("v", Json.FORMAT_VERSION);
      Json.writeNumbers(json, "seq", envelope.link().numbers());
      if (envelope.audience() != null) {
        json.writeStringField("for", envelope.audience());
      }
      if (envelope.event() instanceof Event.Changed changed) {
        writeChange(json, changed.change());
      } else {
        writeSignal(json, envelope.event());
        json.writeEndObject();
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] body = buffer.toByteArray();
    buffer.reset();
    return body;
  }

  private void writeSignal(JsonGenerator json, Event event) throws IOException {
    if (event instanceof Event.Heartbeat beat) {
      json.writeStringField("signal", "heartbeat");
      writePosition(json, "pos", beat.position());
      json.writeNumberField("ts_ms", beat.sentAt().toEpochMilli());
      writePosition(json, "source_end", beat.sourceEnd());
      Json.writeTexts(json, "tables", beat.tables());
      Json.writeTexts(json, "uncopied", beat.uncopied());
      Json.writeTexts(json, "requests", beat.requests());
      json.writeArrayFieldStart("backfilling");
      for (Event.Copy copy : beat.backfilling()) {
        json.writeStartObject();
        json.writeStringField("table", copy.table().toString());
        if (copy.audience() != null) {
          json.writeStringField("for", copy.audience());
        }
        json.writeNumberField("rows", copy.rows());
        json.writeNumberField("estimate", copy.estimate());
        json.writeStringField("obstacle", copy.obstacle());
        json.writeEndObject();
      }
      json.writeEndArray();
    } else if (event instanceof Event.EpochStart start) {
      json.writeStringField("signal", "epoch");
      writePosition(json, "pos", new Position(start.epoch(), 0, 0));
    } else if (event instanceof Event.Reshaped reshaped) {
      json.writeStringField("signal", "schema");
      writeSchema(json, reshaped.schema());
    } else if (event instanceof Event.BackfillBegin begin) {
      json.writeStringField("signal", "backfill-begin");
      json.writeNumberField("backfill", begin.id());
      writeSchema(json, begin.schema());
    } else if (event instanceof Event.BackfillEnd end) {
      json.writeStringField("signal", "backfill-end");
      json.writeNumberField("backfill", end.id());
      writePosition(json, "pos", end.firstSnapshot());
      Json.writeTexts(json, "tables", List.of(end.table()));
    }
  }

  private void writeChange(JsonGenerator json, Change<Row> change) throws IOException {
    TableSchema schema = change.origin().schema();
    Row after = change instanceof Change.Upsert<Row> upsert ? upsert.row() : null;
    writePosition(json, "pos", change.position());
    writeSchema(json, schema);
    if (after != null && !after.isWhole()) {
      Json.writeTexts(json, "unchanged", unchangedColumns(after));
    }
    if (after != null && !after.readLater().isEmpty()) {
      Json.writeTexts(json, "read_later", new TreeSet<>(after.readLater()));
    }
    json.writeEndObject();

    writeRow(json, "before", before(change));
    writeRow(json, "after", after);
    long committedAt = change.origin().committedAt().toEpochMilli();
    json.writeObjectFieldStart("source");
    json.writeStringField("connector", schema.dialect());
    json.writeStringField("name", pipeline);
    json.writeStringField("schema", schema.name().schema());
    json.writeStringField("table", schema.name().name());
    json.writeNumberField("ts_ms", committedAt);
    json.writeEndObject();
    json.writeStringField("op", operation(change));
    json.writeNumberField("ts_ms", committedAt);
  }

  private static List<String> unchangedColumns(Row row) {
    List<TableSchema.Field> fields = row.schema().fields();
    return IntStream.range(0, fields.size())
        .filter(row::isUnchanged)
        .mapToObj(i -> fields.get(i).name())
        .toList();
  }

  private static @Nullable Row before(Change<Row> change) {
    if (change instanceof Change.Update<Row> update) {
      return update.before().orElse(null);
    }
    if (change instanceof Change.Delete<Row> delete) {
      return delete.before().orElseGet(() -> Row.ofKey(change.origin().schema(), change.key()));
    }
    return null;
  }

  private static String operation(Change<Row> change) {
    return switch (change.operation()) {
      case INSERT -> "c";
      case UPDATE -> "u";
      case BACKFILL -> "r";
      case DELETE -> "d";
      case TRUNCATE -> "t";
    };
  }

  private static void writePosition(JsonGenerator json, String field, Position position)
      throws IOException {
    Json.writeNumbers(json, field, position.epoch(), position.commit(), position.ordinal());
  }

  /** Rows come in runs of one table, and comparing two schemas that are equal is slow. */
  @SuppressWarnings("ReferenceEquality")
  private Prepared prepared(TableSchema schema) {
    if (last == null || schema != lastSchema) {
      last = prepared.computeIfAbsent(schema, Prepared::new);
      lastSchema = schema;
    }
    return last;
  }

  private void writeSchema(JsonGenerator json, TableSchema schema) throws IOException {
    json.writeFieldName("table");
    json.writeRawValue(prepared(schema).block());
  }

  private void writeRow(JsonGenerator json, String field, @Nullable Row row) throws IOException {
    json.writeFieldName(field);
    if (row == null) {
      json.writeNull();
      return;
    }
    List<SerializedString> names = prepared(row.schema()).names();
    json.writeStartObject();
    for (int i = 0; i < names.size(); i++) {
      if (!row.isUnchanged(i)) {
        json.writeFieldName(names.get(i));
        Values.write(json, row.schema().fields().get(i).type().kind(), row.value(i));
      }
    }
    json.writeEndObject();
  }
}
