package dev.highwater.capture.spi;

import org.jspecify.annotations.Nullable;

/** A failure that is worth trying again. Its message is fit for a log and holds no secret. */
public class Outage extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Outage(String message) {
    super(message);
  }

  public Outage(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns the first line of a driver's message, which ends with a full stop. */
  public static String sentenceOf(@Nullable String message) {
    String line = String.valueOf(message).lines().findFirst().orElse("").strip();
    return line.endsWith(".") ? line : line + ".";
  }
}
