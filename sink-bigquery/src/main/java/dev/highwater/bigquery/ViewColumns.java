package dev.highwater.bigquery;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.TableSchema;
import dev.highwater.spi.KnownTable;
import java.util.List;

/** Describes a mirrored table so that rows of that shape would be stored in the columns it has. */
final class ViewColumns {
  private ViewColumns() {}

  /** Takes the key by the source's names. Every other column has BigQuery's. */
  static KnownTable describe(Layout layout, List<String> key) {
    List<TableSchema.Field> fields =
        layout.columns().stream()
            .map(
                column ->
                    new TableSchema.Field(
                        key.stream()
                            .filter(name -> Names.column(name).equalsIgnoreCase(column.name))
                            .findFirst()
                            .orElse(column.name),
                        typeOf(
                            column.variants.keySet().stream()
                                .reduce((older, newer) -> newer)
                                .orElseThrow())))
            .toList();
    return new KnownTable(
        "bigquery", fields, key.equals(List.of(TableSchema.ROW_ID)) ? List.of() : key);
  }

  private static ColumnType typeOf(StoredType stored) {
    Kind kind =
        switch (stored.element()) {
          case BOOL -> Kind.BOOLEAN;
          case INT64 -> Kind.INT64;
          case FLOAT64 -> Kind.FLOAT64;
          case NUMERIC, BIGNUMERIC -> Kind.DECIMAL;
          case BYTES -> Kind.BYTES;
          case JSON -> Kind.JSON;
          case DATE -> Kind.DATE;
          case TIME -> Kind.TIME;
          case DATETIME -> Kind.TIMESTAMP;
          case TIMESTAMP -> Kind.TIMESTAMP_TZ;
          default -> Kind.TEXT;
        };
    String name =
        switch (stored.element()) {
          case NUMERIC -> "NUMERIC(38,9)";
          default -> stored.element().name();
        };
    return new ColumnType(kind, stored.array(), stored.array() ? "ARRAY<" + name + ">" : name);
  }
}
