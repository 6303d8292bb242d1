package dev.highwater.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.formats.Event;
import dev.highwater.runtime.Highwater;
import dev.highwater.spi.SinkSession;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The rounds in which a pipeline looks for incomplete tables, beside its queues' work. */
class IncompleteTablesIT extends PipelineFixture {
  /** Each round begins by asking the target for its dropped tables. */
  private void start(Consumer<Set<?>> afterAsking) {
    start(
        Highwater.pipeline("test")
            .to(consumer -> watched(sink().open(consumer), afterAsking))
            .mirror("public.*")
            .noAutomaticBackfill());
  }

  private static SinkSession watched(SinkSession session, Consumer<Set<?>> afterAsking) {
    InvocationHandler watcher =
        (unused, method, arguments) -> {
          try {
            Object result = method.invoke(session, arguments);
            if (method.getName().equals("droppedTables")) {
              afterAsking.accept((Set<?>) result);
            }
            return result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (SinkSession)
        Proxy.newProxyInstance(
            SinkSession.class.getClassLoader(), new Class<?>[] {SinkSession.class}, watcher);
  }

  /** Lets a whole round pass in which only the first queue has a heartbeat. */
  private void passRoundWithFirstQueue(AtomicInteger rounds) {
    awaitDrained();
    int goal = rounds.get() + 3;
    eventually(
        () -> {
          feed.publish(0, heartbeat());
          assertThat(rounds).hasValueGreaterThanOrEqualTo(goal);
        });
  }

  @Test
  void aTableStaysIncompleteWhileTheQueueThatLacksItIsSilent() {
    AtomicInteger rounds = new AtomicInteger();
    backfill(1, () -> feed.loseOne(1), "2");
    start(dropped -> rounds.incrementAndGet());
    beatUntil(() -> assertThat(pipeline.status().incomplete()).isNotEmpty());

    passRoundWithFirstQueue(rounds);

    assertThat(pipeline.status().incomplete()).containsExactly(items.schema.name());
  }

  @Test
  void aHoleIsFoundInAQueueThatAlwaysLagsAndSkipsRounds() {
    AtomicInteger rounds = new AtomicInteger();
    backfill(1, () -> feed.loseOne(1), "2");
    start(dropped -> rounds.incrementAndGet());

    for (int turn = 0; turn < 2; turn++) {
      Event late = heartbeat();
      feed.publish(0, heartbeat());
      feed.publish(1, late);
      passRoundWithFirstQueue(rounds);
    }

    assertThat(pipeline.status().incomplete()).containsExactly(items.schema.name());
  }

  @Test
  void aBackfillThatArrivesJustAsItsTableIsFoundDroppedCounts() {
    AtomicBoolean arrived = new AtomicBoolean();
    backfill(1, () -> {}, "1");
    start(
        dropped -> {
          if (!dropped.isEmpty() && !arrived.get()) {
            backfill(2, () -> {}, "2");
            awaitDrained();
            arrived.set(true);
          }
        });
    beatUntil(() -> assertThat(pipeline.highWaterMark(items.schema.name())).isPresent());

    target.execute("drop table items");

    beatUntil(() -> assertThat(arrived).isTrue());
    beatUntil(() -> assertThat(pipeline.highWaterMark(items.schema.name())).isPresent());
    assertThat(target.query("select id from items")).containsExactly("2");
  }
}
