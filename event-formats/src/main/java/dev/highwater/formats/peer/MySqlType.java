package dev.highwater.formats.peer;

import static java.util.Objects.requireNonNullElse;

import dev.highwater.ColumnType;
import dev.highwater.spi.NativeKinds;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of MySQL's types, however its DDL spelled it.
 *
 * @param size the first number in brackets, or -1
 * @param scale the second, or -1
 * @param labels the text in the brackets of an ENUM or a SET
 */
record MySqlType(String base, int size, int scale, boolean unsigned, String labels) {
  private static final Pattern SIZE = Pattern.compile(" *(\\d{1,9}) *(?:, *(\\d{1,4}) *)?");
  private static final Pattern LABEL =
      Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'", Pattern.DOTALL);
  private static final Pattern ESCAPE = Pattern.compile("''|\\\\(.)", Pattern.DOTALL);
  private static final Pattern WORD =
      Pattern.compile("(?:national )?(long \\w++|character varying|char varying|\\w++)");

  static MySqlType parse(String written) {
    int open = written.indexOf('(');
    int close = written.lastIndexOf(')');
    boolean bracketed = open >= 0 && close > open;
    String inside = bracketed ? written.substring(open + 1, close) : "";
    String words =
        (bracketed ? written.substring(0, open) + " " + written.substring(close + 1) : written)
            .strip()
            .toLowerCase(Locale.ROOT);
    Matcher first = WORD.matcher(words);
    String word = first.lookingAt() ? first.group(1) : "";
    boolean unsigned =
        words.contains(" unsigned") || words.contains(" zerofill") || word.equals("serial");
    MySqlType type =
        new MySqlType(canonical(word), word.startsWith("bool") ? 1 : -1, -1, unsigned, inside);
    Matcher numbers = SIZE.matcher(inside);
    return numbers.matches()
        ? type.sized(
            Integer.parseInt(numbers.group(1)),
            numbers.group(2) == null ? -1 : Integer.parseInt(numbers.group(2)))
        : type;
  }

  private static String canonical(String word) {
    return switch (word) {
      case "bool", "boolean", "int1" -> "tinyint";
      case "int2" -> "smallint";
      case "int3", "middleint" -> "mediumint";
      case "integer", "int4" -> "int";
      case "serial", "int8" -> "bigint";
      case "numeric", "fixed", "dec" -> "decimal";
      case "float4" -> "float";
      case "real", "float8" -> "double";
      case "character", "nchar" -> "char";
      case "nvarchar", "character varying", "char varying" -> "varchar";
      case "long", "long varchar" -> "mediumtext";
      case "long varbinary" -> "mediumblob";
      case "geomcollection" -> "geometrycollection";
      default -> word;
    };
  }

  /** FLOAT's one number counts bits, and above 24 makes a DOUBLE. */
  MySqlType sized(int newSize, int newScale) {
    boolean wide = base.equals("float") && newSize > 24 && newScale < 0;
    return newSize < 0
        ? this
        : new MySqlType(wide ? "double" : base, newSize, newScale, unsigned, labels);
  }

  boolean isLabelled() {
    return base.equals("enum") || base.equals("set");
  }

  List<String> members() {
    return LABEL
        .matcher(labels)
        .results()
        .map(label -> ESCAPE.matcher(label.group(1)).replaceAll(MySqlType::unescaped))
        .map(label -> label.replaceFirst("(?<! ) ++\\z", ""))
        .toList();
  }

  private static String unescaped(MatchResult escape) {
    String letter = requireNonNullElse(escape.group(1), "'");
    int index = "0nrtbZ".indexOf(letter);
    return Matcher.quoteReplacement(
        index < 0 ? letter : "\0\n\r\t\b\032".substring(index, index + 1));
  }

  /** Returns the type under the name that the agent gives it. */
  ColumnType published() {
    String brackets =
        switch (base) {
          case "tinyint" -> size == 1 && !unsigned ? "1" : "";
          case "decimal" -> size > 0 ? size + "," + Math.max(0, scale) : "";
          case "char", "varchar", "binary", "varbinary", "bit", "datetime", "timestamp", "time" ->
              size > 0 ? Integer.toString(size) : "";
          case "enum", "set" -> labels.replace("\0", "\\0");
          default -> "";
        };
    return ColumnType.of(
        NativeKinds.ofMySql(base, unsigned),
        base + (brackets.isEmpty() ? "" : "(" + brackets + ")") + (unsigned ? " unsigned" : ""));
  }
}
