package dev.highwater.jdbc.internal;

import dev.highwater.TableName;

/** A row that the target would take only by changing it. */
public final class UnfitRowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnfitRowException(String cause) {
    super(cause, null, false, false);
  }

  /** For a string from another producer, which could be a text or the encoding of bytes. */
  public static UnfitRowException ofEncodedBytes(TableName table, String column) {
    return new UnfitRowException(
        table
            + "."
            + column
            + " holds bytes, and the producer sends a string that may be their encoding. Set its binary.handling.mode=bytes, or declare the mode that it has; or if the source's column is text, make this one text too.");
  }
}
