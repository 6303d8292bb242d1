package dev.highwater.formats.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.formats.peer.JsonTree.Digits;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What Debezium writes for a large value that PostgreSQL left out, in each of its forms. */
final class Placeholder {
  static final String DEFAULT = "__debezium_unavailable_value";

  private static final String HEX = "hex:";

  private final Set<String> texts;
  private final int longest;
  private final String uuid;
  private final List<Digits> numbers;

  Placeholder(String setting) {
    byte[] bytes =
        setting.startsWith(HEX)
            ? HexFormat.of().parseHex(setting.substring(HEX.length()))
            : setting.getBytes(UTF_8);
    String text = new String(bytes, UTF_8);
    texts =
        Set.copyOf(
            List.of(
                text,
                Base64.getEncoder().encodeToString(bytes),
                Base64.getUrlEncoder().encodeToString(bytes),
                HexFormat.of().formatHex(bytes),
                JsonTree.shown(Map.of(text, text))));
    longest = texts.stream().mapToInt(String::length).max().orElse(0);
    uuid = UUID.nameUUIDFromBytes(bytes).toString();
    numbers =
        IntStream.range(0, bytes.length)
            .mapToObj(i -> new Digits(Byte.toString(bytes[i])))
            .toList();
  }

  boolean matches(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length() <= longest && texts.contains(text);
    }
    if (value instanceof List<?> elements) {
      return elements.equals(numbers)
          || (elements.size() == 1 && (uuid.equals(elements.get(0)) || matches(elements.get(0))));
    }
    return value instanceof Map<?, ?> members
        && (matches(members.get("wkb"))
            || (members.size() == 1
                && matches(members.keySet().iterator().next())
                && matches(members.values().iterator().next())));
  }
}
