package dev.highwater.cli.init;

import static dev.highwater.cli.init.Spellings.ANY;
import static dev.highwater.cli.init.Spellings.RUN;
import static dev.highwater.cli.init.Spellings.SOME;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/**
 * One item of a Debezium list: a regular expression for a whole dotted name, in any letter case.
 *
 * @param setting the name of the list
 */
record Expression(String setting, Pattern pattern) {
  /** Takes the items of each setting whose name matches. */
  static List<Expression> take(Connector connector, String keys) {
    return connector.takeAll(keys).stream()
        .flatMap(entry -> split(connector, entry, entry.value()).stream())
        .toList();
  }

  /** Splits a part of the entry's value at commas. */
  static List<Expression> split(Connector connector, Connector.Entry entry, String list) {
    if (list.contains("${")) {
      throw connector.refusal(
          entry.name() + " refers to a value that is kept elsewhere. Write the list out.");
    }
    try {
      return Stream.of(list.split("(?<!\\\\),", -1))
          .map(item -> item.strip().replace("\\,", ","))
          .filter(item -> !item.isEmpty())
          .map(
              item -> new Expression(entry.name(), Pattern.compile(item, Pattern.CASE_INSENSITIVE)))
          .toList();
    } catch (PatternSyntaxException e) {
      throw connector.refusal(
          "%s holds %s, which is not a regular expression (%s). Correct it."
              .formatted(entry.name(), e.getPattern(), e.getDescription()));
    }
  }

  boolean matches(String name) {
    return pattern.matcher(name).matches();
  }

  /** False only if it matches no name that the glob does. */
  boolean mayMatch(String glob) {
    int star = glob.indexOf('*');
    Matcher matcher = pattern.matcher(star < 0 ? glob : glob.substring(0, star));
    return matcher.matches() || (star >= 0 && matcher.hitEnd());
  }

  /**
   * Returns the names that it matches, each as so many parts with {@code *} as the wildcard, or
   * nothing if that cannot be said. A plain {@code .} counts as the dot between two parts.
   */
  List<List<String>> globs(int parts) {
    List<List<String>> globs = new ArrayList<>();
    for (String spelling : Spellings.of(pattern.pattern())) {
      Optional<List<String>> glob = glob(spelling, parts);
      if (glob.isEmpty()) {
        return List.of();
      }
      globs.add(glob.get());
    }
    return globs;
  }

  /** As {@link #globs}, but nothing if any has a wildcard. */
  List<List<String>> names(int parts) {
    List<List<String>> globs = globs(parts);
    return globs.stream().flatMap(List::stream).anyMatch(part -> part.contains("*"))
        ? List.of()
        : globs;
  }

  private static Optional<List<String>> glob(String spelling, int count) {
    List<String> parts = new ArrayList<>(List.of(spelling.split("[." + ANY + "]", -1)));
    if (count == 1 && !Spellings.hasMark(spelling)) {
      parts = List.of(spelling);
    } else if (count == 2 && parts.size() == 1 && spelling.matches("\\P{Cntrl}*" + RUN)) {
      // The run takes in the dot.
      parts.add(RUN);
    }
    List<String> glob =
        parts.stream().map(part -> part.equals(SOME) ? "*" : part.replace(RUN, "*")).toList();
    return glob.size() == count
            && glob.stream().noneMatch(part -> part.isEmpty() || Spellings.hasMark(part))
        ? Optional.of(glob)
        : Optional.empty();
  }

  /**
   * Whether a plain dot or a run lets it match more than {@link #globs} says, in names that occur.
   */
  boolean isLoose() {
    return Spellings.of(pattern.pattern()).stream()
        .anyMatch(spelling -> spelling.contains(RUN + ANY) || spelling.contains(SOME + ANY));
  }

  @Override
  public String toString() {
    return pattern.pattern() + " in " + setting;
  }
}
