package dev.highwater.soak;

/** The soak has found the pipeline wrong or stuck, or could not do what it planned. */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  Failure(String message) {
    super(message);
  }

  Failure(String message, Throwable cause) {
    super(message, cause);
  }
}
