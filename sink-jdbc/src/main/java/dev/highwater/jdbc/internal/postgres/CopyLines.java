package dev.highwater.jdbc.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.util.ByteStreamWriter;

/** Rows for a {@code COPY FROM STDIN}, in its text format. */
final class CopyLines {
  private static final int PIECE = 32 << 10;

  private final List<ByteBuffer> pieces = new ArrayList<>();
  private final StringBuilder piece = new StringBuilder(2 * PIECE);

  /** Takes an array of texts or of bytes for each column. */
  CopyLines(Object[] columns) {
    for (int row = 0; row < ((Object[]) columns[0]).length; row++) {
      for (int column = 0; column < columns.length; column++) {
        append(((Object[]) columns[column])[row]);
        piece.append(column == columns.length - 1 ? '\n' : '\t');
      }
      cutIfOver(PIECE);
    }
    cutIfOver(0);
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
      piece.append("\\\\x");
      for (int from = 0; from < bytes.length; from += PIECE) {
        piece.append(HexFormat.of().formatHex(bytes, from, Math.min(from + PIECE, bytes.length)));
        cutIfOver(PIECE);
      }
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
