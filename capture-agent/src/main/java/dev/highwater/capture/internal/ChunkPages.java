package dev.highwater.capture.internal;

import dev.highwater.Row;
import dev.highwater.capture.spi.TableReader;
import dev.highwater.spi.Pages;
import java.util.List;
import java.util.function.BiFunction;

/** Follows a scan's cursor from its first chunk to its last. */
public final class ChunkPages implements Pages<Row> {
  private final BiFunction<List<String>, Integer, TableReader.Chunk> read;
  private List<String> cursor = List.of();
  private boolean ended;

  /** Takes what reads up to a number of rows behind a cursor. */
  public ChunkPages(BiFunction<List<String>, Integer, TableReader.Chunk> read) {
    this.read = read;
  }

  @Override
  public List<Row> next(int most) {
    if (ended) {
      return List.of();
    }
    TableReader.Chunk chunk = read.apply(cursor, most);
    cursor = chunk.cursor();
    ended = chunk.rest() == TableReader.Rest.NONE;
    return chunk.rows();
  }
}
