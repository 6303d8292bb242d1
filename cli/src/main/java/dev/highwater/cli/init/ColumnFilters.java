package dev.highwater.cli.init;

import static dev.highwater.cli.init.TableFilters.dotted;
import static dev.highwater.cli.init.TableFilters.folded;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import java.util.List;
import java.util.stream.Stream;

/**
 * Carries over what a connector says of columns. One that it hides is excluded, or if the file does
 * not tell which it is, every table that may have it is held back.
 */
record ColumnFilters(Connector connector, Draft draft) {
  private static final String FIX = " Name the columns to hide in tables.<table>.exclude.";

  /** The transforms that are known to hide columns or rows. */
  private static final String HIDING = ".*(Mask|ReplaceField|Filter|Encrypt|Cipher|Redact).*";

  void carryOver() {
    connector.take("message.key.columns").ifPresent(this::keys);
    Expression.take(connector, "column\\.(exclude\\.list|blacklist)").forEach(this::exclude);
    for (Expression item : Expression.take(connector, "(?s)column\\.(mask|truncate)\\..*")) {
      draft.omissions.add(item + ": The agent alters no value, so it does not publish the column.");
      exclude(item);
    }
    for (Connector.Entry list : connector.takeAll("column\\.(include\\.list|whitelist)")) {
      holdBackAll(list.name() + ": The agent publishes every column that is not excluded." + FIX);
    }
    for (Connector.Entry type : connector.find("(kafka\\.)?transforms\\..*\\.type")) {
      if (type.value().substring(type.value().lastIndexOf('.') + 1).matches(HIDING)) {
        holdBackAll(
            type.name() + ": The agent would publish the columns or rows that this hides." + FIX);
      }
    }
  }

  private void keys(Connector.Entry entry) {
    for (String part : entry.value().split(";", -1)) {
      if (part.isBlank()) {
        continue;
      }
      int colon = part.lastIndexOf(':');
      if (colon < 0) {
        throw connector.refusal(entry.name() + " is not of the form TABLE:COLUMN,COLUMN;TABLE:...");
      }
      List<Expression> columns = Expression.split(connector, entry, part.substring(colon + 1));
      for (Expression tables : Expression.split(connector, entry, part.substring(0, colon))) {
        key(tables, columns);
      }
    }
  }

  private void key(Expression tables, List<Expression> columns) {
    boolean named = !columns.isEmpty() && columns.stream().noneMatch(c -> c.names(1).isEmpty());
    List<TableName> found = named ? listed(tables) : List.of();
    for (TableName table : found) {
      columns.forEach(column -> column.names(1).forEach(draft.tables.rulesOf(table).key::addAll));
    }
    boolean whole =
        !tables.names(2).isEmpty() || draft.tables.all().stream().allMatch(TablePattern::isExact);
    if (found.isEmpty() || !whole) {
      draft.omissions.add(
          tables
              + ": A key is set only where both a listed table and its columns are given by name."
              + " Set tables.<table>.key for any other.");
    }
  }

  /** Returns the listed tables that the expression is known to match. */
  List<TableName> listed(Expression tables) {
    List<TableName> named =
        tables.names(2).stream().map(name -> new TableName(name.get(0), name.get(1))).toList();
    return draft.tables.all().stream()
        .flatMap(
            pattern ->
                pattern.isExact()
                    ? Stream.of(pattern.written()).filter(table -> tables.matches(dotted(table)))
                    : named.stream().filter(pattern::matches))
        .distinct()
        .toList();
  }

  private void exclude(Expression columns) {
    List<List<String>> names = columns.names(3);
    if (names.isEmpty()) {
      String why = columns + ": It does not give tables and columns by name." + FIX;
      draft.omissions.add(why);
      draft.tables.all().stream()
          .filter(pattern -> columns.mayMatch(dotted(pattern.written()) + ".*"))
          .forEach(pattern -> draft.tables.holdBack(pattern, why));
    }
    for (List<String> name : names) {
      TableName table = new TableName(name.get(0), name.get(1));
      for (TablePattern pattern : draft.tables.all()) {
        if (!folded(pattern.written()).matches(folded(table).written())) {
          continue;
        }
        if (pattern.isExact() || pattern.matches(table)) {
          exclude(pattern, pattern.isExact() ? pattern.written() : table, name.get(2));
        } else {
          draft.tables.holdBack(
              pattern, columns + ": Its letter case is not this pattern's." + FIX);
        }
      }
    }
  }

  private void exclude(TablePattern pattern, TableName table, String column) {
    TableList.Rules rules = draft.tables.rulesOf(table);
    rules.excluded.add(column);
    if (rules.key.stream().anyMatch(column::equalsIgnoreCase)) {
      draft.tables.holdBack(
          pattern,
          "The connector hides %s of %s, which is part of its key. Choose another key."
              .formatted(column, table));
    }
  }

  private void holdBackAll(String why) {
    draft.omissions.add(why);
    draft.tables.all().forEach(pattern -> draft.tables.holdBack(pattern, why));
  }
}
