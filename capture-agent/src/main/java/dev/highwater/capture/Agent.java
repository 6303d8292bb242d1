package dev.highwater.capture;

import dev.highwater.capture.spi.Source;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running capture. It confirms nothing to the source that the broker has not stored. */
public final class Agent implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final String name;
  private final Supervisor supervisor;
  private final CompletableFuture<@Nullable Throwable> ending = new CompletableFuture<>();
  private final Thread thread;

  private Agent(String name, Supervisor supervisor) {
    this.name = name;
    this.supervisor = supervisor;
    this.thread = new Thread(this::work, "highwater-capture-" + name);
  }

  static Agent start(Settings settings, Source source, Queues queues, StateStore store) {
    Agent agent = new Agent(settings.name(), new Supervisor(settings, source, queues, store));
    agent.thread.start();
    return agent;
  }

  private void work() {
    try {
      supervisor.run();
      LOG.info("Capture has stopped.");
      ending.complete(null);
    } catch (CaptureRefusedException refusal) {
      LOG.error("Capture has stopped.\n{}", refusal.getMessage());
      ending.complete(refusal);
    } catch (RuntimeException | Error unexpected) {
      LOG.error("Capture has stopped on an unexpected failure.", unexpected);
      ending.complete(unexpected);
    }
  }

  /**
   * Registers the agent's meters, in place of those of an earlier agent of its name. Until it
   * stops, it then asks the source about its log every few seconds, also while the broker is away.
   * Reading a meter never waits for a server.
   */
  public Agent meters(MeterRegistry registry) {
    new AgentMeters(name, registry, supervisor).bindUntil(ending, () -> holdUp().isEmpty());
    return this;
  }

  /** Returns why the agent is not publishing now, or nothing while it is. */
  public Optional<String> holdUp() {
    return ending.isDone() ? Optional.of("Capture has stopped.") : supervisor.holdUp();
  }

  /**
   * Blocks until the agent has been closed.
   *
   * @throws CaptureRefusedException if it gave up
   */
  public void await() throws InterruptedException {
    thread.join();
    Throwable failure = ending.join();
    if (failure instanceof CaptureRefusedException refusal) {
      throw refusal;
    }
    if (failure != null) {
      throw new IllegalStateException("Capture has stopped: " + failure, failure);
    }
  }

  /** Publishes what it holds if the broker takes it, saves its state, confirms, and stops. */
  @Override
  public void close() {
    supervisor.stop();
    try {
      thread.join(GRACE.toMillis());
      if (thread.isAlive()) {
        // Safe at any moment: to the next start it looks like a crash.
        thread.interrupt();
        supervisor.abort();
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
