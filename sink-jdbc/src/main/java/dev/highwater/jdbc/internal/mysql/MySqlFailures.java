package dev.highwater.jdbc.internal.mysql;

import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sorts MySQL's and MariaDB's errors by who can end them. */
final class MySqlFailures {
  /** Connections and shutdown, memory and disk, locks, interruption, and a read-only server. */
  private static final Set<Integer> PASSING =
      Set.of(
          1040, 1047, 1053, 1203, 1226, 1927, 2006, 2013, 4031, 1021, 1030, 1037, 1038, 1041, 1114,
          1020, 1205, 1213, 1412, 1317, 1969, 3024, 1290, 1792, 1836);

  private static final int DUPLICATE = 1062;
  private static final int NO_TABLE = 1146;
  private static final int REFERRED_TO = 1451;
  private static final int WRONG_VALUE = 1366;
  private static final int TOO_LONG = 1406;
  private static final String GRANT = "Grant that to the target's user.";
  private static final int NO_SAVEPOINT = 1305;

  private MySqlFailures() {}

  static SinkException explain(SQLException failure) {
    // A pool that timed out carries the reason as its cause.
    SQLException cause = failure.getCause() instanceof SQLException inner ? inner : failure;
    String words =
        String.valueOf(cause.getMessage()).lines().findFirst().orElse("").replaceFirst("\\.$", "");
    String fix = fix(cause);
    if (fix == null && isPassing(cause)) {
      return new SinkException(
          SinkException.Kind.PASSING, "The target is not available: " + words + ".", cause);
    }
    return new SinkException(
        SinkException.Kind.BLOCKING,
        "The target refuses: " + words + ". " + (fix == null ? "Mend that in the target." : fix),
        cause);
  }

  static boolean mayBlameRows(SQLException failure) {
    return !isPassing(failure) && fix(failure) == null;
  }

  static Optional<String> adviceOn(SQLException failure) {
    return switch (failure.getErrorCode()) {
      case DUPLICATE -> Optional.of(Dialect.ON_DUPLICATE);
      case REFERRED_TO -> Optional.of(Dialect.ON_REFERENCE);
      case TOO_LONG, WRONG_VALUE ->
          Optional.of("Give the column the source's type and character set.");
      default -> Optional.empty();
    };
  }

  static boolean lacksPrivilege(SQLException failure) {
    return GRANT.equals(fix(failure));
  }

  private static @Nullable String fix(SQLException failure) {
    if (failure.getErrorCode() == NO_SAVEPOINT
        && String.valueOf(failure.getMessage()).contains("SAVEPOINT")) {
      return "A handler broke its transaction: it met a deadlock, or ran SQL that commits. Let it throw, or take that statement out.";
    }
    if (failure.getErrorCode() == NO_TABLE
        && String.valueOf(failure.getMessage()).contains("." + MySqlBookkeeping.PREFIX)) {
      return Dialect.ON_LOST_BOOKKEEPING;
    }
    return switch (failure.getErrorCode()) {
      case 1045, 1130, 1698 -> "Check the target's user and password.";
      case 1044, 1142, 1143, 1227, 1370 -> GRANT;
      case 1049 -> "Create that database, or correct the target's URL.";
      case 1665 -> "Run: SET GLOBAL binlog_format = 'ROW'; and restart the sink.";
      default -> null;
    };
  }

  private static boolean isPassing(SQLException failure) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    return state.isEmpty()
        || state.startsWith("08")
        || state.startsWith("40")
        || PASSING.contains(failure.getErrorCode());
  }
}
