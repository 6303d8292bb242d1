package dev.highwater.formats.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON, within limits, as maps, lists, strings, booleans, {@link Digits} and nulls. One
 * instance reads one text.
 */
final class JsonTree {
  static final int MOST_BYTES = 16 << 20;
  private static final int MOST_DEPTH = 32;
  static final int MOST_VALUES = 1_000_000;
  static final int LONGEST_NAME = 256;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MOST_DEPTH)
                  .maxNumberLength(Decimals.MOST_DIGITS)
                  .maxStringLength(MOST_BYTES)
                  .build())
          .build();

  /** A number as it was written. */
  record Digits(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  /** An object that has not been read yet. Two are equal if their bytes are. */
  @SuppressWarnings("ArrayRecordComponent") // Compared by content.
  record Unread(byte[] bytes, int from, int to) {
    Map<String, @Nullable Object> read() {
      return object(new JsonTree(copy().bytes(), false).read(), "a schema");
    }

    Unread copy() {
      return new Unread(Arrays.copyOfRange(bytes, from, to), 0, to - from);
    }

    @Override
    public int hashCode() {
      CRC32C checksum = new CRC32C();
      checksum.update(bytes, from, to - from);
      return (int) checksum.getValue();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Unread that
          && Arrays.equals(bytes, from, to, that.bytes, that.from, that.to);
    }
  }

  private final byte[] bytes;
  private final boolean defersSchema;
  private int values;
  private boolean fromAgent;

  /** With {@code defersSchema}, the outermost object's {@code schema} stays {@link Unread}. */
  JsonTree(byte[] bytes, boolean defersSchema) {
    boolean marked =
        bytes.length >= 3
            && bytes[0] == (byte) 0xef
            && bytes[1] == (byte) 0xbb
            && bytes[2] == (byte) 0xbf;
    this.bytes = marked ? Arrays.copyOfRange(bytes, 3, bytes.length) : bytes;
    this.defersSchema = defersSchema;
  }

  static @Nullable Object parse(String text) {
    return new JsonTree(text.getBytes(UTF_8), false).read();
  }

  /** Whether the agent's block was met, even if reading then failed. */
  boolean isFromAgent() {
    return fromAgent;
  }

  /** Returns null for a text that holds nothing. */
  @Nullable Object read() {
    if (bytes.length > MOST_BYTES) {
      throw new Refusal("it is larger than " + (MOST_BYTES >> 20) + " MiB.");
    }
    try (JsonParser json = FACTORY.createParser(bytes)) {
      Object root = json.nextToken() == null ? null : value(json, true);
      if (json.nextToken() != null) {
        throw new Refusal("more follows its JSON value.");
      }
      return root;
    } catch (StreamConstraintsException e) {
      throw new Refusal(
          "it is past a limit: JSON may nest "
              + MOST_DEPTH
              + " deep, a number may have "
              + Decimals.MOST_DIGITS
              + " digits, and a name "
              + LONGEST_NAME
              + " characters.");
    } catch (IOException e) {
      // Jackson's own words would quote the text.
      throw new Refusal(
          "it is not valid JSON in UTF-8"
              + (e instanceof JsonProcessingException fault && fault.getLocation() != null
                  ? ", near byte " + fault.getLocation().getByteOffset()
                  : "")
              + ". Have the producer write JSON, not Avro or Protobuf (Canal: canal.mq.flatMessage=true).");
    }
  }

  private @Nullable Object value(JsonParser json, boolean outermost) throws IOException {
    if (++values > MOST_VALUES) {
      throw new Refusal("it holds more than " + MOST_VALUES + " values.");
    }
    return switch (json.currentToken()) {
      case START_OBJECT -> members(json, outermost);
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          elements.add(value(json, false));
        }
        yield elements;
      }
      case VALUE_STRING -> wellFormed(json.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Digits(json.getText());
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      default -> null;
    };
  }

  private Map<String, @Nullable Object> members(JsonParser json, boolean outermost)
      throws IOException {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (String name; (name = json.nextFieldName()) != null; ) {
      boolean nested = json.nextToken() == JsonToken.START_OBJECT && outermost;
      fromAgent |= nested && name.equals("highwater");
      int count = members.size();
      members.put(
          name, nested && defersSchema && name.equals("schema") ? skip(json) : value(json, false));
      if (members.size() == count) {
        throw new Refusal("one of its JSON objects has two fields of the same name.");
      }
    }
    return members;
  }

  private Unread skip(JsonParser json) throws IOException {
    int from = (int) json.currentLocation().getByteOffset() - 1;
    json.skipChildren();
    return new Unread(bytes, from, (int) json.currentLocation().getByteOffset());
  }

  /** A driver would write half of a surrogate pair as a question mark. */
  private static String wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw new Refusal("one of its strings is not valid Unicode.");
      }
    }
    return text;
  }

  @SuppressWarnings("unchecked") // Every map in a tree has this type.
  static Map<String, @Nullable Object> object(@Nullable Object value, String what) {
    if (value instanceof Map) {
      return (Map<String, @Nullable Object>) value;
    }
    throw new Refusal(what + " is not a JSON object.");
  }

  static List<?> array(@Nullable Object value, String what) {
    if (value instanceof List<?> elements) {
      return elements;
    }
    throw new Refusal(what + " is not a JSON array.");
  }

  static String string(@Nullable Object value, String what) {
    if (value instanceof String text) {
      return text;
    }
    throw new Refusal(what + " is not a JSON string.");
  }

  /** Returns a name that a database could have. */
  static String name(String name) {
    if (name.isEmpty() || name.length() > LONGEST_NAME || name.indexOf(0) >= 0) {
      throw new Refusal(
          "a table's or a column's name is empty, has a NUL, or is longer than "
              + LONGEST_NAME
              + " characters.");
    }
    return wellFormed(name);
  }

  /** Returns a string as it is, and any other value as JSON. */
  static String shown(Object value) {
    if (!(value instanceof Map || value instanceof List)) {
      return value.toString();
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      write(json, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value instanceof Map<?, ?> members) {
      json.writeStartObject();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        json.writeFieldName(String.valueOf(member.getKey()));
        write(json, member.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof List<?> elements) {
      json.writeStartArray();
      for (Object element : elements) {
        write(json, element);
      }
      json.writeEndArray();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else {
      json.writeRawValue(String.valueOf(value));
    }
  }
}
