package dev.highwater.bigquery;

import com.google.cloud.bigquery.BigQueryException;
import com.google.cloud.bigquery.JobException;
import dev.highwater.spi.SinkException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls BigQuery's REST API so that every failure leaves as a {@link SinkException}. */
final class Calls {
  private static final int ALREADY_EXISTS = 409;

  interface Call<T> {
    T run() throws InterruptedException;
  }

  private Calls() {}

  /** Returns null if what it would create is there already. */
  static <T> @Nullable T unlessPresent(String action, Supplier<T> create) {
    try {
      return create.get();
    } catch (BigQueryException e) {
      if (e.getCode() == ALREADY_EXISTS) {
        return null;
      }
      throw Failures.of(action, e);
    }
  }

  static <T> T call(String action, Call<T> call) {
    try {
      return call.run();
    } catch (BigQueryException e) {
      throw Failures.of(action, e);
    } catch (JobException e) {
      throw Failures.of(action, new BigQueryException(e.getErrors()));
    } catch (InterruptedException e) {
      throw Failures.interrupted(e);
    }
  }

  static <T> T present(@Nullable T thing, String name) {
    if (thing == null) {
      throw Failures.passing("BigQuery does not find " + name + ", which was just there.", null);
    }
    return thing;
  }
}
