package dev.highwater.cli.status;

import java.util.Optional;

/** What came of looking at one server. */
public sealed interface Seen<T> {
  /** It answered. */
  record Found<T>(T answer) implements Seen<T> {}

  /** It refused, or gave no answer in time. */
  record Failed<T>(String cause) implements Seen<T> {}

  /** It was not asked, which is no fault. */
  record Skipped<T>(String reason) implements Seen<T> {}

  default Optional<T> value() {
    return this instanceof Found<T> found ? Optional.of(found.answer()) : Optional.empty();
  }

  default Optional<String> failure() {
    return this instanceof Failed<T> failed ? Optional.of(failed.cause()) : Optional.empty();
  }

  default Optional<String> omission() {
    return this instanceof Skipped<T> skipped ? Optional.of(skipped.reason()) : Optional.empty();
  }
}
