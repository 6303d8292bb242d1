package dev.highwater.formats.peer;

/** Says that neither a message nor the consumer knows a table's types or key, and what to do. */
public final class UnknownColumnsException extends Exception {
  private static final long serialVersionUID = 1;

  UnknownColumnsException(String message) {
    super(message);
  }
}
