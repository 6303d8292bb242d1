package dev.highwater.capture;

import dev.highwater.capture.spi.Outage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Repeats a send for a few seconds, since a broker that is only busy should not end a run. */
final class PatientQueues implements Queues {
  private static final Duration PATIENCE = Duration.ofSeconds(4);
  private static final long LONGEST_PAUSE_MILLIS = 500;

  private final Queues queues;
  private final Stop stop;

  PatientQueues(Queues queues, Stop stop) {
    this.queues = queues;
    this.stop = stop;
  }

  @Override
  public void send(String queue, List<Outgoing> batch) {
    long started = System.nanoTime();
    for (long pause = 10; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        queues.send(queue, batch);
        return;
      } catch (Outage outage) {
        if (System.nanoTime() - started > PATIENCE.toNanos() || !stop.pause(pause)) {
          throw outage;
        }
      }
    }
  }

  @Override
  public Executor senders() {
    return queues.senders();
  }

  @Override
  public String topic() {
    return queues.topic();
  }

  @Override
  public List<String> find(List<String> pinned) {
    return queues.find(pinned);
  }

  @Override
  public List<String> create() {
    return queues.create();
  }

  @Override
  public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
    return queues.latestSignals(read);
  }

  @Override
  public Requests requests(Map<String, Long> offsets) {
    return queues.requests(offsets);
  }

  @Override
  public void close() {
    queues.close();
  }
}
