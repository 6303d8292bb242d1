package dev.highwater.capture.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.highwater.capture.CaptureRefusedException;
import dev.highwater.capture.spi.Outage;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges what has stopped an {@link Engine}: an outage, a lost log, or something for a person. */
final class EngineFailure {
  private static final Logger LOG = LoggerFactory.getLogger(EngineFailure.class);
  private static final int CANNOT_READ_BINLOG = 1236;

  private EngineFailure() {}

  /** Takes {@code hasHistory} unless Debezium was still reading the tables' definitions. */
  static RuntimeException of(Throwable failed, boolean hasHistory) {
    Throwable root = failed;
    boolean passing = false;

    for (Throwable cause = failed; cause != null; cause = cause.getCause()) {
      root = cause;
      if (cause instanceof Outage || cause instanceof CaptureRefusedException) {
        return (RuntimeException) cause;
      }
      if (cause instanceof OutOfMemoryError) {
        return new CaptureRefusedException(
            "The agent ran out of memory while it read the binlog. It holds one whole event: a large row, or a compressed transaction in its compressed form.",
            "Start it with a larger heap, by -Xmx in JAVA_OPTS. Transactions that are logged without binlog_transaction_compression may have any size.");
      }
      if (cause instanceof VirtualMachineError || cause instanceof LinkageError) {
        return new IllegalStateException("Reading the binlog failed.", cause);
      }
      if (cause instanceof ServerException server && server.getErrorCode() == CANNOT_READ_BINLOG) {
        return new LostLog(
            "the source cannot send its binlog: "
                + Outage.sentenceOf(server.getMessage()).replaceFirst("\\.$", ""));
      }
      if (cause instanceof IOException
          || cause instanceof SQLException
          || cause instanceof TimeoutException
          || cause instanceof InterruptedException) {
        passing = true;
      }
    }
    LOG.debug("Debezium has stopped.", failed);
    if (passing || isValidation(root)) {
      return new Outage(
          "The binlog cannot be read: " + Outage.sentenceOf(root.getMessage()), failed);
    }
    if (hasHistory) {
      return new LostLog("its binlog cannot be followed: " + root);
    }
    return new CaptureRefusedException(
        "Debezium cannot read the definitions of the source's tables: " + root,
        "Capture only databases whose tables it can read. Its log at level DEBUG names the table.");
  }

  /** Debezium reports a failed test of the connection as a wrong configuration, with no cause. */
  private static boolean isValidation(Throwable root) {
    return String.valueOf(root.getMessage()).contains("Connector configuration is not valid");
  }
}
