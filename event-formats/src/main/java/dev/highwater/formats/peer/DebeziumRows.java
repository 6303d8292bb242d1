package dev.highwater.formats.peer;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Origin;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.KnownTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One change from Debezium or RocketMQ Connect: an envelope, a flattened row, or a key alone. */
final class DebeziumRows implements PeerMessage.Rows {
  /**
   * The rows that a message holds. One that it lacks is empty.
   *
   * @param schema that of either row
   */
  record Images(
      @Nullable ConnectSchema schema,
      boolean flattened,
      Map<String, @Nullable Object> before,
      Map<String, @Nullable Object> after) {}

  private final Layouts layouts;
  private final Facts facts;
  private final Clues clues;
  private final String operation;
  private final Images images;
  private final String schemaName;
  private final Database database;

  DebeziumRows(
      Layouts layouts,
      Facts facts,
      Clues clues,
      String operation,
      Images images,
      String schemaName) {
    this.layouts = layouts;
    this.facts = facts;
    this.clues = clues;
    this.operation = operation;
    this.images = images;
    this.schemaName = schemaName;
    this.database = facts.database(layouts.producer());
  }

  @Override
  public Clues clues() {
    return clues;
  }

  @Override
  public TableName table() throws UnreadableMessageException {
    try {
      return tables()
          .ofDebezium(
              facts,
              database,
              () -> {
                ConnectSchema key = messageKey().schema();
                return List.of(schemaName, key == null ? "" : key.name());
              });
    } catch (Refusal e) {
      throw e.checked();
    }
  }

  @Override
  public List<Change<Row>> changes(Supplier<Optional<KnownTable>> known)
      throws UnreadableMessageException, UnknownColumnsException {
    TableName table = table();
    Supplier<Optional<KnownTable>> once = new AskedOnce(known);
    try {
      return switch (operation) {
        case "c", "u", "r" -> upsert(table, once);
        case "d" -> List.of(delete(table, once));
        case "t" -> List.of(truncate(table, once));
        default -> throw new Refusal("its op is none of c, u, d, r, t and m.");
      };
    } catch (Refusal e) {
      throw e.checked();
    }
  }

  private Tables tables() {
    return new Tables(layouts.settings(), facts.label());
  }

  private static Set<String> arraysOf(Map<String, @Nullable Object> row) {
    return row.keySet().stream()
        .filter(name -> row.get(name) instanceof List)
        .collect(Collectors.toSet());
  }

  private MessageKey messageKey() {
    return MessageKey.of(facts.label().key(), layouts);
  }

  private List<Change<Row>> upsert(TableName table, Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    if (images.after().isEmpty()) {
      throw new Refusal("it inserts or updates a row of " + table + ", but holds none.");
    }
    Layout layout = layoutOf(table, images.after(), known);
    layouts.noteLatest(layout, images.schema() != null);
    Allowance allowance = new Allowance();
    Placeholder placeholder = layouts.producer().placeholder();
    Row row = layout.row(images.after(), placeholder::matches, allowance);
    Origin origin = origin(layout, layout.keyOf(row));
    if (clues.kind() != Clues.Kind.STREAMED) {
      return List.of(new Change.Backfilled<>(origin, row));
    }
    if (operation.equals("c")) {
      return List.of(new Change.Insert<>(origin, row));
    }
    OldRow old = oldRow(layout, allowance);
    Optional<Key> oldKey = old.isFiller(facts.isFromConnect()) ? Optional.empty() : old.key();
    if (oldKey.isEmpty() || oldKey.get().equals(origin.key())) {
      return List.of(new Change.Update<>(origin, row, oldKey.flatMap(unused -> old.whole(true))));
    }
    Optional<Row> before = old.whole(false);
    return List.of(
        new Change.Delete<>(origin(layout, oldKey.get()), before),
        new Change.Insert<>(origin, before.map(whole -> completed(row, whole)).orElse(row)));
  }

  /** A row under a new key has no stored value to keep. */
  private static Row completed(Row row, Row before) {
    @Nullable Object[] values = new Object[row.schema().fields().size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = (row.isUnchanged(i) ? before : row).value(i);
    }
    return new Row(row.schema(), values);
  }

  private OldRow oldRow(Layout layout, Allowance allowance) {
    return new OldRow(
        layout, images.before(), images.schema(), database, layouts.producer(), allowance);
  }

  private Layout layoutOf(
      TableName table, Map<String, @Nullable Object> row, Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    ConnectSchema schema = images.schema();
    Set<String> columns = schema == null ? row.keySet() : schema.fields().keySet();
    if (schema == null) {
      KnownTypes.require(table, known.get());
    }
    List<String> key =
        tables()
            .key(
                table,
                () -> {
                  Set<String> named = messageKey().cells(columns::contains, row).keySet();
                  return columns.containsAll(named) ? List.copyOf(named) : List.of();
                },
                columns,
                known);
    return schema == null
        ? layouts.untyped(table, key, database, List.copyOf(columns), arraysOf(row), known.get())
        : layouts.typed(table, key, database, schema, images.flattened(), known);
  }

  private Change<Row> delete(TableName table, Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    Map<String, @Nullable Object> before = images.before();
    MessageKey messageKey = messageKey();
    if (messageKey.value() == null && before.values().stream().allMatch(Objects::isNull)) {
      throw keyless(table);
    }
    Layout layout = layoutOfDelete(table, messageKey, known);
    List<String> columns = layout.schema().key();
    Allowance allowance = new Allowance();
    OldRow old = oldRow(layout, allowance);
    Map<String, @Nullable Object> named = messageKey.cells(layout.columns()::containsKey, before);
    if (messageKey.isBare() && columns.size() == 1 && before.isEmpty()) {
      named.put(columns.get(0), messageKey.value());
    }
    // Outside its replica identity, PostgreSQL's old row holds stand-ins that look like values.
    boolean doubtful = named.isEmpty() ? old.mayLackKey() : old.hasFillerIn(columns);
    Key key =
        (doubtful ? Optional.<Key>empty() : old.key())
            .or(() -> layout.key(named, allowance))
            .orElseThrow(() -> keyless(table));
    return new Change.Delete<>(origin(layout, key), old.key().flatMap(unused -> old.whole(false)));
  }

  private Layout layoutOfDelete(
      TableName table, MessageKey messageKey, Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    Map<String, @Nullable Object> before = images.before();
    if (images.schema() != null) {
      return layoutOf(table, before, known);
    }
    Optional<Layout> latest = layouts.latest(table);
    Predicate<String> isColumn =
        name ->
            before.containsKey(name)
                || latest
                    .map(layout -> layout.columns().containsKey(name))
                    .orElseGet(
                        () -> known.get().flatMap(own -> KnownTypes.typeOf(own, name)).isPresent());
    List<String> named = List.copyOf(messageKey.cells(isColumn, before).keySet());
    List<String> key =
        tables()
            .key(
                table,
                () ->
                    named.isEmpty()
                        ? latest.map(layout -> layout.schema().key()).orElse(named)
                        : named,
                before.keySet(),
                known);
    return before.size() > key.size() && before.keySet().containsAll(key)
        ? layouts.untyped(
            table, key, database, List.copyOf(before.keySet()), arraysOf(before), known.get())
        : layouts.ofKey(table, key, database, messageKey.schema(), known);
  }

  private static Refusal keyless(TableName table) {
    return new Refusal(
        "it deletes a row of "
            + table
            + ", but carries no key, as when the source table's REPLICA IDENTITY does not cover one.\nGive the source table a primary key, or run: ALTER TABLE "
            + table
            + " REPLICA IDENTITY FULL; and have the producer send each message's key. If the identity is FULL already, declare the producer's replica.identity as full.");
  }

  /** A truncate has no message key, so the key is that of the table's other messages. */
  private Change<Row> truncate(TableName table, Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    ConnectSchema schema = images.schema();
    List<String> key =
        tables()
            .key(
                table,
                () -> layouts.latest(table).map(layout -> layout.schema().key()).orElse(List.of()),
                schema == null ? Set.of() : schema.fields().keySet(),
                known);
    Layout layout =
        schema == null
            ? layouts.ofKey(table, key, database, null, known)
            : layouts.typed(table, key, database, schema, images.flattened(), known);
    return new Change.Truncate<>(origin(layout, Key.NONE));
  }

  private Origin origin(Layout layout, Key key) {
    return layout.origin(key, clues, facts.label());
  }
}
