package dev.highwater.formats.peer;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A cache that forgets everything once its entries weigh too much. Safe for many threads. */
final class Memo<K, V> {
  private final Map<K, V> entries = new ConcurrentHashMap<>();
  private final long capacity;
  private long weight;

  Memo(long capacity) {
    this.capacity = capacity;
  }

  @Nullable V get(K key) {
    return entries.get(key);
  }

  synchronized void put(K key, V value, long entryWeight) {
    if (weight + entryWeight > capacity) {
      entries.clear();
      weight = 0;
    }
    if (entries.put(key, value) == null) {
      weight += entryWeight;
    }
  }
}
