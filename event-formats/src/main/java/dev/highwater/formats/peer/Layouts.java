package dev.highwater.formats.peer;

import static java.util.Objects.requireNonNull;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds each message's layout, and keeps it, so that equal shapes share one schema. */
final class Layouts {
  private static final int MOST_BYTES = 32 << 20;
  private static final int BYTES_A_COLUMN = 512;

  /** Everything that a layout depends on. {@code types} is what the message shows of them. */
  private record Shape(
      TableName table,
      List<String> key,
      Database database,
      @Nullable Object types,
      List<String> columns,
      Optional<KnownTable> known) {}

  /**
   * The layout of a table's last row. Unless the row was {@code typed} by its own schema, the types
   * are those of whichever consumer read it.
   */
  private record Latest(Layout layout, boolean typed) {}

  private final PeerSettings settings;
  private final Producer producer;
  private final Memo<JsonTree.Unread, ConnectSchema> schemas = new Memo<>(MOST_BYTES);
  private final Memo<Shape, Layout> layouts = new Memo<>(MOST_BYTES);
  private final Memo<TableName, Latest> latest = new Memo<>(MOST_BYTES);

  Layouts(PeerSettings settings) {
    this.settings = settings;
    this.producer = new Producer(settings.producer());
  }

  PeerSettings settings() {
    return settings;
  }

  Producer producer() {
    return producer;
  }

  /** Reads the {@code schema} beside a payload. */
  @Nullable ConnectSchema schema(@Nullable Object written) {
    if (!(written instanceof JsonTree.Unread bytes)) {
      return written == null ? null : new ConnectSchema(written);
    }
    ConnectSchema schema = schemas.get(bytes);
    if (schema == null) {
      schema = new ConnectSchema(bytes.read());
      // A tree takes about ten times the room of its text.
      schemas.put(bytes.copy(), schema, 10L * (bytes.to() - bytes.from()));
    }
    return schema;
  }

  /** For a row that comes with its schema. */
  Layout typed(
      TableName table,
      List<String> key,
      Database database,
      ConnectSchema row,
      boolean flattened,
      Supplier<Optional<KnownTable>> known) {
    // In these modes a schema calls bytes a string.
    boolean hidesBytes = !Set.of("", "bytes").contains(producer.choice(Producer.BINARIES));
    Shape shape =
        new Shape(
            table, key, database, row, List.of(), hidesBytes ? known.get() : Optional.empty());
    Layout layout = layouts.get(shape);
    if (layout != null) {
      return layout;
    }
    Layout.checkWidth(row.fields().size());
    Map<String, Codec> columns = new LinkedHashMap<>();
    row.fields()
        .forEach(
            (name, field) -> {
              if (!(flattened && Facts.isFact(name))) {
                Codec codec = new ConnectTypes(database, producer).of(field);
                columns.put(
                    name,
                    shape.known().map(own -> unhidden(codec, own, name, database)).orElse(codec));
              }
            });
    return keep(shape, new Layout(database.dialect(), table, columns, key, true));
  }

  private Codec unhidden(Codec codec, KnownTable known, String column, Database database) {
    if (codec.type().kind() != Kind.TEXT
        || KnownTypes.typeOf(known, column).filter(type -> type.kind() == Kind.BYTES).isEmpty()) {
      return codec;
    }
    Codec bytes =
        Codec.of(
            Kind.BYTES,
            database.pick("bytea", "longblob"),
            value -> Binaries.inMode(value, producer.choice(Producer.BINARIES)));
    return codec.type().array() ? bytes.asArray() : bytes;
  }

  /** For a row of Debezium's with no schema, whose columns in {@code arrays} hold JSON arrays. */
  Layout untyped(
      TableName table,
      List<String> key,
      Database database,
      List<String> names,
      Set<String> arrays,
      Optional<KnownTable> known)
      throws UnknownColumnsException {
    boolean asShown = known.filter(own -> own.dialect().equals(KnownTable.HANDLERS)).isPresent();
    Shape shape = new Shape(table, key, database, asShown ? arrays : null, names, known);
    Layout layout = layouts.get(shape);
    if (layout != null) {
      return layout;
    }
    Layout.checkWidth(names.size());
    KnownTypes types = new KnownTypes(KnownTypes.require(table, known), database, producer);
    Map<String, Codec> columns = new LinkedHashMap<>();
    for (String name : names) {
      columns.put(
          name,
          types
              .of(JsonTree.name(name), arrays.contains(name))
              .orElseThrow(() -> KnownTypes.lacking(table, name)));
    }
    return keep(shape, new Layout(types.table().dialect(), table, columns, key, true));
  }

  /** For Canal's rows, with the {@code mysqlType} that they have, if any. */
  Layout canal(
      TableName table,
      List<String> key,
      List<String> names,
      Map<String, @Nullable Object> written,
      Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    Layout.checkWidth(names.size());
    boolean asks =
        written.isEmpty()
            || (producer.zone().isEmpty()
                && written.values().stream()
                    .anyMatch(
                        type ->
                            type instanceof String name
                                && name.regionMatches(true, 0, "timestamp", 0, 9)));
    Shape shape =
        new Shape(
            table, key, Database.MYSQL, written, names, asks ? known.get() : Optional.empty());
    Layout layout = layouts.get(shape);
    if (layout != null) {
      return layout;
    }
    CanalTypes types = new CanalTypes(producer);
    Map<String, Codec> columns = new LinkedHashMap<>();
    for (String name : names) {
      JsonTree.name(name);
      columns.put(
          name,
          written.isEmpty()
              ? types.of(
                  KnownTypes.typeOf(KnownTypes.require(table, shape.known()), name)
                      .orElseThrow(() -> KnownTypes.lacking(table, name)))
              : types.of(
                  MySqlType.parse(JsonTree.string(written.get(name), "the mysqlType of " + name)),
                  shape.known().flatMap(own -> KnownTypes.typeOf(own, name))));
    }
    String dialect =
        written.isEmpty() ? KnownTypes.require(table, shape.known()).dialect() : "mysql";
    return keep(shape, new Layout(dialect, table, columns, key, written.isEmpty()));
  }

  /**
   * For a key that comes without its row. A sink takes a column that a schema lacks for one that
   * was dropped, so the layout has all that the table is known to have.
   */
  Layout ofKey(
      TableName table,
      List<String> key,
      Database database,
      @Nullable ConnectSchema keySchema,
      Supplier<Optional<KnownTable>> known)
      throws UnknownColumnsException {
    Optional<Latest> seen =
        Optional.ofNullable(latest.get(table))
            .filter(last -> last.layout().schema().key().equals(key));
    if (seen.filter(Latest::typed).isPresent()) {
      return seen.get().layout();
    }
    Optional<KnownTable> own = known.get();
    if (seen.isPresent() && own.isPresent()) {
      List<String> columns = List.copyOf(seen.get().layout().columns().keySet());
      KnownTypes types = new KnownTypes(own.get(), database, producer);
      if (columns.stream().allMatch(types::covers)) {
        return untyped(table, key, database, columns, Set.of(), own);
      }
    }
    List<String> names = new ArrayList<>(key);
    own.ifPresent(
        found ->
            found.fields().stream()
                .map(TableSchema.Field::name)
                .filter(
                    name ->
                        key.stream().noneMatch(column -> KnownTypes.isSame(found, column, name)))
                .forEach(names::add));
    if (keySchema == null || !keySchema.fields().keySet().containsAll(key)) {
      return untyped(table, key, database, names, Set.of(), own);
    }
    if (own.isEmpty()) {
      return typed(table, key, database, keySchema, true, known);
    }
    Shape shape = new Shape(table, key, database, keySchema, names, own);
    Layout layout = layouts.get(shape);
    if (layout != null) {
      return layout;
    }
    Map<String, Codec> columns =
        new LinkedHashMap<>(untyped(table, key, database, names, Set.of(), own).columns());
    Map<String, Codec> exact = typed(table, key, database, keySchema, true, known).columns();
    key.forEach(
        name ->
            columns.put(
                name,
                withName(requireNonNull(exact.get(name)), requireNonNull(columns.get(name)))));
    return keep(shape, new Layout(own.get().dialect(), table, columns, key, true));
  }

  /** The key's own schema says how to read it, and the type's name stays the consumer's. */
  private static Codec withName(Codec exact, Codec known) {
    return new Codec(
        new ColumnType(exact.type().kind(), exact.type().array(), known.type().nativeName()),
        exact.reader());
  }

  /** Returns the layout of the table's last row, which the target may not have been given yet. */
  Optional<Layout> latest(TableName table) {
    return Optional.ofNullable(latest.get(table)).map(Latest::layout);
  }

  void noteLatest(Layout layout, boolean typed) {
    Latest now = new Latest(layout, typed);
    if (!now.equals(latest.get(layout.schema().name()))) {
      latest.put(layout.schema().name(), now, weight(layout));
    }
  }

  private Layout keep(Shape shape, Layout layout) {
    layouts.put(
        shape,
        layout,
        weight(layout)
            + (shape.types() instanceof Map<?, ?> names ? names.toString().length() : 0));
    return layout;
  }

  private static long weight(Layout layout) {
    return (long) BYTES_A_COLUMN * (1 + layout.columns().size());
  }
}
