package dev.highwater.bigquery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.cloud.bigquery.Field;
import com.google.cloud.bigquery.Table;
import dev.highwater.TableSchema;
import dev.highwater.spi.SinkException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The data columns that a table's log and its merged rows share. They are only ever added to: a
 * source column gets one for each type that it has had, so no stored value is converted, and
 * writers of an old and a new shape can work side by side. The names alone say which belong
 * together.
 */
final class Layout {
  private static final String AS = "_hw_as_";
  private static final String AT = "_hw_at_";

  /** One source column. */
  static final class Column {
    final String name;

    /** The stored columns, of which a row fills at most one. */
    final Map<StoredType, String> variants = new LinkedHashMap<>();

    /**
     * For a column that may be left unchanged: holds its value's version, if that is not the row's.
     */
    @Nullable String version;

    private Column(String name) {
      this.name = name;
    }

    /** Returns SQL for the value in {@code row}, as the one type that holds all variants. */
    String shown(String row) {
      StoredType shown = variants.keySet().stream().reduce(StoredType::or).orElseThrow();
      String values =
          variants.entrySet().stream()
              .map(
                  variant -> variant.getKey().shownAs(shown, row + ".`" + variant.getValue() + "`"))
              .collect(joining(", "));
      return (variants.size() == 1 ? values : "COALESCE(" + values + ")") + " AS `" + name + "`";
    }
  }

  private final Map<String, Column> columns = new LinkedHashMap<>();
  private final Map<String, Field> fields = new LinkedHashMap<>();

  /** Takes in the data columns among a table's fields. */
  Layout plus(@Nullable Table table) {
    if (table != null) {
      Warehouse.fieldsOf(table).forEach(this::add);
    }
    return this;
  }

  /** Adds what rows of this shape need. */
  Layout plus(TableSchema schema, Options options) {
    Map<String, String> taken = new HashMap<>();
    for (TableSchema.Field field : mirrored(schema)) {
      String name = Names.column(field.name());
      String rival = taken.put(Names.folded(name), field.name());
      if (rival != null) {
        throw SinkException.blocking(
            "The columns "
                + rival
                + " and "
                + field.name()
                + " of "
                + schema.name()
                + " would both be "
                + name
                + " in BigQuery, which ignores case. Rename one, or list it under tables.\""
                + schema.name()
                + "\".exclude.");
      }
      StoredType type = options.typeOf(schema.name(), field);
      Column known = columns.get(Names.folded(name));
      if (known == null || !known.variants.containsKey(type)) {
        add(type.field(known == null ? name : AS + type.tag() + "_" + name));
      }
      if (mayBeUnchanged(schema, field)) {
        add(StoredType.BYTES.field(AT + name));
      }
    }
    return this;
  }

  /** An append-only row's id is its key in the log already. */
  static List<TableSchema.Field> mirrored(TableSchema schema) {
    return schema.fields().stream()
        .filter(field -> !schema.isAppendOnly() || !field.name().equals(TableSchema.ROW_ID))
        .toList();
  }

  /** Only PostgreSQL leaves values out, and only those of no fixed length. */
  private static boolean mayBeUnchanged(TableSchema schema, TableSchema.Field field) {
    return !schema.dialect().equals("mysql")
        && !schema.isAppendOnly()
        && !schema.key().contains(field.name())
        && switch (field.type().kind()) {
          case TEXT, BYTES, JSON, DECIMAL, OTHER -> true;
          default -> field.type().array();
        };
  }

  private void add(Field field) {
    String name = field.getName();
    boolean data = !name.startsWith("_hw_") || name.startsWith(AS) || name.startsWith(AT);
    if (!data || fields.putIfAbsent(Names.folded(name), field) != null) {
      return;
    }
    if (name.startsWith(AT)) {
      column(name.substring(AT.length())).version = name;
    } else {
      String source =
          name.startsWith(AS) ? name.substring(name.indexOf('_', AS.length()) + 1) : name;
      column(source).variants.put(StoredType.of(field), name);
    }
  }

  private Column column(String name) {
    return columns.computeIfAbsent(Names.folded(name), unused -> new Column(name));
  }

  Column of(TableSchema.Field field) {
    return requireNonNull(find(field));
  }

  @Nullable Column find(TableSchema.Field field) {
    return columns.get(Names.folded(Names.column(field.name())));
  }

  List<Column> columns() {
    return List.copyOf(columns.values());
  }

  List<Field> fields() {
    return List.copyOf(fields.values());
  }
}
