package dev.highwater.formats.peer;

import dev.highwater.formats.UnreadableMessageException;

/** Says why a message or one of its values cannot be read. It never quotes a row's value. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String cause) {
    super(cause, null, false, false);
  }

  String reason() {
    return String.valueOf(getMessage());
  }

  UnreadableMessageException checked() {
    return new UnreadableMessageException(reason());
  }
}
