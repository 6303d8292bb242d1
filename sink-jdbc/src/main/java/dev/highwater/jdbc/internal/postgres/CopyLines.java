package dev.highwater.jdbc.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.util.ByteStreamWriter;

/** Rows for a {@code COPY FROM STDIN}, in its text format. */
final class CopyLines {
  private static final int PIECE = 32 << 10;

  /** A line takes several times its values' memory while it is made. */
  private static final int LONGEST_VALUE = 1 << 20;

  private final List<ByteBuffer> pieces = new ArrayList<>();
  private final StringBuilder piece = new StringBuilder(2 * PIECE);

  private CopyLines() {}

  /**
   * Takes an array of texts or of bytes for each column. Returns nothing if a value is too long.
   */
  static Optional<CopyLines> of(Object[] columns) {
    CopyLines lines = new CopyLines();
    for (int row = 0; row < ((Object[]) columns[0]).length; row++) {
      for (int column = 0; column < columns.length; column++) {
        Object value = ((Object[]) columns[column])[row];
        if (isTooLong(value)) {
          return Optional.empty();
        }
        lines.append(value);
        lines.piece.append(column == columns.length - 1 ? '\n' : '\t');
        lines.cutIfOver(PIECE);
      }
    }
    lines.cutIfOver(0);
    return Optional.of(lines);
  }

  private static boolean isTooLong(@Nullable Object value) {
    return value instanceof String text
        ? text.length() > LONGEST_VALUE
        : value instanceof byte[] bytes && bytes.length > LONGEST_VALUE;
  }

  /**
   * Returns how many rows were stored. They go as one message, because the driver does not read
   * while it writes: a trigger's notices about the first rows could block both sides.
   */
  int send(PGConnection driver, String statement) throws SQLException {
    try {
      return (int)
          driver
              .getCopyAPI()
              .copyIn(statement, ByteStreamWriter.of(pieces.toArray(ByteBuffer[]::new)));
    } catch (IOException e) {
      throw new SQLException(e.getMessage(), e);
    }
  }

  private void append(@Nullable Object value) {
    if (value instanceof String text) {
      piece.append(
          isPlain(text)
              ? text
              : text.replace("\\", "\\\\")
                  .replace("\t", "\\t")
                  .replace("\n", "\\n")
                  .replace("\r", "\\r"));
    } else if (value instanceof byte[] bytes) {
      piece.append("\\\\x").append(HexFormat.of().formatHex(bytes));
    } else {
      piece.append("\\N");
    }
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c <= '\r' || c == '\\') {
        return false;
      }
    }
    return true;
  }

  private void cutIfOver(int length) {
    if (piece.length() > length) {
      pieces.add(ByteBuffer.wrap(piece.toString().getBytes(UTF_8)));
      piece.setLength(0);
    }
  }
}
