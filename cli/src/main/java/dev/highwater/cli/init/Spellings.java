package dev.highwater.cli.init;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes a regular expression out as the few texts that it matches, with a mark where it takes any
 * character or any run of them. It knows alternatives, groups, {@code ?} and small classes.
 */
final class Spellings {
  /** Stands for one character of any kind. Like the next two, it is in no name. */
  static final String ANY = "\1";

  /** Stands for {@code .*}. */
  static final String RUN = "\2";

  /** Stands for {@code .+}. */
  static final String SOME = "\3";

  private static final int MOST = 256;
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<run>\\.[*+]\\??)|(?<open>\\((?:\\?:)?)|\\\\Q(?<quoted>[^*]*?)\\\\E"
              + "|\\[(?<set>(?:\\w-\\w|[\\w.$]|\\\\\\.)+)]|\\\\(?<escaped>[^\\p{Alnum}*])"
              + "|(?<plain>[^\\\\\\[\\]{}()*+?|^$\\p{Cntrl}])");

  private final String regex;
  private int at;
  private boolean exact = true;

  private Spellings(String regex) {
    this.regex = regex;
  }

  /** Takes a valid expression. Returns nothing if it cannot be written out exactly. */
  static List<String> of(String regex) {
    Spellings reader = new Spellings(regex.replaceFirst("^\\(\\?i\\)", ""));
    List<String> spellings = reader.alternatives();
    return reader.exact ? spellings.stream().distinct().toList() : List.of();
  }

  static boolean hasMark(String spelling) {
    return spelling.contains(ANY) || spelling.contains(RUN) || spelling.contains(SOME);
  }

  private List<String> alternatives() {
    List<String> all = new ArrayList<>(sequence());
    while (exact && skip("|")) {
      all.addAll(sequence());
    }
    return all;
  }

  private List<String> sequence() {
    List<String> heads = List.of("");
    skip("^");
    while (exact && !atEnd()) {
      if (skip("$")) {
        exact = atEnd();
        break;
      }
      List<String> tails = new ArrayList<>(atom());
      if (skip("?")) {
        tails.add(0, "");
      }
      exact &= heads.size() == 1 || heads.size() * tails.size() <= MOST;
      if (exact) {
        heads = heads.stream().flatMap(head -> tails.stream().map(tail -> head + tail)).toList();
      }
    }
    return heads;
  }

  private List<String> atom() {
    Matcher token = TOKEN.matcher(regex).region(at, regex.length());
    if (!token.lookingAt()) {
      exact = false;
      return List.of();
    }
    at = token.end();
    if (token.group("open") != null) {
      List<String> inner = alternatives();
      exact &= skip(")");
      return inner;
    }
    if (token.group("run") != null) {
      return List.of(token.group().startsWith(".*") ? RUN : SOME);
    }
    if (token.group("set") != null) {
      Pattern set = Pattern.compile(token.group());
      List<String> members = new ArrayList<>();
      for (char c = ' '; c <= '~'; c++) {
        if (set.matcher(String.valueOf(c)).matches()) {
          members.add(String.valueOf(c));
        }
      }
      return members;
    }
    if (token.group("quoted") != null) {
      // A ? after it would take only its last character.
      exact &= !regex.startsWith("?", at);
      return List.of(token.group("quoted"));
    }
    if (token.group("escaped") != null) {
      return List.of(token.group("escaped"));
    }
    return List.of(token.group().equals(".") ? ANY : token.group());
  }

  private boolean atEnd() {
    return at == regex.length() || regex.charAt(at) == '|' || regex.charAt(at) == ')';
  }

  private boolean skip(String text) {
    boolean found = regex.startsWith(text, at);
    at += found ? text.length() : 0;
    return found;
  }
}
