package dev.highwater.capture.mysql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A character set that is not Unicode, as the server converts it. Java's tables of the same names
 * give other characters for some codes, and none for others.
 */
final class CodePage {
  private static final Set<String> ONE_BYTE =
      Set.of(
          ("armscii8 ascii cp850 cp852 cp866 cp1250 cp1251 cp1256 cp1257 dec8 geostd8 greek hebrew hp8"
                  + " keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman swe7 tis620")
              .split(" ", -1));
  private static final Set<String> TWO_BYTES =
      Set.of("big5", "cp932", "euckr", "gb2312", "gbk", "sjis");
  private static final Set<String> THREE_BYTES = Set.of("eucjpms", "ujis");
  private static final char NONE = '\uFFFD';

  private final char[] single = new char[256];

  /** By their bytes as one number. No code is the start of another. */
  private final Map<Integer, Character> longer = new HashMap<>();

  static boolean knows(String name) {
    return ONE_BYTE.contains(name) || TWO_BYTES.contains(name) || THREE_BYTES.contains(name);
  }

  /**
   * Has the server convert every code that the set may have. Takes a name that it {@link #knows}.
   */
  CodePage(Sql sql, String name) {
    List<String> codes = new ArrayList<>(List.of("SELECT i FROM " + numbers(0, 0xFF) + " a"));
    if (!ONE_BYTE.contains(name)) {
      codes.add(
          "SELECT a.i << 8 | b.i FROM %s a, %s b"
              .formatted(numbers(0x81, 0xFE), numbers(0x40, 0xFE)));
    }
    if (THREE_BYTES.contains(name)) {
      codes.add(
          "SELECT 143 << 16 | a.i << 8 | b.i FROM %s a, %<s b".formatted(numbers(0xA1, 0xFE)));
    }
    Arrays.fill(single, NONE);
    sql.list(
            "SELECT i, HEX(CONVERT(CONVERT(CHAR(i) USING %s) USING utf16)) FROM (%s) codes"
                .formatted(name, String.join(" UNION ALL ", codes)),
            row -> Map.entry(row.getInt(1), character(row.getInt(1), row.getString(2))))
        .forEach(
            each -> {
              if (each.getKey() < single.length) {
                single[each.getKey()] = each.getValue();
              } else if (each.getValue() != NONE) {
                longer.put(each.getKey(), each.getValue());
              }
            });
  }

  private static String numbers(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(number -> "SELECT " + number + " AS i")
        .collect(joining(" UNION ALL ", "(", ")"));
  }

  /** For a code that is no character, servers give NULL, nothing, question marks or U+FFFD. */
  private static char character(int code, @Nullable String hex) {
    char converted = hex != null && hex.length() == 4 ? (char) Integer.parseInt(hex, 16) : NONE;
    return converted == '?' && code != '?' ? NONE : converted;
  }

  /** Returns null if some of the bytes are no character. */
  @Nullable String decode(byte[] bytes) {
    char[] text = new char[bytes.length];
    int length = 0;
    for (int at = 0; at < bytes.length; ) {
      int code = bytes[at++] & 0xFF;
      char found = single[code];
      for (int more = 0; found == NONE; more++) {
        if (more == 2 || at == bytes.length) {
          return null;
        }
        code = (code << 8) | (bytes[at++] & 0xFF);
        found = longer.getOrDefault(code, NONE);
      }
      text[length++] = found;
    }
    return new String(text, 0, length);
  }
}
