package dev.highwater.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.highwater.cli.DebeziumRun.Form;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.runtime.RocketMq;
import dev.highwater.servers.LocalBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows each way of docs/migrating.md while the source is written. */
class MigrationTrial {
  private static final int KEPT = 50;

  /** Debezium sends one message at a time, and would fall ever further behind a faster writer. */
  private static final Duration PACE = Duration.ofMillis(30);

  @TempDir Path dir;
  private final Set<String> handled = ConcurrentHashMap.newKeySet();
  private Commands commands;
  private DebeziumRun run;
  private CompletableFuture<Void> writer;
  private volatile boolean writing = true;
  private volatile int written;

  @Test
  void takingOverTheSlotAndTheTopicLosesNothing() throws Exception {
    Pipeline pipeline = begin(true, false);
    String yaml = onDebeziumsTopic(translated());

    run.debezium.stop();
    awaitWrites();
    startAgent(yaml);

    end(pipeline);
    assertThat(handled).containsAll(everyChange());
  }

  @Test
  void aMySqlMirrorHealsWhatNobodyStreamed() throws Exception {
    Pipeline pipeline = begin(false, false);
    String yaml = onDebeziumsTopic(translated());

    run.debezium.stop();
    run.pair.execute("DELETE FROM wide WHERE id = 12");
    awaitWrites();
    startAgent(yaml);

    end(pipeline);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void overlappingOnANewTopicLosesNothing(boolean postgres) throws Exception {
    Pipeline old = begin(postgres, true);
    String topic = run.pair.name() + "-highwater";

    startAgent(translated().replaceAll("(?m)^  (slot|publication): .*\n", ""));
    run.debezium.awaitSent(run.mark());
    run.debezium.stop();
    run.awaitRead();
    // The handlers commit each batch after the mirror.
    Plant.catchUp(old);
    awaitWrites();
    Pipeline pipeline =
        start(
            Highwater.pipeline(run.pair.name())
                .from(RocketMq.at(LocalBroker.shared().nameServer()).topic(topic))
                .to(run.pair.sink())
                .mirror(run.pair.schema() + ".*"));
    if (postgres) {
      run.pair.execute(
          "SELECT pg_drop_replication_slot('" + run.connector.get("slot.name") + "')",
          "DROP PUBLICATION dbz_publication");
    }

    end(pipeline);
    assertThat(handled).containsAll(everyChange());
  }

  private Pipeline begin(boolean postgres, boolean flattened) throws Exception {
    commands = new Commands(dir);
    run =
        new DebeziumRun(
            dir,
            new Form(postgres, flattened, true, "precise", "adaptive_time_microseconds"),
            Map.of("provide.transaction.metadata", "false"));
    run.addWideRows(10);
    Pipeline pipeline = start(run.mirror());
    run.startStreaming();
    writer = CompletableFuture.runAsync(this::write, work -> new Thread(work, "writer").start());
    awaitWrites();
    run.debezium.awaitSent(run.mark());
    return pipeline;
  }

  private Pipeline start(Highwater pipeline) {
    return run.start(
        pipeline.handlers(
            Handler.on(run.pair.schema() + ".orders")
                .each(
                    change ->
                        handled.add(
                            change.operation() + " " + change.key().get("id", Integer.class)))));
  }

  /** Each row is inserted, updated and, a while later, deleted. */
  private void write() {
    for (int id = 1; writing; id++) {
      run.pair.execute(
          "INSERT INTO orders (id) VALUES (" + id + ")",
          "UPDATE orders SET status = 'paid' WHERE id = " + id,
          "DELETE FROM orders WHERE id = " + (id - KEPT));
      written = id;
      LockSupport.parkNanos(PACE.toNanos());
    }
  }

  private List<String> everyChange() {
    return IntStream.rangeClosed(1, written)
        .boxed()
        .flatMap(
            id ->
                Stream.of("INSERT " + id, "UPDATE " + id, "DELETE " + id)
                    .limit(id > written - KEPT ? 2 : 3))
        .toList();
  }

  private void awaitWrites() {
    int goal = written + KEPT / 2;
    Mirror.patiently().until(() -> written >= goal);
  }

  private String translated() throws IOException {
    Init init =
        Init.with(
            "--from-debezium",
            commands.file("connector.json", new ObjectMapper().writeValueAsString(run.connector)),
            "--rocketmq",
            LocalBroker.shared().nameServer());
    assertThat(init.status()).as(init.err()).isZero();
    return init.out();
  }

  private String onDebeziumsTopic(String yaml) {
    return yaml.replace("\nrocketmq:\n", "\nrocketmq:\n  topic: " + run.pair.name() + "\n");
  }

  private void startAgent(String yaml) {
    commands.start("capture", commands.file("agent.yaml", yaml)).awaitOutput("Starting epoch");
  }

  private void end(Pipeline pipeline) throws InterruptedException {
    run.addWideRows(20);
    awaitWrites();
    stopWriting();
    Mirror.patiently().until(() -> !pipeline.readsOtherProducers());
    Plant.catchUp(pipeline);
    run.assertEqual();
  }

  private void stopWriting() {
    writing = false;
    if (writer != null) {
      writer.join();
    }
  }

  @AfterEach
  void close() throws IOException {
    try (DebeziumRun closedLast = run;
        Commands closedFirst = commands) {
      stopWriting();
    }
  }
}
