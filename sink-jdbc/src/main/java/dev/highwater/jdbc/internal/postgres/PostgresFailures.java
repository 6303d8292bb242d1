package dev.highwater.jdbc.internal.postgres;

import dev.highwater.jdbc.internal.Dialect;
import dev.highwater.spi.SinkException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;

/** Sorts PostgreSQL's errors by who can end them. */
final class PostgresFailures {
  /**
   * Connection, rollback, resources, intervention, I/O, locks, a standby, and a timed-out session.
   */
  private static final List<String> PASSING =
      List.of("08", "40", "53", "57", "58", "55P03", "55006", "25006", "25P03");

  private static final String BROKEN_TRANSACTION = "25P02";
  private static final String DUPLICATE = "23505";
  private static final String REFERENCE = "23503";
  private static final String NO_TABLE = "42P01";
  private static final String BAD_VALUE = "22";
  private static final String LOGIN = "Check the target's user and password.";

  private static final Map<String, String> FIXES =
      Map.of(
          "28000",
          LOGIN,
          "28P01",
          LOGIN,
          // The driver's own code for a server that wants a password when none is set.
          "08004",
          LOGIN,
          "3B001",
          "A handler ended the transaction with SQL of its own. Take that statement out.",
          "3D000",
          "Create that database, or correct the target's URL.",
          "42501",
          "Grant that to the target's user, who must also be exempt from row security.");

  private PostgresFailures() {}

  static SinkException explain(SQLException failure) {
    if (state(failure).equals(BROKEN_TRANSACTION)) {
      String caught =
          failure.getCause() instanceof SQLException first ? " (" + words(first) + ")" : "";
      return new SinkException(
          SinkException.Kind.BLOCKING,
          "A handler broke its transaction: it caught the failure of a statement"
              + caught
              + " and went on. Let it throw, or use a savepoint.",
          failure);
    }
    // A pool that timed out carries the reason as its cause.
    SQLException cause = failure.getCause() instanceof SQLException inner ? inner : failure;
    String words = words(cause);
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

  /**
   * Types and triggers report a bad value under almost any code, so only known others are ruled
   * out.
   */
  static boolean mayBlameRows(SQLException failure) {
    return !isPassing(failure)
        && fix(failure) == null
        && !state(failure).equals(BROKEN_TRANSACTION);
  }

  static Optional<String> adviceOn(SQLException failure) {
    if (state(failure).equals(DUPLICATE)) {
      return Optional.of(Dialect.ON_DUPLICATE);
    }
    if (state(failure).equals(REFERENCE)) {
      return Optional.of(Dialect.ON_REFERENCE);
    }
    if (failure instanceof PSQLException own
        && own.getServerErrorMessage() != null
        && "enum_in".equals(own.getServerErrorMessage().getRoutine())) {
      return Optional.of("Add that label in the target, with ALTER TYPE ... ADD VALUE.");
    }
    return state(failure).startsWith(BAD_VALUE)
        ? Optional.of("Give its column in the target a type that holds the value.")
        : Optional.empty();
  }

  private static @Nullable String fix(SQLException failure) {
    return state(failure).equals(NO_TABLE)
            && words(failure).contains('"' + Bookkeeping.SCHEMA + ".")
        ? Dialect.ON_LOST_BOOKKEEPING
        : FIXES.get(state(failure));
  }

  private static String words(SQLException failure) {
    return String.valueOf(failure.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("^(ERROR|FATAL): ", "")
        .replaceFirst("\\.$", "");
  }

  private static boolean isPassing(SQLException failure) {
    String state = state(failure);
    return state.isEmpty() || PASSING.stream().anyMatch(state::startsWith);
  }

  private static String state(SQLException failure) {
    return Objects.requireNonNullElse(failure.getSQLState(), "");
  }
}
