package dev.highwater.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.highwater.Position;
import dev.highwater.spi.Delivery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Another producer's message as it is parked: a line of JSON with its label and the position that
 * it was given, and then its own bytes.
 */
public record KeptMessage(Delivery original, Position position) {
  private static final byte[] START = "{\"highwater-kept\":".getBytes(UTF_8);

  public Delivery wrap() {
    Delivery.Label label = original.label();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.FACTORY.createGenerator(bytes)) {
      json.writeStartObject();
      json.writeNumberField("highwater-kept", Json.FORMAT_VERSION);
      Json.writeNumbers(json, "pos", position.epoch(), position.commit(), position.ordinal());
      json.writeStringField("topic", label.topic());
      json.writeStringField("key", label.key());
      json.writeNumberField("stored_at", label.storedAt());
      json.writeObjectFieldStart("properties");
      for (Map.Entry<String, String> property : new TreeMap<>(label.properties()).entrySet()) {
        json.writeStringField(property.getKey(), property.getValue());
      }
      json.writeEndObject();
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    bytes.write('\n');
    bytes.writeBytes(original.body());
    return new Delivery(original.offset(), bytes.toByteArray());
  }

  /** Returns nothing for what {@link #wrap} has not made. */
  public static Optional<KeptMessage> unwrap(Delivery parked) {
    byte[] body = parked.body();
    if (Arrays.mismatch(START, body) != START.length) {
      return Optional.empty();
    }
    Position position = null;
    String topic = "";
    String key = "";
    long storedAt = 0;
    Map<String, String> properties = new HashMap<>();
    try (JsonParser json = Json.FACTORY.createParser(body)) {
      json.nextToken();
      for (String field; (field = Json.nextField(json)) != null; ) {
        switch (field) {
          case "pos" -> position = Json.position(json);
          case "topic" -> topic = Json.text(json);
          case "key" -> key = Json.text(json);
          case "stored_at" -> storedAt = Json.number(json);
          case "properties" -> {
            for (String name; (name = Json.nextField(json)) != null; ) {
              properties.put(name, Json.text(json));
            }
          }
          default -> json.skipChildren();
        }
      }
      int start = (int) json.currentLocation().getByteOffset() + 1;
      return Optional.of(
          new KeptMessage(
              new Delivery(
                  parked.offset(),
                  Arrays.copyOfRange(body, start, body.length),
                  new Delivery.Label(topic, key, properties, storedAt)),
              Json.required(position, "pos")));
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
