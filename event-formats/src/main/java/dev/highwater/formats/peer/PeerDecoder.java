package dev.highwater.formats.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.Delivery;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads other producers' messages, telling the format from each message. Safe for many threads. */
public final class PeerDecoder {
  /** How the agent's messages, and their parts, begin. */
  private static final List<byte[]> AGENT_STARTS =
      List.of("{\"highwater\":{".getBytes(UTF_8), "HWP1".getBytes(UTF_8));

  private final Layouts layouts;

  public PeerDecoder(PeerSettings settings) {
    this.layouts = new Layouts(settings);
  }

  /**
   * Returns nothing for a message of Highwater's agent, however damaged.
   *
   * @throws UnreadableMessageException if it is in no known format, or past a limit
   */
  public Optional<PeerMessage> read(Delivery delivery) throws UnreadableMessageException {
    byte[] body = delivery.body();
    for (byte[] start : AGENT_STARTS) {
      if (body.length >= start.length
          && Arrays.equals(body, 0, start.length, start, 0, start.length)) {
        return Optional.empty();
      }
    }
    JsonTree tree = new JsonTree(body, true);
    try {
      Object root = tree.read();
      return tree.isFromAgent()
          ? Optional.empty()
          : Optional.of(recognise(Payload.of(root, layouts), delivery.label()));
    } catch (Refusal e) {
      if (tree.isFromAgent()) {
        return Optional.empty();
      }
      throw e.checked();
    }
  }

  private PeerMessage recognise(Payload payload, Delivery.Label label) {
    ConnectSchema schema = payload.schema();
    String schemaName = schema == null ? "" : schema.name();
    Facts facts = new Facts(label);
    if (payload.value() == null) {
      return keyAlone(facts, schema, schemaName);
    }
    if (payload.value() instanceof List) {
      throw new Refusal("it is a JSON array. Give each event a message or a line of its own.");
    }
    Map<String, @Nullable Object> message = JsonTree.object(payload.value(), "it");
    if (isEnvelope(message)) {
      return envelope(facts, message, schema, schemaName);
    }
    if (isCanal(message)) {
      return canal(message, label);
    }
    facts.takeFrom(message);
    boolean marked =
        !facts.isEmpty()
            || schemaName.endsWith(".Value")
            || layouts.settings().tables().containsKey(label.topic());
    Optional<PeerMessage> signal = Signals.ofDebezium(message, schemaName, marked);
    if (signal.isPresent()) {
      return signal.get();
    }
    if (!marked) {
      throw new Refusal(
          "it is in no format that Highwater knows: not its own, Debezium's envelope, or Canal's flat message.\nIf it is a flattened row, map its topic to a table, or have the producer add op, source.table and the log position (add.fields).");
    }
    return flattened(facts, message, schema, schemaName);
  }

  private static boolean isEnvelope(Map<String, @Nullable Object> message) {
    boolean hasImage = message.get("before") instanceof Map || message.get("after") instanceof Map;
    boolean hasSource = message.get("source") instanceof Map;
    return message.get("op") instanceof String ? hasImage || hasSource : hasImage && hasSource;
  }

  private static boolean isCanal(Map<String, @Nullable Object> message) {
    return message.get("type") instanceof String type
        && message.keySet().stream().noneMatch(Facts::isFact)
        && (message.get("isDdl") instanceof Boolean
            || (CanalRows.TYPES.contains(type) && message.get("data") instanceof List));
  }

  private PeerMessage canal(Map<String, @Nullable Object> message, Delivery.Label label) {
    if (CanalRows.TYPES.contains(String.valueOf(message.get("type")))
        && !Boolean.TRUE.equals(message.get("isDdl"))) {
      if (isNone(message.get("data")) && !isNone(message.get("old"))) {
        throw new Refusal("it holds rows in its old, and none in its data.");
      }
      if (isNone(message.get("data"))
          && message.get("sql") instanceof String statement
          && !statement.isBlank()) {
        throw new Refusal(
            "it holds a statement in place of the rows that it changed.\nSet the source's binlog_format=ROW, discard this message, and run highwater verify --repair.");
      }
      return new CanalRows(layouts, label, message);
    }
    if (!isNone(message.get("data"))) {
      throw new Refusal(
          "it holds rows, but its type is none of INSERT, UPDATE, DELETE and INIT, or it has isDdl set.");
    }
    return Signals.ofCanal(message);
  }

  private static boolean isNone(@Nullable Object rows) {
    return rows == null || (rows instanceof List<?> list && list.isEmpty());
  }

  private PeerMessage envelope(
      Facts facts,
      Map<String, @Nullable Object> message,
      @Nullable ConnectSchema schema,
      String schemaName) {
    facts.addEnvelope(message);
    String operation = facts.text("op");
    if (operation.equals("m")) {
      return Signals.QUIET;
    }
    ConnectSchema row =
        schema == null
            ? null
            : schema.fields().getOrDefault("after", schema.fields().get("before"));
    return new DebeziumRows(
        layouts,
        facts,
        facts.clues(facts.kind(), true),
        operation,
        new DebeziumRows.Images(
            withFields(row), false, image(message, "before"), image(message, "after")),
        schemaName);
  }

  private static Map<String, @Nullable Object> image(
      Map<String, @Nullable Object> envelope, String name) {
    Object image = envelope.get(name);
    return image == null ? Collections.emptyMap() : JsonTree.object(image, "its " + name);
  }

  private static @Nullable ConnectSchema withFields(@Nullable ConnectSchema schema) {
    return schema == null || schema.fields().isEmpty() ? null : schema;
  }

  private PeerMessage flattened(
      Facts facts,
      Map<String, @Nullable Object> row,
      @Nullable ConnectSchema schema,
      String schemaName) {
    String operation = facts.operation();
    if (operation.equals("m")) {
      return Signals.QUIET;
    }
    Map<String, @Nullable Object> none = Collections.emptyMap();
    boolean deletes = operation.equals("d");
    return new DebeziumRows(
        layouts,
        facts,
        facts.clues(facts.kind(), facts.has("deleted")),
        operation,
        new DebeziumRows.Images(
            withFields(schema), true, deletes ? row : none, deletes ? none : row),
        schemaName);
  }

  /**
   * A flattened delete may have no value either. It differs from a tombstone by the row's schema or
   * by a position.
   */
  private PeerMessage keyAlone(Facts facts, @Nullable ConnectSchema schema, String schemaName) {
    boolean truncates = facts.operation().equals("t");
    boolean streamed =
        truncates
            || (schema != null && facts.operation().equals("d"))
            || facts.clues(Clues.Kind.STREAMED, false).position() != Clues.UNKNOWN;
    ConnectSchema row =
        schema != null && schemaName.endsWith(".Envelope") ? schema.fields().get("after") : schema;
    return new DebeziumRows(
        layouts,
        facts,
        facts.clues(streamed ? Clues.Kind.STREAMED : Clues.Kind.TOMBSTONE, false),
        truncates ? "t" : "d",
        new DebeziumRows.Images(
            withFields(row), true, Collections.emptyMap(), Collections.emptyMap()),
        schemaName);
  }
}
