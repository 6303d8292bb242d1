package dev.highwater.runtime.internal;

import dev.highwater.spi.Dedupe;
import dev.highwater.spi.SinkException;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A store of marks that the pipeline can do without. A circuit breaker keeps an outage from slowing
 * every batch.
 */
final class OptionalStore {
  private static final Logger LOG = LoggerFactory.getLogger(OptionalStore.class);

  private final String pipeline;
  private final Dedupe.Session session;
  private final CircuitBreaker breaker;
  private final AtomicBoolean down = new AtomicBoolean();

  OptionalStore(Plan plan, Dedupe.Session session) {
    this.pipeline = plan.name();
    this.session = session;
    this.breaker =
        CircuitBreaker.of(
            plan.name() + "-dedupe",
            CircuitBreakerConfig.custom()
                .clock(plan.clock())
                .slidingWindow(4, 2, CircuitBreakerConfig.SlidingWindowType.COUNT_BASED)
                .permittedNumberOfCallsInHalfOpenState(1)
                .waitDurationInOpenState(Duration.ofSeconds(10))
                .writableStackTraceEnabled(false)
                .build());
  }

  /** Returns the answer, or nothing while the store is down. */
  <T> Optional<T> ask(Function<Dedupe.Session, T> question) {
    try {
      T answer = breaker.executeSupplier(() -> question.apply(session));
      if (down.compareAndSet(true, false)) {
        LOG.info("Pipeline {} deduplicates again.", pipeline);
      }
      return Optional.of(answer);
    } catch (CallNotPermittedException e) {
      return Optional.empty();
    } catch (SinkException e) {
      if (down.compareAndSet(false, true)) {
        LOG.warn("Pipeline {} goes on without deduplication. {}", pipeline, e.getMessage());
      }
      return Optional.empty();
    }
  }

  /** Is dropped while the store is down. */
  void tell(Consumer<Dedupe.Session> news) {
    var unused =
        ask(
            store -> {
              news.accept(store);
              return true;
            });
  }
}
