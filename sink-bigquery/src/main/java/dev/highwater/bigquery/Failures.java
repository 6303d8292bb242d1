package dev.highwater.bigquery;

import com.google.cloud.bigquery.BigQueryException;
import dev.highwater.spi.SinkException;
import io.grpc.Status;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says which of BigQuery's failures pass, and what to do about the others. */
final class Failures {
  private static final Set<String> PASSING_REASONS =
      Set.of(
          "rateLimitExceeded",
          "jobRateLimitExceeded",
          "quotaExceeded",
          "backendError",
          "jobBackendError",
          "internalError",
          "jobInternalError",
          "tableUnavailable",
          "timeout");
  static final String ROLES =
      "\nGrant the account roles/bigquery.dataEditor on the dataset and roles/bigquery.jobUser on the project. Creating the dataset takes roles/bigquery.user.";
  private static final String SIGN_IN =
      "\nRenew the credentials: check GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login.";

  private Failures() {}

  static SinkException of(String action, BigQueryException failure) {
    int code = failure.getCode();
    String reason = String.valueOf(failure.getReason());
    String message = "BigQuery could not " + action + ": " + failure.getMessage();
    boolean unanswered = code == 0 && failure.getReason() == null;
    if (PASSING_REASONS.contains(reason)
        || unanswered
        || code >= 500
        || code == 408
        || code == 412
        || code == 429) {
      return passing(message, failure);
    }
    return blocking(
        message + (reason.equals("accessDenied") ? ROLES : code == 401 ? SIGN_IN : ""), failure);
  }

  static SinkException ofAppend(String table, Throwable failure) {
    String message = "BigQuery could not append to " + table + ": " + failure.getMessage();
    return switch (Status.fromThrowable(failure).getCode()) {
      case PERMISSION_DENIED -> blocking(message + ROLES, failure);
      case UNAUTHENTICATED -> blocking(message + SIGN_IN, failure);
      // A new column is refused for a while after it was added.
      case INVALID_ARGUMENT ->
          message.contains("more fields") ? passing(message, failure) : blocking(message, failure);
      default -> passing(message, failure);
    };
  }

  static SinkException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return passing("The wait for BigQuery was interrupted.", cause);
  }

  static SinkException passing(String message, @Nullable Throwable cause) {
    return new SinkException(SinkException.Kind.PASSING, message, cause);
  }

  private static SinkException blocking(String message, Throwable cause) {
    return new SinkException(SinkException.Kind.BLOCKING, message, cause);
  }
}
