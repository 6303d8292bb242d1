package dev.highwater.formats;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link MessageEncoder} writes, with its fields in any order. Safe for many threads.
 */
public final class MessageDecoder {
  /** How far into a message the encoder puts the table's block, at most. */
  private static final int HEAD_BYTES = 512;

  /** Copying a longer message costs more than skipping its table's block saves. */
  private static final int MOST_COPIED_BYTES = 8 << 10;

  private final KnownSchemas schemas = new KnownSchemas();

  public Envelope decode(byte[] body) throws UnreadableMessageException {
    KnownSchemas.Found block = guessBlock(body);
    if (block != null) {
      try {
        return parse(hollow(body, block), block);
      } catch (UnreadableMessageException e) {
        // The guess or the message is wrong. The message as it came tells which, and why.
      }
    }
    return parse(body, null);
  }

  /**
   * The table's block is about half of a message, and the same for every row. As the encoder writes
   * it, the third opening brace is its start.
   */
  private KnownSchemas.@Nullable Found guessBlock(byte[] body) {
    if (body.length > MOST_COPIED_BYTES || Parts.isPart(body)) {
      return null;
    }
    int braces = 0;
    for (int i = 0; i < Math.min(body.length, HEAD_BYTES); i++) {
      if (body[i] == '{' && ++braces == 3) {
        return schemas.at(body, i);
      }
    }
    return null;
  }

  /** Returns the message with nothing between the block's braces. */
  private static byte[] hollow(byte[] body, KnownSchemas.Found block) {
    int head = block.start() + 1;
    int tail = body.length - block.end() + 1;
    byte[] shorter = Arrays.copyOf(body, head + tail);
    System.arraycopy(body, block.end() - 1, shorter, head, tail);
    return shorter;
  }

  /** With {@code cut}, it fails unless that block was cut out of {@code highwater.table}. */
  private Envelope parse(byte[] body, KnownSchemas.@Nullable Found cut)
      throws UnreadableMessageException {
    MessageFields fields = new MessageFields();
    try (JsonParser json = Json.FACTORY.createParser(body)) {
      if (Parts.isPart(body)) {
        return Parts.decode(body);
      }
      json.nextToken();
      Json.expect(json, JsonToken.START_OBJECT, "a JSON object");
      for (String field; (field = Json.nextField(json)) != null; ) {
        switch (field) {
          case "highwater" -> readBlock(json, body, cut, fields);
          case "before" -> fields.before = readCells(json);
          case "after" -> fields.after = readCells(json);
          case "op" -> fields.operation = Json.text(json);
          case "ts_ms" -> fields.time = Instant.ofEpochMilli(Json.number(json));
          default -> json.skipChildren();
        }
      }
      if (json.nextToken() != null) {
        throw new IllegalArgumentException("more follows its JSON object");
      }
      if (cut != null && fields.schema == null) {
        throw new IllegalArgumentException("it has no highwater.table");
      }
      return fields.envelope();
    } catch (JsonProcessingException e) {
      throw new UnreadableMessageException(
          "it is not valid JSON: " + e.getOriginalMessage(), fields.link);
    } catch (IOException | IllegalArgumentException e) {
      throw new UnreadableMessageException(String.valueOf(e.getMessage()), fields.link);
    }
  }

  private void readBlock(
      JsonParser json, byte[] body, KnownSchemas.@Nullable Found cut, MessageFields fields)
      throws IOException {
    Json.expect(json, JsonToken.START_OBJECT, "an object");
    for (String field; (field = Json.nextField(json)) != null; ) {
      switch (field) {
        case "v" -> fields.version = Json.number(json);
        case "seq" -> {
          long[] seq = Json.numbers(json, 5);
          fields.link = Link.of(seq[0], seq[1], seq[2], seq[3], seq[4]);
        }
        case "pos" -> fields.position = Json.position(json);
        case "source_end" -> fields.sourceEnd = Json.position(json);
        case "for" -> fields.audience = Json.text(json);
        case "table" -> fields.schema = readSchema(json, body, cut);
        case "unchanged" -> fields.unchanged = Set.copyOf(Json.list(json, Json::text));
        case "read_later" -> fields.readLater = Set.copyOf(Json.list(json, Json::text));
        case "signal" -> fields.signal = Json.text(json);
        case "ts_ms" -> fields.time = Instant.ofEpochMilli(Json.number(json));

        case "backfill" -> fields.backfill = Json.number(json);
        case "tables" -> fields.tables = Json.tables(json);
        case "requests" -> fields.requests = Json.list(json, Json::text);
        case "uncopied" -> fields.uncopied = Json.tables(json);
        case "backfilling" -> fields.backfilling = Json.list(json, MessageDecoder::readCopy);
        default -> json.skipChildren();
      }
    }
  }

  private static Event.Copy readCopy(JsonParser json) throws IOException {
    Json.expect(json, JsonToken.START_OBJECT, "an object");
    String table = null;
    String audience = null;
    long rows = 0;
    long estimate = 0;
    String obstacle = "";
    for (String field; (field = Json.nextField(json)) != null; ) {
      switch (field) {
        case "table" -> table = Json.text(json);
        case "for" -> audience = Json.text(json);
        case "rows" -> rows = Json.number(json);
        case "estimate" -> estimate = Json.number(json);
        case "obstacle" -> obstacle = Json.text(json);
        default -> json.skipChildren();
      }
    }
    return new Event.Copy(
        TableName.parse(Json.required(table, "highwater.backfilling.table")),
        audience,
        rows,
        estimate,
        obstacle);
  }

  private TableSchema readSchema(JsonParser json, byte[] body, KnownSchemas.@Nullable Found cut)
      throws IOException {
    Json.expect(json, JsonToken.START_OBJECT, "an object");
    int start = (int) json.currentLocation().getByteOffset() - 1;
    if (start < 0) {
      throw new IllegalArgumentException("it is not in UTF-8");
    }
    json.skipChildren();
    if (cut == null) {
      return schemas.read(body, start, (int) json.currentLocation().getByteOffset());
    }
    if (start != cut.start()) {
      throw new IllegalArgumentException("highwater.table is elsewhere");
    }
    return cut.schema();
  }

  private static @Nullable List<MessageFields.Cell> readCells(JsonParser json) throws IOException {
    if (json.currentToken() == JsonToken.VALUE_NULL) {
      return null;
    }
    Json.expect(json, JsonToken.START_OBJECT, "an object");
    List<MessageFields.Cell> cells = new ArrayList<>(16);
    for (String column; (column = Json.nextField(json)) != null; ) {
      cells.add(new MessageFields.Cell(column, Values.read(json)));
    }
    return cells;
  }
}
