package dev.highwater.cli.init;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.regex.Pattern;

/** Writes text so that the configuration's reader gets it back, whatever it holds. */
final class Yaml {
  private static final Pattern PLAIN =
      Pattern.compile("(?:\\w|\\$\\{\\w+})(?:[\\w.*/:?&=%${}-]*[\\w*/}])?");
  private static final Pattern PLAIN_IN_LIST = Pattern.compile("\\w+");
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}\\x{10000}-\\x{10FFFF}]");

  private Yaml() {}

  /** Keeps text from being read as a reference to a variable. */
  static String literal(String text) {
    return text.replace("${", "$${");
  }

  static String scalar(String text) {
    return PLAIN.matcher(text).matches() ? text : quoted(text);
  }

  static String list(Collection<String> items) {
    return items.stream()
        .map(item -> PLAIN_IN_LIST.matcher(item).matches() ? item : quoted(literal(item)))
        .collect(joining(", ", "[", "]"));
  }

  /** Returns a comment of one line. */
  static String comment(String text) {
    return "# " + printable(text);
  }

  private static String quoted(String text) {
    return UNPRINTABLE.matcher(text).find()
        ? '"' + printable(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"'
        : "'" + text.replace("'", "''") + "'";
  }

  private static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> "\\\\U%08X".formatted(found.group().codePointAt(0)));
  }
}
