package dev.highwater.formats.peer;

import dev.highwater.spi.Delivery;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises the messages that change no row. */
final class Signals {
  static final PeerMessage QUIET = new PeerMessage.Signal(null);

  private static final Set<String> HEARTBEAT = Set.of("ts_ms", "ts_us", "ts_ns");
  private static final Set<String> TRANSACTION =
      Set.of("status", "id", "ts_ms", "event_count", "data_collections");
  private static final Pattern OWN_SCHEMA =
      Pattern.compile(
          "io\\.debezium\\.connector\\.\\w++\\.(?:Heartbeat|TransactionMetadataValue|Notification|MessageValue)");

  /** The server runs what a comment holds if that starts with an exclamation mark. */
  private static final Pattern COMMENT_OR_QUOTE =
      Pattern.compile(
          "(?s)/\\*M?!\\d*+|/\\*.*?(?:\\*/|\\z)|(?:#|--\\s)[^\\n]*+|`[^`]*+`?|'(?:[^'\\\\]++|\\\\.)*+'?|\"(?:[^\"\\\\]++|\\\\.)*+\"?");

  private static final Pattern LOSS =
      Pattern.compile(
          "(?i)\\s*+(truncate|(?:drop|create\\s++or\\s++replace)(?=\\s++(?:table|database|schema))|rename(?=\\s++table))");
  private static final Pattern ALTER =
      Pattern.compile("(?i)\\s*+alter\\s++(?:\\w++\\s++){0,2}?table\\b");
  private static final Pattern LOSING_CLAUSE =
      Pattern.compile(
          "(?i)\\b(?:(?:drop|truncate|exchange)\\s++partition\\b|rename\\b(?!\\s++(?:column|index|key)\\b))");

  private Signals() {}

  /** Takes whether something says that the message is a flattened row. */
  static Optional<PeerMessage> ofDebezium(
      Map<String, @Nullable Object> message, String schemaName, boolean marked) {
    Set<String> names = message.keySet();
    Object status = message.get("status");
    boolean bound =
        ("BEGIN".equals(status) || "END".equals(status))
            && message.get("id") instanceof String
            && ((names.contains("event_count") && names.contains("data_collections"))
                || (!marked && TRANSACTION.containsAll(names)));
    if (bound
        || OWN_SCHEMA.matcher(schemaName).matches()
        || (names.contains("ts_ms") && HEARTBEAT.containsAll(names))) {
      return Optional.of(QUIET);
    }
    boolean reshapes =
        (names.contains("ddl") || names.contains("tableChanges"))
            && (message.get("source") instanceof Map
                || (!marked && names.contains("databaseName")));
    if (!reshapes) {
      return Optional.empty();
    }
    Facts facts = new Facts(Delivery.Label.NONE);
    facts.addEnvelope(message);
    // A snapshot begins by saying that every table is dropped.
    return Optional.of(
        facts.kind() == Clues.Kind.STREAMED && message.get("ddl") instanceof String ddl
            ? ofDdl("", ddl, facts.text("db"), facts.text("table"))
            : QUIET);
  }

  static PeerMessage ofCanal(Map<String, @Nullable Object> message) {
    String verb =
        switch (String.valueOf(message.get("type"))) {
          case "TRUNCATE" -> "TRUNCATE";
          case "ERASE" -> "DROP";
          case "RENAME" -> "RENAME";
          default -> "";
        };
    return ofDdl(verb, text(message, "sql"), text(message, "database"), text(message, "table"));
  }

  private static String text(Map<String, @Nullable Object> message, String name) {
    return message.get(name) instanceof String text ? text : "";
  }

  /** Returns the words by which a statement takes rows from a table, or nothing. */
  private static String losingVerb(String ddl) {
    String words = COMMENT_OR_QUOTE.matcher(ddl).replaceAll(" ");
    Matcher loss = LOSS.matcher(words);
    if (loss.lookingAt()) {
      return loss.group(1);
    }
    Matcher clause = LOSING_CLAUSE.matcher(words);
    return ALTER.matcher(words).lookingAt() && clause.find() ? clause.group() : "";
  }

  private static PeerMessage ofDdl(String knownVerb, String ddl, String database, String table) {
    String verb = knownVerb.isEmpty() ? losingVerb(ddl) : knownVerb;
    if (verb.isEmpty()) {
      return QUIET;
    }
    return new PeerMessage.Signal(
        "The source ran "
            + verb.toUpperCase(Locale.ROOT)
            + " on "
            + (table.isEmpty() ? database : database + "." + table)
            + ". Highwater executes no DDL from other producers, so the target now differs from the source.\nRemove or move the same rows in the target, or mirror this source with Highwater's agent, which follows such changes.");
  }
}
