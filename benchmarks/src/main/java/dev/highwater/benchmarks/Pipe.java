package dev.highwater.benchmarks;

import dev.highwater.servers.LocalDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** Binary {@code COPY} piped into {@code COPY}, with no look at the rows. */
final class Pipe {
  private static final int BUFFER = 1 << 16;

  private Pipe() {}

  /** Each side is what follows {@code COPY}: a table, a table with columns, or a query. */
  static void copy(Connection source, String from, Connection target, String to)
      throws IOException, SQLException {
    try (OutputStream in =
        new PGCopyOutputStream(
            target.unwrap(PGConnection.class), "COPY " + to + " FROM STDIN BINARY", BUFFER)) {
      source
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyOut("COPY " + from + " TO STDOUT BINARY", in);
    }
  }

  static void copy(LocalDatabase source, String from, LocalDatabase target, String to)
      throws IOException, SQLException {
    try (Connection reading = source.connect();
        Connection writing = target.connect()) {
      copy(reading, from, writing, to);
    }
  }
}
