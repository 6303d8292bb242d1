package dev.highwater.jdbc.internal.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.jdbc.internal.Rounding;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A document for MySQL's JSON type, whose long numbers are put in once more as literals. The server
 * reads a document's numbers as doubles, and misses one in ten of 17 digits, but reads those of SQL
 * exactly. It is also the server that refuses a malformed document.
 *
 * @param expression has one parameter, for the text
 */
record ExactJson(String text, String expression) {
  private static final Pattern LONG_NUMBER = Pattern.compile("[\\d.]{16}|\\d[eE]");
  private static final Pattern TOKEN =
      Pattern.compile(
          "\"(?:[^\"\\\\]++|\\\\.)*+\"?|(-?\\d++(?:\\.\\d++)?(?:[eE][-+]?\\d++)?)|[]\\[{},]");
  private static final Pattern PLAIN_PATH = Pattern.compile("[\\w$.\"\\[\\]]++");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|[bfnrt\"/\\\\])");
  private static final int DEEPEST = 100;
  private static final int LONGEST_NUMBER = 400;

  /** An open array or object, and the step to its current value. */
  private static final class Level {
    final @Nullable Set<String> names;
    int index;
    String name = "";

    Level(boolean object) {
      names = object ? new HashSet<>() : null;
    }

    String step() {
      return names == null ? "[" + index + "]" : "." + name;
    }
  }

  /**
   * Returns what to bind: the text itself if the server reads that exactly, and null if its numbers
   * cannot be kept.
   *
   * @param printedByMySql whether each number with an exponent is known to be a double
   */
  static @Nullable Object of(String text, boolean printedByMySql) {
    if (!LONG_NUMBER.matcher(text).find()) {
      return text;
    }
    // Each number repeats the names above it.
    long longest = (1 << 20) + 8L * text.length();
    StringBuilder replacements = new StringBuilder();
    Deque<Level> levels = new ArrayDeque<>();
    boolean ambiguous = false;
    for (Matcher token = TOKEN.matcher(text); token.find() && levels.size() <= DEEPEST; ) {
      if (token.group(1) == null) {
        ambiguous |= !follow(levels, token.group());
        continue;
      }
      String digits = token.group();
      BigDecimal number =
          digits.length() > LONGEST_NUMBER ? null : Rounding.number(digits).orElse(null);
      if (number == null) {
        return null;
      }
      if (!isReadExactly(digits, number)) {
        String literal = literal(digits, number, printedByMySql);
        if (literal == null || replacements.length() > longest) {
          return null;
        }
        replacements.append(',').append(path(levels)).append(',').append(literal);
      }
    }
    if (replacements.isEmpty()) {
      return text;
    }
    return ambiguous ? null : new ExactJson(text, "json_replace(?" + replacements + ")");
  }

  /** Takes a string or a mark. Returns false for a name that its object has had before. */
  private static boolean follow(Deque<Level> levels, String token) {
    Level level = levels.peekLast();
    if (token.equals("{") || token.equals("[")) {
      levels.addLast(new Level(token.equals("{")));
    } else if (token.equals("}") || token.equals("]")) {
      levels.pollLast();
    } else if (level != null && token.equals(",")) {
      level.index++;
      level.name = "";
    } else if (level != null && level.names != null && level.name.isEmpty()) {
      level.name = token;
      return level.names.add(unescaped(token));
    }
    return true;
  }

  private static String unescaped(String name) {
    return ESCAPE
        .matcher(name)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) != null
                        ? Character.toString(Integer.parseInt(escape.group(1), 16))
                        : escape.group().equals("\\/") ? "/" : escape.group().translateEscapes()));
  }

  private static String path(Deque<Level> levels) {
    StringBuilder path = new StringBuilder("$");
    levels.forEach(level -> path.append(level.step()));
    return PLAIN_PATH.matcher(path).matches()
        ? "'" + path + "'"
        : "_utf8mb4 x'" + HexFormat.of().formatHex(path.toString().getBytes(UTF_8)) + "'";
  }

  private static boolean isReadExactly(String digits, BigDecimal number) {
    return (number.scale() == 0 && !hasExponent(digits))
        ? number.precision() <= 18
        : number.precision() <= 15 && Math.abs(number.scale()) <= 22;
  }

  /** Returns a DECIMAL's or a DOUBLE's, or null if neither holds the number. */
  private static @Nullable String literal(
      String digits, BigDecimal number, boolean printedByMySql) {
    if (hasExponent(digits) && printedByMySql) {
      return digits;
    }
    if (number.scale() <= 30 && number.precision() - Math.min(0, number.scale()) <= 65) {
      return number.toPlainString();
    }
    return Rounding.alters(number, number.doubleValue())
        ? null
        : hasExponent(digits) ? digits : digits + "e0";
  }

  private static boolean hasExponent(String digits) {
    return digits.contains("e") || digits.contains("E");
  }

  @Override
  public String toString() {
    return text;
  }
}
