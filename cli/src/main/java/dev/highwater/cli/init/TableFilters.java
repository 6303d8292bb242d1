package dev.highwater.cli.init;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Turns a connector's lists of schemas and tables into patterns that match no other table. */
final class TableFilters {
  private static final String INCLUDE = "\\.(include\\.list|whitelist)";
  private static final String EXCLUDE = "\\.(exclude\\.list|blacklist)";
  private static final String BY_NAME =
      " List the wanted tables by name: `highwater init SOURCE-URL` prints them all.";

  /** The agent never captures these. */
  private static final Set<String> BUILT_IN =
      Set.of("information_schema", "mysql", "performance_schema", "pg_catalog", "sys");

  private final Draft draft;
  private final List<Expression> schemas;
  private final List<Expression> tables;
  private final List<Expression> excludedSchemas;
  private final List<Expression> excludedTables;

  /** Whether Debezium reads only the tables that someone has put into its publication. */
  private final boolean publishedByHand;

  TableFilters(Connector connector, Draft draft) {
    this.draft = draft;
    String schema = draft.source.isMySql() ? "database" : "schema";
    this.schemas = Expression.take(connector, schema + INCLUDE);
    this.tables = Expression.take(connector, "table" + INCLUDE);
    this.excludedSchemas = Expression.take(connector, schema + EXCLUDE);
    this.excludedTables = Expression.take(connector, "table" + EXCLUDE);
    this.publishedByHand =
        connector.find("publication\\.autocreate\\.mode").stream()
            .anyMatch(mode -> mode.value().matches("(?i)disabled|no_tables"));
  }

  void carryOver() {
    if (tables.isEmpty()) {
      inSchemas(TablePattern.ALL.written()).forEach(this::add);
    }
    for (Expression item : tables) {
      List<List<String>> globs = item.globs(2);
      if (globs.isEmpty()) {
        omit(item);
      } else if (item.isLoose()) {
        draft.omissions.add(
            item
                + ": Its plain dot is read as the one after the schema. Debezium lets it match any"
                + " character, so add the tables with a longer name that it captured too.");
      }
      for (List<String> glob : globs) {
        inSchemas(new TableName(schemaOf(item, glob), glob.get(1))).forEach(this::add);
      }
    }
  }

  /** People write shop.* for one schema, though as an expression it matches shop2.orders too. */
  private String schemaOf(Expression item, List<String> glob) {
    String schema = glob.get(0);
    if (!schemas.isEmpty() || !item.pattern().pattern().matches("\\^?[\\w-]+\\.\\*\\$?")) {
      return schema;
    }
    String meant = schema.replace("*", "");
    draft.omissions.add(
        "%s: Read as the tables of %s. If it also matched schemas with a longer name, write %s.*."
            .formatted(item, meant, schema));
    return meant;
  }

  /** Narrows a pattern to the included schemas. */
  private List<TableName> inSchemas(TableName table) {
    if (schemas.isEmpty()) {
      return List.of(table);
    }
    if (!table.schema().contains("*")) {
      return schemas.stream().anyMatch(item -> item.matches(table.schema()))
          ? List.of(table)
          : List.of();
    }
    TablePattern wanted = folded(new TableName(table.schema(), "*"));
    List<TableName> narrowed = new ArrayList<>();
    for (Expression item : schemas) {
      List<List<String>> globs = item.globs(1);
      if (globs.isEmpty()) {
        omit(item);
      }
      for (List<String> glob : globs) {
        // A pattern that matches another's text matches all that the other does.
        TablePattern included = folded(new TableName(glob.get(0), "*"));
        if (wanted.matches(included.written())) {
          narrowed.add(new TableName(glob.get(0), table.name()));
        } else if (included.matches(wanted.written())) {
          narrowed.add(table);
        } else if (glob.get(0).contains("*") && item.mayMatch(table.schema())) {
          omit(item);
        }
      }
    }
    return narrowed;
  }

  private void add(TableName table) {
    TablePattern pattern = new TablePattern(table);
    List<Expression> against = new ArrayList<>();
    for (Expression item : excludedSchemas) {
      if (!table.schema().contains("*") && item.matches(table.schema())) {
        return;
      }
      if (item.mayMatch(table.schema()) && !isBuiltIn(item)) {
        against.add(item);
      }
    }
    excludedTables.stream().filter(item -> item.mayMatch(dotted(table))).forEach(against::add);
    if (publishedByHand && !pattern.isExact()) {
      draft.tables.holdBack(
          pattern,
          "Debezium reads only the tables of its publication. List those by name: pg_publication_tables shows them.");
    } else if (against.isEmpty()) {
      draft.tables.add(pattern);
    } else if (!pattern.isExact()) {
      draft.tables.holdBack(
          pattern, "A pattern cannot make an exception for " + against.get(0) + "." + BY_NAME);
      against.forEach(item -> note(item + ": source.tables has no exceptions." + BY_NAME));
    }
  }

  private boolean isBuiltIn(Expression item) {
    String name = item.pattern().pattern();
    return BUILT_IN.contains(name)
        && (draft.source.isMySql() ? !name.equals("pg_catalog") : name.matches("pg_.*|info.*"));
  }

  private void omit(Expression item) {
    note(
        item + ": Its tables are NOT listed, since no pattern with * matches just them." + BY_NAME);
  }

  private void note(String omission) {
    if (!draft.omissions.contains(omission)) {
      draft.omissions.add(omission);
    }
  }

  /** Returns the name as Debezium matches it. */
  static String dotted(TableName table) {
    return table.schema() + "." + table.name();
  }

  static TablePattern folded(TableName table) {
    return new TablePattern(
        new TableName(
            table.schema().toLowerCase(Locale.ROOT), table.name().toLowerCase(Locale.ROOT)));
  }
}
