package dev.highwater.cli.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Matches the rows of two scans in bounded memory, whatever their orders. Scans that sort alike
 * cancel each other as they go. Otherwise the rows that wait move to files, by the hash of their
 * identity, and each file is matched by itself at the end.
 */
final class Pairing implements AutoCloseable {
  private static final long MOST_BYTES = 12 << 20;
  private static final int FILES = 64;
  private static final int ENTRY_OVERHEAD = 256;

  private final long mostBytes;
  private final int depth;
  private final Consumer<Sighting> unmatched;
  private final Map<String, Sighting> waiting = new HashMap<>();
  private final List<Spool<Sighting>> files = new ArrayList<>();
  private long bytes;
  private long lead;

  /** Tells {@code unmatched} of each row that differs, or that one side has more often. */
  Pairing(Consumer<Sighting> unmatched) {
    this(MOST_BYTES, 0, unmatched);
  }

  Pairing(long mostBytes, int depth, Consumer<Sighting> unmatched) {
    this.mostBytes = mostBytes;
    this.depth = depth;
    this.unmatched = unmatched;
  }

  /** Whether more of the source's rows than of the target's wait in memory. */
  boolean isSourceAhead() {
    return lead > 0;
  }

  void add(Sighting sighting) {
    lead += sighting.surplus();
    Sighting earlier = waiting.remove(sighting.identity());
    Sighting sum = earlier == null ? sighting : earlier.plus(sighting);
    bytes -= earlier == null ? 0 : bytes(earlier);
    if (sum.surplus() != 0) {
      waiting.put(sum.identity(), sum);
      bytes += bytes(sum);
    } else if (sum.differs()) {
      unmatched.accept(sum);
    }
    if (bytes > mostBytes && waiting.size() > 1) {
      spill();
    }
  }

  private static long bytes(Sighting sighting) {
    return ENTRY_OVERHEAD + 2L * sighting.identity().length();
  }

  private void spill() {
    while (files.size() < FILES) {
      files.add(new Spool<>(Sighting::read));
    }
    waiting.values().forEach(sighting -> files.get(fileOf(sighting.identity())).add(sighting));
    waiting.clear();
    bytes = 0;
    lead = 0;
  }

  /** The hash differs by depth, so that a file which is too large can be split again. */
  private int fileOf(String identity) {
    return Math.floorMod(Comparison.hash((long) depth << Integer.SIZE, identity), FILES);
  }

  /** Tells of the rows that are left once both scans have ended. */
  void finish() {
    if (files.isEmpty()) {
      waiting.values().forEach(unmatched);
      waiting.clear();
      return;
    }
    spill();
    for (Spool<Sighting> file : files) {
      try (Pairing part = new Pairing(mostBytes, depth + 1, unmatched)) {
        file.drain(part::add);
        part.finish();
      }
    }
  }

  @Override
  public void close() {
    files.forEach(Spool::close);
  }
}
