package dev.highwater.jdbc.internal.mysql;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.Sql;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What SHOW GRANTS says, which unlike {@code information_schema} includes the active roles. In
 * doubt, as with a grant on some columns, a privilege counts as held.
 */
record Grants(List<Grant> all) {
  private static final String NAME = "(\\*|`(?:[^`]|``)++`|[^\\s.`]++)";
  private static final Pattern LINE =
      Pattern.compile("(GRANT|REVOKE) (.+?) ON " + NAME + "\\." + NAME + " (?:TO|FROM) ");
  private static final Pattern PATTERN_PART = Pattern.compile("\\\\.|.", Pattern.DOTALL);

  /** One line. Its names are as the server printed them. */
  record Grant(boolean revokes, List<String> privileges, String database, String table) {
    boolean names(String privilege) {
      return privileges.contains(privilege) || privileges.contains("ALL PRIVILEGES");
    }

    boolean isGlobal() {
      return database.equals("*");
    }

    boolean covers(TableName wanted) {
      if (isGlobal()) {
        return true;
      }
      return table.equals("*")
          ? like(bare(database)).matcher(wanted.schema()).matches()
          : bare(database).equals(wanted.schema()) && bare(table).equals(wanted.name());
    }
  }

  static Grants of(Sql sql) {
    return new Grants(
        sql.query("show grants", row -> row.getString(1)).stream()
            .map(LINE::matcher)
            .filter(Matcher::lookingAt)
            .map(
                line ->
                    new Grant(
                        line.group(1).equals("REVOKE"),
                        Stream.of(line.group(2).replaceAll(" \\(.*?\\)", "").split(", ")).toList(),
                        line.group(3),
                        line.group(4)))
            .toList());
  }

  boolean hasGlobally(String privilege) {
    return all.stream().anyMatch(grant -> grant.isGlobal() && grant.names(privilege));
  }

  /** A revocation takes one database out of a global grant. */
  boolean allows(String privilege, TableName table) {
    List<Grant> relevant =
        all.stream().filter(grant -> grant.names(privilege) && grant.covers(table)).toList();
    boolean revoked = relevant.stream().anyMatch(Grant::revokes);
    return relevant.stream().anyMatch(grant -> !grant.revokes() && !(revoked && grant.isGlobal()));
  }

  private static String bare(String name) {
    return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
  }

  /** In a grant on a database, its name is a pattern as for LIKE. */
  private static Pattern like(String pattern) {
    return Pattern.compile(
        PATTERN_PART
            .matcher(pattern)
            .replaceAll(
                part ->
                    switch (part.group()) {
                      case "%" -> ".*";
                      case "_" -> ".";
                      default ->
                          Matcher.quoteReplacement(
                              Pattern.quote(part.group().replaceFirst("^\\\\(?=.)", "")));
                    }));
  }
}
