package dev.highwater.jdbc.internal;

import dev.highwater.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The columns that Highwater adds to a target table. */
public final class OwnColumns {
  public static final String VERSION = "_hw_version";
  public static final String DELETED = "_hw_deleted";

  private OwnColumns() {}

  public static boolean has(String column) {
    return column.equals(VERSION) || column.equals(DELETED);
  }

  /** Returns the definitions of those that are {@code missing}. */
  static List<String> definitions(Ddl ddl, boolean softDeletes, Predicate<String> missing) {
    List<String> columns = new ArrayList<>();
    if (missing.test(VERSION)) {
      columns.add(VERSION + " " + ddl.versionType());
    }
    if (softDeletes && missing.test(DELETED)) {
      columns.add(DELETED + " boolean NOT NULL DEFAULT false");
    }
    return columns;
  }

  /** A source that is itself a mirror has these columns, whose values mean nothing here. */
  static List<TableSchema.Field> others(TableSchema schema) {
    return schema.fields().stream().filter(field -> !has(field.name())).toList();
  }
}
