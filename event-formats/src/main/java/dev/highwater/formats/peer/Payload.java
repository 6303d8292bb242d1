package dev.highwater.formats.peer;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JSON value, and the schema that came beside it, if any. */
record Payload(@Nullable ConnectSchema schema, @Nullable Object value) {
  static Payload of(@Nullable Object root, Layouts layouts) {
    if (!(root instanceof Map)) {
      return new Payload(null, root);
    }
    Map<String, @Nullable Object> members = JsonTree.object(root, "it");
    Object schema = members.get("schema");
    boolean wrapped =
        members.size() == 1
            ? members.get("payload") instanceof Map
            : members.size() == 2
                && members.containsKey("payload")
                && members.containsKey("schema")
                && (schema == null || schema instanceof JsonTree.Unread);
    if (wrapped) {
      return new Payload(layouts.schema(schema), members.get("payload"));
    }
    if (schema instanceof JsonTree.Unread column) {
      members.put("schema", column.read());
    }
    return new Payload(null, members);
  }
}
