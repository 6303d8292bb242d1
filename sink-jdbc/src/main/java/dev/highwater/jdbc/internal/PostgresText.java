package dev.highwater.jdbc.internal;

import dev.highwater.ColumnType;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/**
 * Values as PostgreSQL itself prints them, so that they read back exactly and also suit a text
 * column.
 */
public final class PostgresText {
  private PostgresText() {}

  public static String of(ColumnType.Kind kind, Object value) {
    if (value instanceof List<?> elements) {
      StringBuilder literal = new StringBuilder();
      appendArray(literal, kind, elements);
      return literal.toString();
    }
    String text = (String) value;
    return switch (kind) {
      case BYTES ->
          isLiteral(text)
              ? text
              : "\\x" + HexFormat.of().formatHex(Base64.getDecoder().decode(text));
      case DATE, TIMESTAMP, TIMESTAMP_TZ -> isLiteral(text) ? text : dateTime(text);
      default -> text;
    };
  }

  /** An array with bounds of its own, or one read back, is in PostgreSQL's form already. */
  private static boolean isLiteral(String text) {
    return text.startsWith("[") || text.startsWith("{");
  }

  private static String dateTime(String iso) {
    int yearEnd = iso.indexOf('-', 1);
    if (yearEnd < 0) {
      return iso;
    }
    int year = Integer.parseInt(iso, 0, yearEnd, 10);
    if (yearEnd == 4 && year >= 1000) {
      String spaced = iso.replace('T', ' ');
      return spaced.endsWith("Z") ? spaced.substring(0, spaced.length() - 1) + "+00" : spaced;
    }
    String digits = Integer.toString(year > 0 ? year : 1 - year);
    String rest = iso.substring(yearEnd).replace('T', ' ').replace("Z", "+00");
    return "0".repeat(Math.max(0, 4 - digits.length())) + digits + rest + (year > 0 ? "" : " BC");
  }

  private static void appendArray(StringBuilder literal, ColumnType.Kind kind, List<?> elements) {
    literal.append('{');
    for (int i = 0; i < elements.size(); i++) {
      Object element = elements.get(i);
      literal.append(i == 0 ? "" : ",");
      if (element == null) {
        literal.append("NULL");
      } else if (element instanceof List<?> inner) {
        appendArray(literal, kind, inner);
      } else if (kind == ColumnType.Kind.BOOLEAN
          && (element.equals("true") || element.equals("false"))) {
        literal.append(element.toString().charAt(0));
      } else {
        appendElement(literal, of(kind, element));
      }
    }
    literal.append('}');
  }

  private static void appendElement(StringBuilder literal, String text) {
    boolean bare =
        !text.isEmpty()
            && !text.equalsIgnoreCase("NULL")
            && text.chars().noneMatch(c -> "{},\"\\ \t\n\r\u000b\f".indexOf(c) >= 0);
    if (bare) {
      literal.append(text);
    } else {
      literal.append('"').append(text.replace("\\", "\\\\").replace("\"", "\\\"")).append('"');
    }
  }
}
