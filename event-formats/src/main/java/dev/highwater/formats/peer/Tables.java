package dev.highwater.formats.peer;

import dev.highwater.TableName;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.KnownTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells which table a message belongs to, and that table's key. */
record Tables(PeerSettings settings, Delivery.Label label) {
  private static final Pattern SCHEMA_NAME =
      Pattern.compile("\\.([^.]++)\\.([^.]++)\\.(?:Envelope|Value|Key)\\z");
  private static final Pattern TOPIC = Pattern.compile("\\.([^.]++)\\.([^.]++)\\z");

  Optional<TableName> mapped() {
    return Optional.ofNullable(settings.tables().get(label.topic()));
  }

  /** Takes the names of the value's and the key's schemas, which end in the table's. */
  TableName ofDebezium(Facts facts, Database database, Supplier<List<String>> schemaNames) {
    Optional<TableName> mapped = mapped();
    if (mapped.isPresent()) {
      return mapped.get();
    }
    String table = facts.text("table");
    String db = facts.text("db");
    String namespace = database == Database.MYSQL ? db : facts.text("schema");
    if (!table.isEmpty() && !namespace.isEmpty()) {
      return named(namespace, table);
    }
    Optional<TableName> implied =
        Stream.concat(
                schemaNames.get().stream().map(SCHEMA_NAME::matcher),
                Stream.of(TOPIC.matcher(label.properties().getOrDefault("connect-ext-topic", ""))))
            .filter(Matcher::find)
            .map(name -> named(name.group(1), name.group(2)))
            .findFirst();
    if (table.isEmpty()) {
      return implied.orElseThrow(this::unnamed);
    }
    // A schema's name has underscores for unusual characters, and PostgreSQL's db is no schema.
    if (implied.isPresent() && !implied.get().schema().equals(db.replaceAll("\\W", "_"))) {
      return named(implied.get().schema(), table);
    }
    if (!db.isEmpty() && (implied.isPresent() || database == Database.UNKNOWN)) {
      return named(db, table);
    }
    return configured(table);
  }

  /** Completes a bare name by the one configured table that has it. */
  private TableName configured(String table) {
    List<TableName> candidates =
        Stream.concat(settings.keys().keySet().stream(), settings.tables().values().stream())
            .filter(name -> name.name().equals(table))
            .distinct()
            .toList();
    if (candidates.size() != 1) {
      throw unnamed();
    }
    return candidates.get(0);
  }

  /** Returns the key's columns: those configured, or else the message's, or else the consumer's. */
  List<String> key(
      TableName table,
      Supplier<List<String>> own,
      Collection<String> columns,
      Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    List<String> key = settings.keys().get(table);
    if (key == null) {
      key = own.get();
    }
    if (!key.isEmpty()) {
      return key;
    }
    KnownTable found =
        known
            .get()
            .filter(candidate -> !candidate.key().isEmpty())
            .orElseThrow(
                () ->
                    new UnknownColumnsException(
                        "The messages of "
                            + table
                            + " do not name its key, and no primary key in the target does.\nSet tables.\""
                            + table
                            + "\".key, or create the table in the target with its primary key."));
    return found.key().stream()
        .map(
            name ->
                columns.contains(name)
                    ? name
                    : columns.stream()
                        .filter(column -> KnownTypes.isSame(found, column, name))
                        .findFirst()
                        .orElse(name))
        .toList();
  }

  static TableName named(String namespace, String table) {
    return new TableName(JsonTree.name(namespace), JsonTree.name(table));
  }

  private Refusal unnamed() {
    return new Refusal(
        "it does not name its table as schema and name.\nMap "
            + (label.topic().isEmpty()
                ? "its input (apply --table SCHEMA.TABLE)"
                : "the topic " + label.topic())
            + " to a table, or have the producer add source.table and source.schema (MySQL: source.db) to its messages.");
  }
}
