package dev.highwater.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.internal.Runner;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What a pipeline's counters say of changes that do not simply land. */
class CountsIT extends PipelineFixture {
  private final MeterRegistry meters = new SimpleMeterRegistry();

  @Override
  void prepare(Runner runner) {
    runner.meters(meters);
  }

  private double count(String name) {
    return meters.get("highwater.changes." + name).functionCounter().count();
  }

  @Test
  void onlyWhatTheMirrorRefusesOrHasHadIsNotApplied() {
    target.execute("create table items (id integer primary key, n integer)");
    beat();
    Change<Row> first = items.upsert("1", "1");
    publish(0, first);
    feed.publishRaw(0, "not json".getBytes(UTF_8));
    publish(0, items.upsert("2", "3000000000"));
    publish(0, items.upsert("3", "3"));
    publish(0, first);
    start(Highwater.pipeline("test").to(sink()).mirror("public.*"));
    awaitDrained();

    assertThat(count("received")).isEqualTo(4);
    assertThat(count("refused")).isEqualTo(2);
    assertThat(count("stale")).isEqualTo(1);
    assertThat(count("applied")).isEqualTo(2);
  }

  @Test
  void anUpdateThatTheFilterKeepsFromAParkingHandlerIsNotHandled() {
    AtomicBoolean failing = new AtomicBoolean(true);
    beat();
    publish(0, update("1", "5", "5"));
    publish(0, update("2", "5", "6"));
    publish(0, update("2", "6", "6"));
    start(
        Highwater.pipeline("test")
            .to(sink())
            .handlers(
                Handler.on("public.items")
                    .whenChanged("n")
                    .parkFailures()
                    .each(
                        change -> {
                          if (failing.get()) {
                            throw new IllegalStateException("not yet");
                          }
                        })));
    awaitDrained();
    assertThat(count("refused")).isEqualTo(2);
    assertThat(count("handled")).isZero();

    failing.set(false);
    awaitRows("select count(*) from highwater.parked", "0");
    eventually(() -> assertThat(count("handled")).isOne());
  }

  private Change<Row> update(String id, String from, String to) {
    Row before = ((Change.Upsert<Row>) items.upsert(id, from)).row();
    Change.Upsert<Row> after = (Change.Upsert<Row>) items.upsert(id, to);
    return new Change.Update<>(after.origin(), after.row(), Optional.of(before));
  }
}
