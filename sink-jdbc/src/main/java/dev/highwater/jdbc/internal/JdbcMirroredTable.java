package dev.highwater.jdbc.internal;

import static java.util.Objects.requireNonNull;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable;
import dev.highwater.spi.Pages;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table back in short transactions, and mends rows by compare-and-set. */
final class JdbcMirroredTable implements MirroredTable {
  private static final int FIRST_ROWS = 16;
  private static final long PAGE_BYTES = 2 << 20;

  /** About what the heap needs for a text beyond its characters. */
  private static final int TEXT_OVERHEAD = 48;

  /** Starts like no stored text: PostgreSQL holds no NUL, and MySQL no half of a surrogate pair. */
  private static final String UNFIT = "\0\uD800";

  /** A delete must be above the row that it removes. */
  private static final Position LOWEST_CHANGE = new Position(0, 0, 1);

  private final Supplier<Sql> connections;
  private final Dialect dialect;
  private final Dialect.Store store;
  private final TableSchema schema;
  private final TargetTable table;
  private final StoredRows rows;
  private final List<String> lacking;
  private final int[] keyFields;

  private JdbcMirroredTable(
      Supplier<Sql> connections,
      Dialect dialect,
      Dialect.Store store,
      TableSchema schema,
      TargetTable table,
      StoredRows rows,
      List<String> lacking) {
    this.connections = connections;
    this.dialect = dialect;
    this.store = store;
    this.schema = schema;
    this.table = table;
    this.rows = rows;
    this.lacking = lacking;
    this.keyFields = schema.key().stream().mapToInt(schema::indexOf).toArray();
  }

  static Optional<MirroredTable> open(
      Supplier<Sql> connections, Dialect dialect, Dialect.Store store, TableSchema schema) {
    try (Sql sql = connections.get()) {
      TableName target = store.catalog().targetOf(schema.name());
      TableRegistry.Entry entry = new TableRegistry(store).find(sql, schema.name()).orElse(null);
      TableShape shape = store.catalog().read(sql, target).orElse(null);
      if (entry == null
          || shape == null
          || !shape.has(OwnColumns.VERSION)
          || !entry.key().equals(schema.key())
          || !shape.isUnique(schema.key())) {
        return Optional.empty();
      }
      List<String> lacking =
          OwnColumns.others(schema).stream()
              .map(TableSchema.Field::name)
              .filter(name -> !shape.has(name) && !entry.gaps().leftOut().contains(name))
              .toList();
      TargetTable table = store.catalog().open(sql, schema, target, entry);
      return Optional.of(
          new JdbcMirroredTable(
              connections, dialect, store, schema, table, table.stored(sql), lacking));
    }
  }

  @Override
  public List<Column> columns() {
    return rows.columns();
  }

  @Override
  public List<String> lacking() {
    return lacking;
  }

  @Override
  public @Nullable String expected(int field, Object value) {
    try {
      return rows.expected(field, value);
    } catch (UnfitRowException e) {
      return UNFIT + value;
    }
  }

  @Override
  public Map<Integer, @Nullable String[]> printed(List<Row> wanted) {
    Map<Integer, @Nullable String[]> printed = new HashMap<>();
    try (Sql sql = reading()) {
      halving(
          sql,
          indexes(wanted),
          some ->
              rows.printed(sql, some.stream().map(wanted::get).toList())
                  .forEach((i, texts) -> printed.put(some.get(i), texts)),
          (unfit, cause) -> {});
    }
    return printed;
  }

  @Override
  public Pages<Stored> scan(KeyRange range) {
    return new Pages<>() {
      private List<Object> place = List.of();
      private long limit = FIRST_ROWS;

      @Override
      public List<Stored> next(int most) {
        List<StoredRows.Scanned> page = page(range, place, (int) Math.min(most, limit));
        List<Stored> stored = new ArrayList<>(page.size());
        long bytes = 1;
        for (StoredRows.Scanned row : page) {
          stored.add(stored(row.texts()));
          place = row.place();
          for (String text : row.texts()) {
            bytes += TEXT_OVERHEAD + (text == null ? 0 : text.length());
          }
        }
        limit = Math.max(1, Math.min(4 * limit, PAGE_BYTES * page.size() / bytes));
        return stored;
      }
    };
  }

  private List<StoredRows.Scanned> page(KeyRange range, List<Object> after, int most) {
    try (Sql sql = reading()) {
      try {
        return rows.page(sql, schema.fields().size(), range, after, most);
      } catch (SinkException | UnfitRowException e) {
        throw range.equals(KeyRange.ALL) || !after.isEmpty()
            ? e
            : new IllegalArgumentException(sql.rowsFault(e).orElseThrow(() -> e), e);
      }
    }
  }

  private Stored stored(@Nullable String[] texts) {
    Object[] key = new Object[keyFields.length];
    for (int i = 0; i < key.length; i++) {
      key[i] = rows.keyValue(keyFields[i], requireNonNull(texts[keyFields[i]]));
    }
    return new Stored(new Key(schema.key(), List.of(key)), texts);
  }

  @Override
  public List<State> find(List<Key> keys) {
    try (Sql sql = reading()) {
      return states(sql, keys);
    }
  }

  /** The guards are read last, so a row that a delete has just removed comes with its tombstone. */
  private List<State> states(Sql sql, List<Key> keys) {
    Map<Integer, StoredRows.Found> found = new HashMap<>();
    halving(
        sql,
        indexes(keys),
        some ->
            rows.find(sql, schema.fields().size(), some.stream().map(keys::get).toList())
                .forEach(row -> found.put(some.get(row.index()), row)),
        (unfit, cause) -> {});
    TargetTable.Guards guards = table.guards(sql, keys.stream().distinct().toList());
    List<State> states = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      StoredRows.Found row = found.get(i);
      states.add(
          new State(
              row == null || row.deleted() ? null : stored(row.texts()),
              row == null ? Position.START : row.version(),
              guards.marks().getOrDefault(keys.get(i), RowMark.NONE).deletedAt(),
              guards.floor()));
    }
    return states;
  }

  @Override
  public Map<Key, String> mend(List<Mend> orders) {
    Map<Key, String> refused = new HashMap<>();
    try (Sql sql = reading()) {
      // Every writer of the mirror holds one of these, so the states stay as they are read.
      store.lockAll(sql);
      List<State> now = states(sql, orders.stream().map(Mend::key).toList());
      List<Mend> due =
          indexes(orders).stream()
              .filter(i -> isUntouched(orders.get(i).seen(), now.get(i)))
              .map(orders::get)
              .toList();
      BiConsumer<Mend, String> refuse = (order, cause) -> refused.put(order.key(), cause);
      halving(
          sql,
          due.stream().filter(order -> order.row() == null).toList(),
          some -> remove(sql, some),
          refuse);
      halving(
          sql,
          due.stream().filter(order -> order.row() != null).toList(),
          some -> replace(sql, some),
          refuse);
      sql.commit();
    }
    return refused;
  }

  /** Where there is no row, a higher floor may have purged a tombstone, or come with a truncate. */
  private static boolean isUntouched(State seen, State now) {
    return !now.hasMovedSince(seen.row() != null, seen.lastChange())
        && (now.row() != null || now.floor().equals(seen.floor()));
  }

  /** The tombstone keeps a replay of the row's last change out. */
  private void remove(Sql sql, List<Mend> orders) {
    table.disown(sql, orders.stream().map(Mend::key).toList());
    table.delete(
        sql,
        orders.stream()
            .map(
                order ->
                    new TargetTable.Write(
                        order.key(), order.seen().lastChange().max(LOWEST_CHANGE), unused -> null))
            .toList());
    mark(sql, orders, true);
  }

  private void replace(Sql sql, List<Mend> orders) {
    table.disown(sql, orders.stream().map(Mend::key).toList());
    table.upsert(
        sql,
        orders.stream()
            .map(
                order ->
                    new TargetTable.Write(
                        order.key(),
                        order.seen().mendedVersion(),
                        requireNonNull(order.row())::value))
            .toList());
    mark(sql, orders, false);
  }

  /** No column of a mended row lags behind it any more. */
  private void mark(Sql sql, List<Mend> orders, boolean removed) {
    Map<Key, RowMark> marks = new HashMap<>();
    for (Mend order : orders) {
      Position deletedAt = removed ? order.seen().lastChange() : order.seen().deletedAt();
      marks.put(order.key(), new RowMark(deletedAt, Position.START, Map.of()));
    }
    table.mark(sql, marks);
  }

  private Sql reading() {
    Sql sql = connections.get();
    try {
      dialect.beforeRows(sql);
      rows.beforeReading(sql);
      return sql;
    } catch (RuntimeException e) {
      sql.close();
      throw e;
    }
  }

  /** Does the work for all items but those that the target refuses. */
  private static <T> void halving(
      Sql sql, List<T> items, Consumer<List<T>> work, BiConsumer<T, String> refused) {
    if (items.isEmpty()) {
      return;
    }
    try {
      sql.attempt(
          () -> {
            work.accept(items);
            return true;
          });
    } catch (SinkException | UnfitRowException e) {
      // A statement that names a dropped column fails for every row, and says nothing of any.
      String cause = sql.rowsFault(e).filter(unused -> !isAboutStatement(e)).orElseThrow(() -> e);
      if (items.size() == 1) {
        refused.accept(items.get(0), cause);
      } else {
        halving(sql, items.subList(0, items.size() / 2), work, refused);
        halving(sql, items.subList(items.size() / 2, items.size()), work, refused);
      }
    }
  }

  private static boolean isAboutStatement(RuntimeException failure) {
    return failure.getCause() instanceof SQLException cause
        && String.valueOf(cause.getSQLState()).startsWith("42");
  }

  private static List<Integer> indexes(List<?> items) {
    return IntStream.range(0, items.size()).boxed().toList();
  }
}
