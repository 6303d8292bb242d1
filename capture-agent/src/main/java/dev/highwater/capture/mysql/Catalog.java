package dev.highwater.capture.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.TableName;
import dev.highwater.capture.TableRules;
import dev.highwater.spi.Check.Finding;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the definitions of tables. */
final class Catalog {
  private static final String TABLES =
      """
      SELECT table_schema, table_name FROM information_schema.tables
      WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
      """;
  private static final String COLUMNS =
      """
      SELECT column_name, column_type, character_set_name, is_nullable = 'YES',
        LOCATE('select', privileges) > 0
      FROM information_schema.columns WHERE table_schema = ? AND table_name = ?
        AND CAST(table_name AS BINARY) = CAST(? AS BINARY)
      ORDER BY ordinal_position
      """;

  /** A column, with what only the catalog says of it. */
  record Described(Column column, String charset, boolean nullable, boolean readable) {}

  private record IndexPart(String index, String column, boolean hashed) {}

  private final Sql sql;
  private final Selection selection;
  private final Map<TableName, Definition> known = new HashMap<>();

  Catalog(Sql sql, Selection selection) {
    this.sql = sql;
    this.selection = selection;
  }

  /** Returns every table that the user can see. */
  List<TableName> tables() {
    List<TableName> tables =
        sql.list(TABLES, row -> new TableName(row.getString(1), row.getString(2)));
    known.keySet().retainAll(new HashSet<>(tables));
    return tables;
  }

  /**
   * Returns the same object for as long as the table stays the same, and nothing once it is gone.
   */
  Optional<Definition> read(TableName table) {
    try {
      String ddl =
          sql.one("SHOW CREATE TABLE " + Sql.identifier(table), row -> row.getString(2))
              .replaceFirst("(\n\\) .*?) AUTO_INCREMENT=\\d+", "$1");
      Definition before = known.get(table);
      if (before == null || before.isHeld() || !before.ddl().equals(ddl)) {
        known.put(table, describe(table, ddl));
      }
      return Optional.ofNullable(known.get(table));
    } catch (SqlFailure failure) {
      if (failure.isDenied()) {
        return Optional.of(Definition.held(table, selection.rulesOf(table), mayNotRead(table)));
      }
      if (failure.isOutdatedStatement()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private Definition describe(TableName table, String ddl) {
    List<Described> described =
        sql.list(COLUMNS, Catalog::described, table.schema(), table.name(), table.name());
    List<Column> columns = described.stream().map(Described::column).toList();
    List<String> nullable =
        described.stream().filter(Described::nullable).map(each -> each.column().name()).toList();
    List<IndexPart> unique =
        sql.list(
            "SHOW INDEX FROM " + Sql.identifier(table) + " WHERE Non_unique = 0",
            row ->
                new IndexPart(
                    row.getString("Key_name"),
                    requireNonNullElse(row.getString("Column_name"), ""),
                    "HASH".equals(row.getString("Index_type"))));
    TableRules rules = selection.rulesOf(table);
    List<String> ownKey = ownKey(unique, nullable);
    List<String> key =
        rules.appendOnly() ? List.of() : rules.key().isEmpty() ? ownKey : rules.key();

    List<Finding> obstacles =
        new TableCheck(table, rules, ddl)
            .faults(described, key, unique.stream().anyMatch(IndexPart::hashed));
    if (!described.stream().allMatch(Described::readable)) {
      obstacles.add(mayNotRead(table));
    }
    return new Definition(table, rules, ddl, columns, ownKey, obstacles);
  }

  private static Described described(ResultSet row) throws SQLException {
    String charset = requireNonNullElse(row.getString(3), "");
    return new Described(
        new Column(row.getString(1), DataType.parse(row.getString(2), charset)),
        charset,
        row.getBoolean(4),
        row.getBoolean(5));
  }

  /** The server lists the primary key first. An expression in a key has no column's name. */
  private static List<String> ownKey(List<IndexPart> unique, List<String> nullable) {
    Map<String, List<String>> keys = new LinkedHashMap<>();
    unique.forEach(
        part -> keys.computeIfAbsent(part.index(), name -> new ArrayList<>()).add(part.column()));
    return keys.values().stream()
        .filter(key -> !key.contains("") && Collections.disjoint(key, nullable))
        .findFirst()
        .orElse(List.of());
  }

  private Finding mayNotRead(TableName table) {
    String account = ServerCheck.account(sql);
    return new Finding(
        "The user " + account + " may not read " + table + ".",
        "Run: GRANT SELECT ON " + Sql.identifier(table) + " TO " + account + ";");
  }
}
