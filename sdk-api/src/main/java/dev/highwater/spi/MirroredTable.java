package dev.highwater.spi;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a target holds of one source table, for comparing and mending it while the mirror runs.
 *
 * <p>Values are compared as texts in a form that the sink chooses. A row's texts are indexed as the
 * source's fields are, and are null for NULL and for a field that is not among {@link #columns}.
 */
public interface MirroredTable {
  /** What may differ between two texts of one value. */
  enum Likeness {
    NOTHING,
    /** The notation of a decimal number, and its trailing zeros. */
    NUMBER,
    /** The digits that are printed of a float. */
    FLOAT32,
    FLOAT64,
    /** The layout of a JSON document, the order of its members and the notation of its numbers. */
    JSON,
    /** As {@link #JSON}, where numbers other than 64-bit integers are kept as doubles. */
    JSON_OF_DOUBLES,
    /** Spaces at the end. */
    PADDING,
    LETTER_CASE
  }

  /** A field of the source that the target stores. */
  record Column(int field, Likeness likeness) {}

  /** A row that users of the target see. Its key is in the source's text forms. */
  @SuppressWarnings("ArrayRecordComponent") // There are millions, and they are never compared.
  record Stored(Key key, @Nullable String[] texts) {}

  /**
   * All that decides what a change of one key does.
   *
   * @param row the row that the target takes the key to mean, which may spell it differently
   * @param version that of the row, also of a hidden one; {@link Position#START} if it has none
   * @param deletedAt the key's tombstone, or {@link Position#START}
   */
  record State(@Nullable Stored row, Position version, Position deletedAt, Position floor) {

    /** Whether a change of the key has been applied since the earlier state, or the reverse. */
    public boolean hasMovedSince(boolean hadRow, Position earlier) {
      return hadRow != (row != null) || lastChange().isAfter(earlier);
    }

    public Position lastChange() {
      return version.max(deletedAt);
    }

    /** Returns the highest version that no change which is yet to be applied lies below. */
    public Position mendedVersion() {
      return lastChange().max(floor);
    }
  }

  /**
   * An order to make a key's row equal to the source's.
   *
   * @param seen what {@link #find} returned before the source was read
   * @param row null if the source has none
   */
  record Mend(Key key, State seen, @Nullable Row row) {}

  /** Returns the key's columns and all others that the mirror writes. */
  List<Column> columns();

  /** Returns the source's columns that the mirror should write, and the table does not have. */
  List<String> lacking();

  /**
   * Returns the text that the target holds once this value has been written, as far as that can be
   * told without asking it. For a value that it cannot take, that is a text which no row has.
   */
  @Nullable String expected(int field, Object value);

  /**
   * Returns the texts of these rows as the target itself prints them, by index, for those rows
   * where that may differ from {@link #expected}. It writes nothing.
   */
  default Map<Integer, @Nullable String[]> printed(List<Row> rows) {
    return Map.of();
  }

  /**
   * Reads each row once, in any order, and keeps no snapshot open from page to page.
   *
   * @throws IllegalArgumentException from here or from the first page, if a bound does not fit the
   *     key
   */
  Pages<Stored> scan(KeyRange range);

  /** Returns the state of each key, in their order. */
  List<State> find(List<Key> keys);

  /**
   * Writes or removes rows whatever their versions, tombstones and the floor say, but undoes no
   * change that was applied after they were seen, and makes none lose that is still to come. An
   * order that is out of date may therefore have no effect.
   *
   * @return why the target refused them, for those keys that it did
   */
  Map<Key, String> mend(List<Mend> orders);
}
