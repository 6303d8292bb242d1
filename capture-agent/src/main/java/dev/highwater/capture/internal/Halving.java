package dev.highwater.capture.internal;

import dev.highwater.Key;
import dev.highwater.Row;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Looks up keys that come from a target, whose columns may hold what the source's cannot. */
public final class Halving {
  private Halving() {}

  /**
   * Takes a look-up that returns nothing if a key is no value of its type. Such a key has no row.
   */
  public static List<Row> find(List<Key> keys, Function<List<Key>, Optional<List<Row>>> lookUp) {
    if (keys.isEmpty()) {
      return List.of();
    }
    int half = keys.size() / 2;
    return lookUp
        .apply(keys)
        .orElseGet(
            () ->
                half == 0
                    ? List.of()
                    : Stream.of(keys.subList(0, half), keys.subList(half, keys.size()))
                        .flatMap(some -> find(some, lookUp).stream())
                        .toList());
  }
}
