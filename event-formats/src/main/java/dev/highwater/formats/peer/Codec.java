package dev.highwater.formats.peer;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column's type, and how its values are read.
 *
 * @param reader gives the text form of one JSON value, or of one element of an array
 */
record Codec(ColumnType type, Function<Object, String> reader) {
  static Codec of(Kind kind, String nativeName, Function<Object, String> reader) {
    return new Codec(ColumnType.of(kind, nativeName), reader);
  }

  Codec asArray() {
    return new Codec(new ColumnType(type.kind(), true, type.nativeName() + "[]"), reader);
  }

  /** Returns a value in the form that {@link Row} holds. */
  @Nullable Object read(@Nullable Object value, Allowance allowance) {
    if (value == null || isNull(value)) {
      return null;
    }
    if (!type.array()) {
      return allowance.spend(reader.apply(value));
    }
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object element : JsonTree.array(value, "its value")) {
      elements.add(
          element instanceof List
              ? read(element, allowance)
              : element == null || isNull(element) ? null : allowance.spend(reader.apply(element)));
    }
    return Collections.unmodifiableList(elements);
  }

  private boolean isNull(Object value) {
    return type.kind() != Kind.JSON && isEmptyStruct(value);
  }

  /** RocketMQ Connect writes a NULL decimal or geometry as a struct of nulls. */
  static boolean isEmptyStruct(Object value) {
    return value instanceof Map<?, ?> parts
        && (parts.containsKey("wkb") || (parts.containsKey("scale") && parts.containsKey("value")))
        && parts.values().stream().allMatch(Objects::isNull);
  }
}
