package dev.highwater.runtime.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits JSON Lines at their line feeds. The bytes stay bytes, since a JSON parser reads them. */
final class Lines {
  static final int LONGEST = 64 << 20;

  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private int start;
  private int end;
  private long number;

  Lines(InputStream in) {
    this.in = in;
  }

  /** Returns the number of the last line. */
  long number() {
    return number;
  }

  /** Whether the next line may be long in coming. */
  boolean wouldWait() throws IOException {
    return start == end && in.available() == 0;
  }

  /** Returns the next line, which is empty if it is blank; or null at the end. */
  byte @Nullable [] next() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    boolean ended = false;
    while (!ended && fill()) {
      int stop = start;
      while (stop < end && buffer[stop] != '\n') {
        stop++;
      }
      line.write(buffer, start, stop - start);
      ended = stop < end;
      start = Math.min(end, stop + 1);
      if (line.size() > LONGEST) {
        throw new IOException(
            "line " + (number + 1) + " is longer than 64 MiB. Put each event on a line of its own");
      }
    }
    if (!ended && line.size() == 0) {
      return null;
    }
    number++;
    byte[] text = trimmed(line.toByteArray());
    boolean opens = number == 1 && text.length == 1 && (text[0] == '{' || text[0] == '[');
    if (opens && fill() && (buffer[start] == ' ' || buffer[start] == '\t')) {
      throw new IOException(
          "its JSON is indented from line 1 on. Put each event on a line of its own, such as with jq -c "
              + (text[0] == '[' ? "'.[]'" : "'.'"));
    }
    return text;
  }

  private boolean fill() throws IOException {
    if (start == end) {
      start = 0;
      end = Math.max(0, in.read(buffer));
    }
    return start < end;
  }

  /** Files that were joined have a byte-order mark on a later line too. */
  private byte[] trimmed(byte[] line) throws IOException {
    if (number == 1
        && line.length > 1
        && ((line[0] & 0xFE) == 0xFE || line[0] == 0 || line[1] == 0)) {
      throw new IOException("it is in UTF-16. Save it as UTF-8");
    }
    boolean marked =
        line.length >= 3
            && line[0] == (byte) 0xEF
            && line[1] == (byte) 0xBB
            && line[2] == (byte) 0xBF;
    int from = marked ? 3 : 0;
    int to = line.length;
    while (to > from && Character.isWhitespace(line[to - 1])) {
      to--;
    }
    return Arrays.copyOfRange(line, from, to);
  }
}
