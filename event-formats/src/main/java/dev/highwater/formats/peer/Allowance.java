package dev.highwater.formats.peer;

/** Bounds what one message may grow to, since a short number can stand for a long text. */
final class Allowance {
  private static final int MOST_CHARACTERS = 64 << 20;

  /** What a value takes apart from its characters. */
  private static final int OVERHEAD = 8;

  private long left = MOST_CHARACTERS;

  String spend(String text) {
    spend(text.length());
    return text;
  }

  void spendOnRow(int columns) {
    spend((long) OVERHEAD * columns);
  }

  private void spend(long characters) {
    left -= characters;
    if (left < 0) {
      throw new Refusal(
          "the message's values come to more than " + (MOST_CHARACTERS >> 20) + " MiB as text.");
    }
  }
}
