package dev.highwater.formats;

import dev.highwater.TableSchema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Schemas by the bytes of their {@link SchemaBlock}, so that a table's is parsed once and not for
 * each row. Safe for many threads.
 */
final class KnownSchemas {
  private static final int MOST = 4096;

  /** A schema whose block lies in a message from {@code start} to just before {@code end}. */
  record Found(TableSchema schema, int start, int end) {}

  /**
   * No JSON object begins with another whole one. So if some bytes begin with a known block, that
   * is the last one to sort at or before them.
   */
  private final ConcurrentNavigableMap<ByteBuffer, TableSchema> schemas =
      new ConcurrentSkipListMap<>();

  /** Finds the known block that begins at {@code start}, with no need to know where it ends. */
  @Nullable Found at(byte[] body, int start) {
    ByteBuffer rest = ByteBuffer.wrap(body, start, body.length - start);
    Map.Entry<ByteBuffer, TableSchema> nearest = schemas.floorEntry(rest);
    if (nearest == null) {
      return null;
    }
    int end = start + nearest.getKey().remaining();
    return end <= body.length && rest.limit(end).equals(nearest.getKey())
        ? new Found(nearest.getValue(), start, end)
        : null;
  }

  /** Takes the bounds of exactly one JSON object. */
  TableSchema read(byte[] body, int start, int end) throws IOException {
    Found found = at(body, start);
    if (found != null) {
      return found.schema();
    }
    byte[] block = Arrays.copyOfRange(body, start, end);
    TableSchema schema = SchemaBlock.read(block);
    if (schemas.size() >= MOST) {
      schemas.clear();
    }
    schemas.put(ByteBuffer.wrap(block), schema);
    return schema;
  }
}
