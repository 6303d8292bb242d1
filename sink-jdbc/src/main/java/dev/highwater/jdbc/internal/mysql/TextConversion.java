package dev.highwater.jdbc.internal.mysql;

import dev.highwater.TableName;
import dev.highwater.jdbc.internal.NativeType;
import dev.highwater.jdbc.internal.Sql;

/** Tells whether the stored values of a text column would change if it got another type. */
final class TextConversion {
  private TextConversion() {}

  /**
   * Looks for what ALTER TABLE would round. What is too long or malformed, it refuses by itself.
   */
  static boolean isExact(Sql sql, TableName target, String column, String type) {
    NativeType parsed = NativeType.parse(type);
    if (MySqlTypes.isString(parsed) || MySqlTypes.isGeometry(parsed) || parsed.is("json")) {
      return !parsed.is("binary")
          || isEmpty(sql, target, "length(" + Server.quote(column) + ") <> " + parsed.size());
    }
    String day = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
    String whole = "-?(0|[1-9][0-9]*)";
    String time = "[0-9]{2,3}:[0-9]{2}:[0-9]{2}" + fraction(parsed.sizeOr(0));
    String form =
        switch (parsed.word()) {
          case "decimal" -> whole + fraction(parsed.scale());
          case "float", "double" -> whole + "([.][0-9]+)?([eE][-+]?[0-9]+)?";
          case "date" -> day;
          case "datetime", "timestamp" -> day + " " + time;
          case "time" -> "-?" + time;
          // ALTER TABLE would read binary digits as the bytes of their text.
          case "bit" -> "never";
          default -> whole;
        };
    return isEmpty(
        sql,
        target,
        "coalesce(convert("
            + Server.quote(column)
            + " using utf8mb4), if("
            + Server.quote(column)
            + " is null, null, '')) not regexp '^("
            + form
            + ")$'");
  }

  private static String fraction(int digits) {
    return "([.]" + (digits == 0 ? "" : "[0-9]{0," + digits + "}") + "0*)?";
  }

  private static boolean isEmpty(Sql sql, TableName table, String condition) {
    return sql.first(
            "select 1 from " + Server.quote(table) + " where " + condition + " limit 1",
            row -> true)
        .isEmpty();
  }
}
