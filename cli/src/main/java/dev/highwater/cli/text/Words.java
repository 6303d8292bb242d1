package dev.highwater.cli.text;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Counts and other people's text, as a terminal should show them. */
public final class Words {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Words() {}

  /** Spells out, as JSON would, each character that could move the cursor or reorder the text. */
  public static String harmless(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }

  /** Takes a noun whose plural ends in s. */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
