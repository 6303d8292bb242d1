package dev.highwater.capture.mysql;

import dev.highwater.TableName;
import dev.highwater.capture.TableRules;
import dev.highwater.capture.mysql.Catalog.Described;
import dev.highwater.capture.spi.Projection;
import dev.highwater.spi.Check.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what in a table's definition stands in the way of capturing it. */
record TableCheck(TableName table, TableRules rules, String ddl) {
  // information_schema hides constraints from a user who only has SELECT. This text does not.
  private static final Pattern CASCADE =
      Pattern.compile(
          "^  CONSTRAINT (`.*?`) FOREIGN KEY .*\\).*? (ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL))",
          Pattern.MULTILINE);
  private static final Pattern ENGINE =
      Pattern.compile("^\\) .*?ENGINE=(\\w+).*", Pattern.MULTILINE);

  /** Takes the key that rows would be matched by, and whether any unique key is USING HASH. */
  List<Finding> faults(List<Described> columns, List<String> key, boolean hashed) {
    List<Finding> faults = new ArrayList<>();
    storageObstacle(hashed).ifPresent(faults::add);
    cascade().filter(found -> !rules.acceptsCascades()).ifPresent(faults::add);
    List<String> names = columns.stream().map(each -> each.column().name()).toList();
    faults.addAll(Projection.misfits(table, names, key, rules));
    if (key.isEmpty() && !rules.appendOnly()) {
      faults.add(
          new Finding(
              table + " has no primary key, so its rows cannot be matched.",
              "Add one, or if rows are only ever inserted, set " + setting("append-only")));
    }
    if (columns.stream().anyMatch(each -> each.nullable() && key.contains(each.column().name()))) {
      faults.add(
          new Finding(
              "The key " + key + " of " + table + " may hold NULL, which matches no row.",
              "Make its columns NOT NULL, or correct " + setting("key")));
    }
    columns.stream()
        .filter(each -> !rules.excluded().contains(each.column().name()))
        .forEach(each -> columnObstacle(each).ifPresent(faults::add));
    return faults;
  }

  private Optional<Finding> storageObstacle(boolean hashed) {
    Matcher options = ENGINE.matcher(ddl);
    String engine = options.find() ? options.group(1) : "an unknown engine";
    if (!engine.equalsIgnoreCase("InnoDB")) {
      return Optional.of(
          new Finding(
              table + " is stored by " + engine + ", whose rows need not agree with the binlog.",
              "Run: ALTER TABLE " + Sql.identifier(table) + " ENGINE=InnoDB;"));
    }
    if (options.group().contains(" WITH SYSTEM VERSIONING") || hashed) {
      return Optional.of(
          new Finding(
              table
                  + " has system versioning or a unique key USING HASH, so its logged rows hold hidden columns.",
              "Drop the versioning or that key, or take the table off the list."));
    }
    return Optional.empty();
  }

  private Optional<Finding> cascade() {
    return CASCADE
        .matcher(ddl)
        .results()
        .findFirst()
        .map(
            key ->
                new Finding(
                    "The foreign key %s of %s has %s, and InnoDB does not log the rows that this changes."
                        .formatted(key.group(1), table, key.group(2)),
                    "Make the key RESTRICT and change these rows by statements. Or, to accept that copies drift until the next backfill, set "
                        + setting("accept-cascades")));
  }

  private Optional<Finding> columnObstacle(Described described) {
    DataType type = described.column().type();
    String column = "The column " + described.column().name() + " of " + table;
    String fix = "Change its type, or list it in " + setting("exclude");
    if (!type.isReadable()) {
      String spelled = (type + " " + type.charset()).strip();
      return Optional.of(
          new Finding(column + " is " + spelled + ", which cannot be read from the binlog.", fix));
    }
    // The catalog prints a character of four bytes as ?, and the binlog holds only the index.
    if (described.charset().matches("utf8mb4|utf16.*|utf32|gb18030")
        && type.labels().stream().anyMatch(label -> label.contains("?"))) {
      return Optional.of(
          new Finding(
              column + " has a label with a ?, which may stand for a character such as an emoji.",
              "If it is a question mark, give the column CHARACTER SET utf8mb3. " + fix));
    }
    return Optional.empty();
  }

  private String setting(String name) {
    return "tables.\"" + table + "\"." + name + ".";
  }
}
