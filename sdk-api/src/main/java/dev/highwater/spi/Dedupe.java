package dev.highwater.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.Key;
import dev.highwater.Position;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A fast store of the last position handled for each row. It may forget: forgetting costs repeated
 * work, and never a row. Every call reports failure as a {@link SinkException}.
 */
public interface Dedupe {
  /** Does not connect yet. Sessions of different consumers share nothing. */
  Session open(String consumer);

  /** Checks that marks can be kept. It stores nothing, and reports a failure as a verdict. */
  default List<Verdict> diagnose() {
    return List.of(Verdict.skipped("marks", "This kind of store has no checks."));
  }

  /** A row, within a {@code scope} that names its table and whose marks these are. */
  record RowId(String scope, Key key) {
    /** Returns a UUID that stands for this row, the same in every release. */
    public String digest() {
      return UUID.nameUUIDFromBytes((scope + "\0" + key.text()).getBytes(UTF_8)).toString();
    }
  }

  /** A row's last change, and the queue and offset at which it was found. */
  record Mark(Position position, String queue, long offset) {}

  /**
   * One consumer's marks and notes. Safe for many threads, and beside other processes' sessions.
   */
  interface Session extends AutoCloseable {
    /** Returns the marks of those rows that have one, in one round trip. */
    Map<RowId, Mark> read(Collection<RowId> rows);

    /**
     * Stores marks and notes in one round trip. A mark never replaces one at a higher position, and
     * expires. A note is removed by a null value, and does not expire.
     */
    void write(Map<RowId, Mark> marks, Map<String, @Nullable String> notes);

    /**
     * Returns the notes, in which a pipeline with no database keeps what it knows of its queues.
     */
    Map<String, String> notes();

    @Override
    void close();
  }
}
