package dev.highwater.capture.postgres;

import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.internal.Login;
import dev.highwater.capture.spi.Outage;
import java.sql.SQLException;
import org.postgresql.util.PSQLException;

/** A failure of the server or of the way to it. */
final class SqlFailure extends Outage {
  static final String NO_PRIVILEGE = "42501";
  static final String UNDEFINED_OBJECT = "42704";
  static final String LOCK_TIMEOUT = "55P03";
  static final String TOO_MANY_CONNECTIONS = "53300";
  static final String NO_FREE_SLOT = "53400";
  static final String NO_SUCH_FILE = "58P01";

  private static final long serialVersionUID = 1;

  private final String state;

  SqlFailure(Login login, SQLException cause) {
    super("PostgreSQL at " + login + ": " + sentence(cause), cause);
    this.state = String.valueOf(cause.getSQLState());
  }

  private static String sentence(SQLException cause) {
    String text = cause.getMessage();
    if (cause instanceof PSQLException driver && driver.getServerErrorMessage() != null) {
      text = driver.getServerErrorMessage().getMessage();
    }
    return sentenceOf(text);
  }

  boolean is(String sqlState) {
    return state.equals(sqlState);
  }

  /**
   * Whether a table, column, type or operator that the statement names is no longer what it was.
   */
  boolean isOutdatedStatement() {
    return (state.startsWith("42") && !is(NO_PRIVILEGE)) || is("3F000") || is("22P02");
  }

  /** Whether a value in the statement is none of its type. */
  boolean isBadData() {
    return state.startsWith("22");
  }

  /** Whether the server would not read a text as a value of the type that was named. */
  boolean isRefusedValue() {
    return isOutdatedStatement() || is(NO_PRIVILEGE) || isBadData() || state.startsWith("23");
  }

  /** Returns a refusal if reading rows will fail like this until a person acts, or else this. */
  RuntimeException whileReading(Object what) {
    String problem = "The agent cannot read " + what + ". " + getMessage();
    if (is(NO_PRIVILEGE)) {
      return new CaptureRefusedException(problem, "Grant that to the agent's user.");
    }
    if (is("22021") || is("22P05")) {
      return new CaptureRefusedException(
          problem,
          "Correct the text that has no form in UTF-8. If it is in the log, also drop the replication slot to have every table copied again.");
    }
    return this;
  }
}
