package dev.highwater.formats.peer;

import dev.highwater.ColumnType.Kind;
import dev.highwater.formats.peer.JsonTree.Digits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A key as Connect's {@code StringConverter} prints it: {@code Struct{id=7,region=eu}}. */
record StructText(String text) {
  static final String START = "Struct{";

  /** A value whose type the text does not show. */
  record Printed(String text) {
    /** Returns the JSON value that a converter would have written. */
    Object as(Kind kind) {
      if (kind == Kind.BYTES
          || text.startsWith(START)
          || (kind == Kind.OTHER && text.startsWith("[B@"))) {
        throw new Refusal(
            "the text of its key does not hold its value.\nSet the producer's key.converter to its JsonConverter.");
      }
      return kind != Kind.TEXT && Decimals.isNumber(text) ? new Digits(text) : text;
    }
  }

  /**
   * Takes the text apart. Nothing is escaped in it, so a comma ends a value only before the name of
   * another column, and not within the row's own value, if there is a row.
   */
  Map<String, @Nullable Object> cells(
      Predicate<String> isColumn, Map<String, @Nullable Object> row) {
    String members = text.substring(START.length(), text.length() - 1);
    Map<String, @Nullable Object> cells = new LinkedHashMap<>();
    for (int at = 0, equals; at < members.length() && (equals = members.indexOf('=', at)) > 0; ) {
      String name = members.substring(at, equals);
      int end = equals + 1;
      if (row.get(name) instanceof String value && members.startsWith(value, end)) {
        end += value.length();
      }
      while (end < members.length() && !startsMember(members, end, isColumn)) {
        end++;
      }
      if (cells.put(name, new Printed(members.substring(equals + 1, end))) != null) {
        throw new Refusal(
            "the text of its key can be read in two ways.\nSet the producer's key.converter to its JsonConverter.");
      }
      at = end + 1;
    }
    return cells;
  }

  private static boolean startsMember(String members, int at, Predicate<String> isColumn) {
    if (members.charAt(at) != ',') {
      return false;
    }
    String rest =
        members.substring(at + 1, Math.min(members.length(), at + 2 + JsonTree.LONGEST_NAME));
    int equals = rest.indexOf('=');
    return equals > 0 && isColumn.test(rest.substring(0, equals));
  }
}
