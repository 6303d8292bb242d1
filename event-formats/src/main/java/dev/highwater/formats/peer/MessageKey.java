package dev.highwater.formats.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.formats.peer.JsonTree.Digits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a message's KEYS property says: JSON with or without its schema, or a struct's text, and
 * either may be in Base64. Any other text says nothing.
 *
 * @param value an object, a {@link StructText}, a single JSON value, or null
 */
record MessageKey(@Nullable ConnectSchema schema, @Nullable Object value) {
  private static final MessageKey NONE = new MessageKey(null, null);
  private static final int LONGEST = 1 << 16;

  /** Debezium's topic router adds it. */
  private static final String ROUTER_FIELD = "__dbz__physicalTableIdentifier";

  static MessageKey of(String keys, Layouts layouts) {
    if (keys.isEmpty() || keys.length() > LONGEST) {
      return NONE;
    }
    try {
      String text = keys;
      // These are how a JSON object and a struct begin in Base64.
      if ((text.startsWith("ey") || text.startsWith("U3RydWN0")) && Binaries.isBase64(text)) {
        text = new String(Binaries.base64(text), UTF_8);
      }
      if (text.startsWith(StructText.START) && text.endsWith("}")) {
        return new MessageKey(null, new StructText(text));
      }
      Payload key = Payload.of(new JsonTree(text.getBytes(UTF_8), true).read(), layouts);
      return new MessageKey(key.schema(), key.value());
    } catch (Refusal | IllegalArgumentException e) {
      return NONE;
    }
  }

  /** Returns the key's values by column, or none if it does not name its columns. */
  Map<String, @Nullable Object> cells(
      Predicate<String> isColumn, Map<String, @Nullable Object> row) {
    Map<String, @Nullable Object> cells = new LinkedHashMap<>();
    if (value instanceof StructText text) {
      cells.putAll(text.cells(isColumn.or(ROUTER_FIELD::equals), row));
    } else if (value instanceof Map) {
      cells.putAll(JsonTree.object(value, "its key"));
    }
    cells.remove(ROUTER_FIELD);
    return cells;
  }

  /** Whether the key is one value with no name, as {@code ExtractField$Key} leaves it. */
  boolean isBare() {
    return value instanceof String || value instanceof Digits;
  }
}
