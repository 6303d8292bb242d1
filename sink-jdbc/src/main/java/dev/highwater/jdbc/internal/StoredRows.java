package dev.highwater.jdbc.internal;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.spi.KeyRange;
import dev.highwater.spi.MirroredTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One database's statements that read a target table back, for one shape of source row. */
public interface StoredRows {
  /** A row's texts, by source field, and the opaque place behind it. */
  @SuppressWarnings("ArrayRecordComponent") // There are millions, and they are never compared.
  record Scanned(@Nullable String[] texts, List<Object> place) {}

  /** A row that may be soft-deleted, and the index of the key that found it. */
  @SuppressWarnings("ArrayRecordComponent") // As above.
  record Found(int index, @Nullable String[] texts, Position version, boolean deleted) {
    /** Takes the version and the flag from the result's first two columns. */
    public static Found of(int index, @Nullable String[] texts, ResultSet row) throws SQLException {
      byte[] version = row.getBytes(1);
      return new Found(
          index,
          texts,
          version == null ? Position.START : Position.fromBytes(version),
          row.getBoolean(2));
    }
  }

  List<MirroredTable.Column> columns();

  /** Fails with {@link UnfitRowException} if the column cannot take the value. */
  @Nullable String expected(int field, Object value);

  /** Returns the source's text form of a key column's text. */
  String keyValue(int field, String text);

  /** Adds the settings on which the texts depend. */
  default void beforeReading(Sql sql) {}

  /** Returns live rows in the order of the key's index, behind a place or from the start. */
  List<Scanned> page(Sql sql, int width, KeyRange range, List<Object> after, int most);

  List<Found> find(Sql sql, int width, List<Key> keys);

  /** Returns the rows' texts as the database would print them, if it has a say in that. */
  default Map<Integer, @Nullable String[]> printed(Sql sql, List<Row> rows) {
    return Map.of();
  }
}
