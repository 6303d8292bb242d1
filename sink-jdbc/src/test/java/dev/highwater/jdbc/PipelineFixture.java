package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.highwater.Change;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.formats.Event;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.internal.ManualFeed;
import dev.highwater.runtime.internal.Plan;
import dev.highwater.runtime.internal.Runner;
import dev.highwater.runtime.internal.RunnerThread;
import dev.highwater.test.MemoryFeed;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** A real pipeline on two queues in memory, in which the test plays the agent. */
abstract class PipelineFixture extends SinkFixture {
  final SourceTable items = new SourceTable("public.items", "id:integer", "n:bigint");
  final MemoryFeed feed = new MemoryFeed(2, 100);
  final Clock clock = new FastClock();
  Pipeline pipeline;

  /** Runs twenty times as fast as the wall's, so that pauses and rounds of upkeep pass quickly. */
  private static final class FastClock extends Clock {
    private final long start = System.nanoTime();

    @Override
    public Instant instant() {
      return Instant.EPOCH.plusNanos(20 * (System.nanoTime() - start));
    }

    @Override
    public ZoneOffset getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return this;
    }
  }

  void start(Highwater builder) {
    pipeline =
        builder
            .from(
                new ManualFeed() {
                  @Override
                  public Session open(String consumer, String targetId) {
                    return feed.open(consumer, targetId);
                  }

                  @Override
                  public Clock clock() {
                    return clock;
                  }

                  @Override
                  public Pipeline drive(Plan plan, Runner runner) {
                    prepare(runner);
                    return RunnerThread.start(plan, runner);
                  }
                })
            .start();
  }

  /** Is called before the pipeline's first step. */
  void prepare(Runner runner) {}

  @AfterEach
  void stop() {
    if (pipeline != null) {
      pipeline.close();
    }
  }

  static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(20))
        .pollInterval(Duration.ofMillis(20))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }

  void awaitRows(String query, String... rows) {
    eventually(() -> assertThat(target.query(query)).containsExactly(rows));
  }

  /** Waits until one reading of the status shows this state, and one problem with these words. */
  void awaitProblem(Pipeline.State state, String... words) {
    eventually(
        () -> {
          Pipeline.Status status = pipeline.status();
          assertThat(status.problems()).singleElement().asString().contains(words);
          assertThat(status.state()).isEqualTo(state);
        });
  }

  void awaitDrained() {
    eventually(() -> assertThat(feed.isDrained()).isTrue());
  }

  void publish(int queue, Change<Row> change) {
    feed.publish(queue, new Event.Changed(change));
  }

  Event heartbeat() {
    Position now = SourceTable.now();
    // Dated ahead, or on this clock the agent would count as silent a quarter of a second later.
    Instant sentAt = clock.instant().plus(Duration.ofDays(1));
    return new Event.Heartbeat(
        now, now, sentAt, List.of(items.schema.name()), List.of(), List.of(), List.of());
  }

  void beat() {
    feed.broadcast(heartbeat());
  }

  void beatUntil(ThrowingRunnable assertion) {
    eventually(
        () -> {
          beat();
          assertion.run();
        });
  }

  void backfill(long id, Runnable meanwhile, String... keys) {
    feed.broadcast(new Event.EpochStart(1));
    feed.broadcast(new Event.BackfillBegin(id, items.schema));
    Position snapshot = SourceTable.now();
    meanwhile.run();
    Stream.of(keys).forEach(key -> feed.publish(items.backfilled(snapshot, key, "0")));
    feed.broadcast(new Event.BackfillEnd(id, items.schema.name(), snapshot));
  }
}
