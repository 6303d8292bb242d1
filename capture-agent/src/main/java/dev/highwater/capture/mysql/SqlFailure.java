package dev.highwater.capture.mysql;

import dev.highwater.capture.internal.Login;
import dev.highwater.capture.spi.Outage;
import java.sql.SQLException;
import java.util.Set;

/** A failure of the server or of the way to it. */
final class SqlFailure extends Outage {
  private static final long serialVersionUID = 1;

  private final int code;

  SqlFailure(Login login, SQLException cause) {
    super("MySQL at " + login + ": " + sentenceOf(cause.getMessage()), cause);
    this.code = cause.getErrorCode();
  }

  boolean isDenied() {
    return Set.of(1044, 1142, 1143, 1227).contains(code);
  }

  /** Whether a value in the statement is none of its column's type or character set. */
  boolean isBadData() {
    return Set.of(1267, 1270, 1271, 1292, 1300, 1525, 3854, 3988).contains(code);
  }

  /** Whether it waited in vain for a lock, or gave way in a deadlock. */
  boolean isLocked() {
    return code == 1205 || code == 1213;
  }

  /** Whether a database, table or column that the statement names is no longer what it was. */
  boolean isOutdatedStatement() {
    return Set.of(1049, 1054, 1146, 1412).contains(code);
  }
}
