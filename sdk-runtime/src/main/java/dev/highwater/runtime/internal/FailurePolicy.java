package dev.highwater.runtime.internal;

import dev.highwater.spi.SinkException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Decides when work on the target is tried. A passing failure is retried at once a few times, and a
 * run of them opens a circuit breaker that all queues share. Any other failure pauses only the
 * activity that met it. Nothing is ever given up: the caller comes back.
 */
final class FailurePolicy {
  private static final IntervalFunction BLOCKED_PAUSES =
      IntervalFunction.ofExponentialBackoff(Duration.ofMillis(100), 2, Duration.ofSeconds(5));

  private record Pause(int failures, Instant until) {}

  private final Clock clock;
  private final Health health;
  private final Retry retry;
  private final CircuitBreaker breaker;
  private final Map<String, Pause> pauses = new ConcurrentHashMap<>();
  private volatile String lastOutage = "";

  FailurePolicy(Plan plan, Health health) {
    this.clock = plan.clock();
    this.health = health;
    this.retry =
        Retry.of(
            plan.name(),
            RetryConfig.custom()
                .maxAttempts(3)
                .intervalFunction(
                    IntervalFunction.ofExponentialRandomBackoff(Duration.ofMillis(25), 3))
                .retryOnException(FailurePolicy::isPassing)
                .build());
    this.breaker =
        CircuitBreaker.of(
            plan.name(),
            CircuitBreakerConfig.custom()
                .clock(clock)
                .slidingWindow(6, 6, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
                .failureRateThreshold(100)
                .slowCallDurationThreshold(Duration.ofDays(1))
                .permittedNumberOfCallsInHalfOpenState(1)
                .waitIntervalFunctionInOpenState(
                    IntervalFunction.ofExponentialBackoff(
                        Duration.ofMillis(500), 2, Duration.ofSeconds(5)))
                .recordException(FailurePolicy::isPassing)
                .writableStackTraceEnabled(false)
                .build());
  }

  private static boolean isPassing(Throwable failure) {
    return failure instanceof SinkException sink && sink.kind() == SinkException.Kind.PASSING;
  }

  /** Whether a run of passing failures holds all work back, but for a trial now and then. */
  boolean isBreakerOpen() {
    return breaker.getState() != CircuitBreaker.State.CLOSED;
  }

  boolean isPaused(String activity) {
    Pause pause = pauses.get(activity);
    return pause != null && clock.instant().isBefore(pause.until());
  }

  /** Returns the work's result, or nothing if it has to be tried again later. */
  <T> Optional<T> attempt(String activity, Supplier<T> work) {
    if (isPaused(activity)) {
      return Optional.empty();
    }
    try {
      T result = retry.executeSupplier(() -> breaker.executeSupplier(() -> noting(work)));
      pauses.remove(activity);
      health.fine(activity);
      return Optional.of(result);
    } catch (RuntimeException | Error e) {
      if (e instanceof CallNotPermittedException || isPassing(e)) {
        health.waiting(activity, lastOutage);
      } else {
        block(activity, e);
      }
      return Optional.empty();
    }
  }

  private void block(String activity, Throwable failure) {
    boolean foreseen = failure instanceof SinkException || failure instanceof HandlerFailure;
    String message = foreseen ? String.valueOf(failure.getMessage()) : failure.toString();
    pauses.compute(
        activity,
        (unused, last) -> {
          int failures = last == null ? 1 : last.failures() + 1;
          return new Pause(failures, clock.instant().plusMillis(BLOCKED_PAUSES.apply(failures)));
        });
    health.blocked(
        activity,
        message,
        failure instanceof SinkException ? null : foreseen ? failure.getCause() : failure);
  }

  /** Returns whether the work was done. */
  boolean run(String activity, Runnable work) {
    return attempt(
            activity,
            () -> {
              work.run();
              return true;
            })
        .isPresent();
  }

  private <T> T noting(Supplier<T> work) {
    try {
      return work.get();
    } catch (SinkException e) {
      if (isPassing(e)) {
        lastOutage = String.valueOf(e.getMessage());
      }
      throw e;
    }
  }
}
