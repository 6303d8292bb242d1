package dev.highwater.formats.peer;

import dev.highwater.spi.KnownTable;
import java.util.Optional;
import java.util.function.Supplier;

/** Asks for what the consumer knows at most once for a message, so that all its parts agree. */
final class AskedOnce implements Supplier<Optional<KnownTable>> {
  private final Supplier<Optional<KnownTable>> source;
  private Optional<KnownTable> answer = Optional.empty();
  private boolean asked;

  AskedOnce(Supplier<Optional<KnownTable>> source) {
    this.source = source;
  }

  @Override
  public Optional<KnownTable> get() {
    if (!asked) {
      answer = source.get();
      asked = true;
    }
    return answer;
  }
}
