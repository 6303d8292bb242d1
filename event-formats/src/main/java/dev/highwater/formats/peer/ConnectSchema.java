package dev.highwater.formats.peer;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The schema that Kafka Connect's and RocketMQ Connect's JSON converters write beside a value. */
final class ConnectSchema {
  private final Map<String, @Nullable Object> members;
  private final Map<String, ConnectSchema> fields = new LinkedHashMap<>();

  ConnectSchema(@Nullable Object tree) {
    members = JsonTree.object(tree, "a schema");
    if (type().equals("struct")) {
      for (Object field : JsonTree.array(members.get("fields"), "a schema's list of fields")) {
        ConnectSchema schema = new ConnectSchema(field);
        if (fields.put(JsonTree.string(schema.members.get("field"), "a field's name"), schema)
            != null) {
          throw new Refusal("its schema has two fields of the same name.");
        }
      }
    }
  }

  String type() {
    return JsonTree.string(members.get("type"), "a schema's type");
  }

  /** Returns the logical type's or the struct's name, or an empty text. */
  String name() {
    return members.get("name") instanceof String name ? name : "";
  }

  Map<String, ConnectSchema> fields() {
    return fields;
  }

  ConnectSchema items() {
    return new ConnectSchema(members.get("items"));
  }

  /** Returns what the converter writes in place of null. */
  @Nullable Object fallback() {
    return members.get("default");
  }

  String parameter(String name) {
    return members.get("parameters") instanceof Map<?, ?> all && all.get(name) != null
        ? String.valueOf(all.get(name))
        : "";
  }

  int number(String parameter, int otherwise) {
    String text = parameter(parameter);
    if (text.isEmpty()) {
      return otherwise;
    }
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new Refusal(
          "its schema's parameter " + parameter + " is not a whole number within limits.");
    }
  }
}
