package dev.highwater.jdbc.internal.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.jdbc.internal.Rounding;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A document for MySQL's JSON type, as an expression that keeps its numbers. The server reads a
 * document's numbers as doubles, and misses one in ten of 17 digits, but reads those of SQL
 * exactly. The expression holds nothing of the text but digits, signs and hexadecimal literals.
 */
record ExactJson(String text, String expression) {
  private static final Pattern LONG_NUMBER = Pattern.compile("[\\d.]{16}|\\d[eE]");
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\G[ \\t\\n\\r]*+(\"(?:[^\"\\\\]++|\\\\.)*+\"|(-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][-+]?\\d++)?)|true|false|null|[]\\[{}:,]|\\z)");
  private static final int DEEPEST = 100;

  /**
   * Returns what to bind: the text itself if the server reads that exactly or refuses it, and null
   * if no type of MySQL's holds one of its numbers.
   *
   * @param printedByMySql whether each number with an exponent is known to be a double
   */
  static @Nullable Object of(String text, boolean printedByMySql) {
    if (!LONG_NUMBER.matcher(text).find()) {
      return text;
    }
    Translation translation = new Translation(text, printedByMySql);
    try {
      Piece document = translation.document();
      return translation.unfit
          ? null
          : document.exact() == null
              ? text
              : new ExactJson(text, "cast(" + document.exact() + " as json)");
    } catch (IllegalArgumentException notJson) {
      return text;
    }
  }

  @Override
  public String toString() {
    return text;
  }

  /** A value's place in the text, and its expression if it needs one. */
  private record Piece(int start, int end, @Nullable String exact) {}

  private static final class Translation {
    private final String text;
    private final boolean printedByMySql;
    private final Matcher token;
    private boolean unfit;

    Translation(String text, boolean printedByMySql) {
      this.text = text;
      this.printedByMySql = printedByMySql;
      this.token = TOKEN.matcher(text);
    }

    Piece document() {
      Piece root = value(next(), 0);
      require(next().isEmpty());
      return root;
    }

    private Piece value(String first, int depth) {
      if (first.equals("{") || first.equals("[")) {
        require(depth < DEEPEST);
        return container(first.equals("{"), depth);
      }
      require(!"]}:,".contains(first));
      return new Piece(token.start(1), token.end(), token.group(2) == null ? null : number(first));
    }

    private Piece container(boolean object, int depth) {
      int start = token.start(1);
      List<Piece> pieces = new ArrayList<>();
      for (String word = next(); !word.equals(object ? "}" : "]"); word = next()) {
        if (!pieces.isEmpty()) {
          require(word.equals(","));
          word = next();
        }
        if (object) {
          require(word.startsWith("\""));
          pieces.add(value(word, depth));
          require(next().equals(":"));
          word = next();
        }
        pieces.add(value(word, depth + 1));
      }
      boolean plain = pieces.stream().allMatch(piece -> piece.exact() == null);
      return new Piece(start, token.end(), plain ? null : constructor(object, pieces));
    }

    private String constructor(boolean object, List<Piece> pieces) {
      List<String> arguments = new ArrayList<>();
      for (Piece piece : pieces) {
        String argument = piece.exact() == null ? parsed(piece) : piece.exact();
        boolean isName = object && arguments.size() % 2 == 0;
        arguments.add(isName ? "json_unquote(" + argument + ")" : argument);
      }
      return (object ? "json_object(" : "json_array(") + String.join(",", arguments) + ")";
    }

    private String parsed(Piece piece) {
      byte[] bytes = text.substring(piece.start(), piece.end()).getBytes(UTF_8);
      return "cast(_utf8mb4 x'" + HexFormat.of().formatHex(bytes) + "' as json)";
    }

    /** Returns null for a number that the server reads exactly in a document too. */
    private @Nullable String number(String digits) {
      BigDecimal number = digits.length() > 400 ? null : Rounding.number(digits).orElse(null);
      if (number == null) {
        unfit = true;
        return null;
      }
      if (number.precision() <= 15 && Math.abs(number.scale()) <= 22) {
        return null;
      }
      boolean hasExponent = digits.contains("e") || digits.contains("E");
      if (hasExponent && printedByMySql) {
        return digits;
      }
      if (number.scale() <= 30 && number.precision() - Math.min(0, number.scale()) <= 65) {
        return number.toPlainString();
      }
      unfit |= Rounding.alters(number, number.doubleValue());
      return hasExponent ? digits : digits + "e0";
    }

    private String next() {
      require(token.find());
      return token.group(1);
    }

    private static void require(boolean wellFormed) {
      if (!wellFormed) {
        throw new IllegalArgumentException("not JSON");
      }
    }
  }
}
