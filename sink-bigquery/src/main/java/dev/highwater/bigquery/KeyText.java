package dev.highwater.bigquery;

import dev.highwater.Key;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a key back from {@code _hw_key}. */
final class KeyText {
  private KeyText() {}

  /** The inverse of {@link Key#text}. Returns null if the text is of a key with other columns. */
  static @Nullable Key parse(List<String> columns, String text) {
    Deque<List<@Nullable Object>> outer = new ArrayDeque<>();
    List<@Nullable Object> values = new ArrayList<>();
    StringBuilder value = new StringBuilder();
    // Whether the value that the next comma ends has been added: an array, or a NULL in one.
    boolean added = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      boolean escaped = next == '\\' && i + 1 < text.length();
      next = escaped ? text.charAt(++i) : next;
      if (escaped && next == '[') {
        outer.push(values);
        values = new ArrayList<>();
      } else if (escaped && next == 'N' && !outer.isEmpty()) {
        values.add(null);
        added = true;
      } else if (escaped ? next == ']' && !outer.isEmpty() : next == ',') {
        if (!added && !(escaped && values.isEmpty() && value.isEmpty())) {
          values.add(value.toString());
        }
        value.setLength(0);
        added = escaped;
        if (escaped) {
          outer.element().add(values);
          values = outer.pop();
        }
      } else {
        value.append(next);
      }
    }
    if (!added) {
      values.add(value.toString());
    }
    return outer.isEmpty() && values.size() == columns.size() ? new Key(columns, values) : null;
  }
}
