package dev.highwater.jdbc.internal;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Works out the DDL that makes a missing table for one shape of source row. It runs none. */
final class Creation {
  private Creation() {}

  /** Takes the target's type for each source column. */
  static List<String> statements(
      Sql sql,
      Ddl ddl,
      TableSchema schema,
      TableName target,
      Map<String, String> types,
      boolean softDeletes) {
    List<String> columns = new ArrayList<>();
    types.forEach((name, type) -> columns.add(ddl.column(name, type, schema.key().contains(name))));
    columns.addAll(OwnColumns.definitions(ddl, softDeletes, name -> true));
    List<String> statements = new ArrayList<>(ddl.createSchema(sql, target));
    statements.add(ddl.createTable(target, columns, schema.key()));
    return statements;
  }
}
