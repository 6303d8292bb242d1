package dev.highwater.capture.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Reads a line of COPY's text format. */
final class CopyText {
  /** About what the heap needs for a value beyond its text. */
  private static final int VALUE_OVERHEAD = 48;

  private CopyText() {}

  /** Estimates the memory that a line takes once it is parsed. */
  static long weight(byte[] line, int columns) {
    return line.length + (long) columns * VALUE_OVERHEAD;
  }

  static @Nullable String[] parse(byte[] line, int columns) {
    @Nullable String[] values = new String[columns];
    int start = 0;
    for (int column = 0; column < columns; column++) {
      int end = start;
      boolean escaped = false;
      for (byte next; (next = line[end]) != '\t' && next != '\n'; end++) {
        if (next == '\\') {
          escaped = true;
        }
      }
      String text = new String(line, start, end - start, UTF_8);
      values[column] = !escaped ? text : text.equals("\\N") ? null : unescape(text);
      start = end + 1;
    }
    return values;
  }

  private static String unescape(String text) {
    StringBuilder plain = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\\') {
        c = text.charAt(++i);
        int control = "bfnrtv".indexOf(c);
        c = control < 0 ? c : "\b\f\n\r\t\013".charAt(control);
      }
      plain.append(c);
    }
    return plain.toString();
  }
}
