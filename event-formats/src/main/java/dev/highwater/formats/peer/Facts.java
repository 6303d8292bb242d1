package dev.highwater.formats.peer;

import dev.highwater.spi.Delivery;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one of Debezium's messages says about its change, whether in the envelope, in columns that
 * {@code ExtractNewRecordState} added, or in properties. The source's facts go by their own names,
 * and the envelope's {@code ts_ms} by {@link #PRODUCED}.
 */
final class Facts {
  private static final String PRODUCED = "produced";
  private static final String PREFIX = "__";
  private static final String CONNECT_PREFIX = "connect-ext-";
  private static final String SOURCE_PREFIX = "__source_";
  private static final Pattern ADDED =
      Pattern.compile(
          "__(?:(?:source|transaction|dbz_)_.+|op|deleted|ts_[mun]s|table|db|schema|lsn|file|pos|row|snapshot|connector|name|version|txId|xmin|sequence|server_id|gtid|thread|query|id|total_order|data_collection_order)");
  private static final Pattern LSN = Pattern.compile("(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})");
  private static final Pattern BINLOG = Pattern.compile("\\.(\\d{1,10})\\z");
  private static final Pattern SEQUENCE = Pattern.compile("\\[\\s*\"?([\\p{XDigit}/]++)");

  private final Map<String, @Nullable Object> facts = new HashMap<>();
  private final Delivery.Label label;

  Facts(Delivery.Label label) {
    this.label = label;
    label
        .properties()
        .forEach(
            (property, value) -> {
              String name =
                  property.startsWith(CONNECT_PREFIX)
                      ? property.substring(CONNECT_PREFIX.length())
                      : property;
              if (isFact(name)) {
                add(name, unwrapped(value));
              }
            });
  }

  /** Whether a flattened row's column was added by the producer. */
  static boolean isFact(String name) {
    return name.startsWith(PREFIX) && ADDED.matcher(name).matches();
  }

  /** Debezium Server writes a header as JSON, and RocketMQ Connect prints it. */
  private static @Nullable Object unwrapped(String property) {
    if (!property.startsWith("\"") && !property.startsWith("{")) {
      return property.equals("null") ? null : property;
    }
    Object value = JsonTree.parse(property);
    return value instanceof Map<?, ?> wrapper ? wrapper.get("payload") : value;
  }

  private void add(String name, @Nullable Object value) {
    String fact =
        name.startsWith(SOURCE_PREFIX)
            ? name.substring(SOURCE_PREFIX.length())
            : name.equals("__ts_ms") ? PRODUCED : name.substring(PREFIX.length());
    if (value != null || !facts.containsKey(fact)) {
      facts.put(fact, value);
    }
  }

  void addEnvelope(Map<String, @Nullable Object> envelope) {
    if (envelope.get("source") != null) {
      facts.putAll(JsonTree.object(envelope.get("source"), "its source"));
    }
    facts.put("op", envelope.get("op"));
    facts.put(PRODUCED, envelope.get("ts_ms"));
  }

  /** Moves the added columns out of a flattened row. */
  void takeFrom(Map<String, @Nullable Object> row) {
    for (String name : row.keySet().stream().filter(Facts::isFact).toList()) {
      add(name, row.remove(name));
    }
  }

  Delivery.Label label() {
    return label;
  }

  /** Whether anything marks the message as Debezium's. */
  boolean isEmpty() {
    return facts.isEmpty();
  }

  boolean has(String fact) {
    return facts.containsKey(fact);
  }

  boolean isFromConnect() {
    return label.properties().keySet().stream().anyMatch(name -> name.startsWith(CONNECT_PREFIX));
  }

  /** Returns an empty text for a fact that is missing. */
  String text(String fact) {
    Object value = facts.get(fact);
    return value == null ? "" : JsonTree.shown(value);
  }

  /** Returns the operation's letter. A flattened row that does not say counts as an update. */
  String operation() {
    String deleted = text("deleted");
    if (deleted.equalsIgnoreCase("true")) {
      return "d";
    }
    if (!deleted.isEmpty() && !deleted.equalsIgnoreCase("false")) {
      throw new Refusal("its __deleted is neither true nor false.");
    }
    return text("op").isEmpty() ? "u" : text("op");
  }

  Database database(Producer producer) {
    Database named = Database.ofConnector(text("connector"));
    if (named != Database.UNKNOWN) {
      return named;
    }
    if (has("lsn") || has("txId") || has("schema")) {
      return Database.POSTGRESQL;
    }
    return has("file") || has("pos") || has("gtid") || has("server_id")
        ? Database.MYSQL
        : Database.ofConnector(producer.choice(Producer.CONNECTOR));
  }

  /** MySQL's connector called a snapshot's rows inserts until version 1.5. */
  Clues.Kind kind() {
    String snapshot = text("snapshot");
    boolean read = operation().equals("r") || (text("op").isEmpty() && !operation().equals("d"));
    if (read && snapshot.equals("incremental")) {
      return Clues.Kind.INCREMENTAL_SNAPSHOT;
    }
    boolean marked =
        snapshot.equals("true") || snapshot.startsWith("first") || snapshot.startsWith("last");
    return operation().equals("r") || (marked && (read || (operation().equals("c") && !has("lsn"))))
        ? Clues.Kind.SNAPSHOT
        : Clues.Kind.STREAMED;
  }

  Clues clues(Clues.Kind kind, boolean announcesDeletes) {
    long binlog = binlogPosition();
    Matcher sequence = SEQUENCE.matcher(text("sequence"));
    return new Clues(
        kind,
        binlog == Clues.UNKNOWN ? lsn(text("lsn"), "lsn") : binlog,
        binlog == Clues.UNKNOWN && sequence.lookingAt()
            ? lsn(sequence.group(1), "sequence")
            : binlog,
        time(facts.get("ts_ms")),
        time(facts.get(PRODUCED)),
        announcesDeletes);
  }

  private long binlogPosition() {
    if (text("file").isEmpty() || text("pos").isEmpty()) {
      return Clues.UNKNOWN;
    }
    Matcher file = BINLOG.matcher(text("file"));
    long number = file.find() ? Long.parseLong(file.group(1)) : -1;
    long offset = count(text("pos"));
    if (number < 0 || number > Integer.MAX_VALUE || offset < 0 || offset >> Integer.SIZE != 0) {
      throw new Refusal("its source's file and pos are not a place in a binlog of at most 4 GiB.");
    }
    return number << Integer.SIZE | offset;
  }

  private static long lsn(String text, String fact) {
    if (text.isEmpty()) {
      return Clues.UNKNOWN;
    }
    long lsn = count(text);
    Matcher halves = LSN.matcher(text);
    if (lsn < 0 && halves.matches()) {
      lsn =
          Long.parseLong(halves.group(1), 16) << Integer.SIZE | Long.parseLong(halves.group(2), 16);
    }
    if (lsn < 0) {
      throw new Refusal(
          "its source's " + fact + " is not a log position such as 439041101 or 0/1A2B3C4D.");
    }
    return lsn;
  }

  /** Reads milliseconds since 1970. A snapshot's 0 stands for none. */
  static long time(@Nullable Object value) {
    long millis = value == null ? 0 : count(value.toString());
    return millis > 0 ? millis : Clues.UNKNOWN;
  }

  /** Returns a negative number for a text that is no count. */
  private static long count(String text) {
    try {
      return text.indexOf('/') < 0 ? Long.parseLong(text) : -1;
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
