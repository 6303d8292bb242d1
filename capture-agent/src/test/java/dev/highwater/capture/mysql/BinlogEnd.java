package dev.highwater.capture.mysql;

import dev.highwater.servers.LocalMySqlDatabase;
import java.util.List;

/** Where a server's binlog ends, in the agent's numbers. */
public final class BinlogEnd {
  private BinlogEnd() {}

  /** Returns a position above every transaction that has committed. */
  public static long of(LocalMySqlDatabase db) {
    List<String> files = db.query("SHOW BINARY LOGS");
    String[] last = files.get(files.size() - 1).split("\\|", -1);
    return Coordinates.of(last[0], Long.parseLong(last[1])).position();
  }
}
