package dev.highwater.benchmarks.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.benchmarks.shared.Topic;
import dev.highwater.benchmarks.shared.Worker;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.rocketmq.common.message.Message;
import org.jspecify.annotations.Nullable;

/**
 * Sends a batch to all queues at once while the engine converts the next. An offset is committed
 * only when the broker has all before it.
 */
final class Sender
    implements DebeziumEngine.ChangeConsumer<ChangeEvent<byte[], byte[]>>, AutoCloseable {
  private static final int BATCH_BYTES = 2 << 20;

  private final Topic topic;
  private final ExecutorService threads = Executors.newFixedThreadPool(Topic.QUEUES);
  private final List<CompletableFuture<Void>> inFlight = new ArrayList<>();
  private @Nullable ChangeEvent<byte[], byte[]> lastInFlight;

  Sender(Topic topic) {
    this.topic = topic;
  }

  @Override
  public void handleBatch(
      List<ChangeEvent<byte[], byte[]>> events,
      DebeziumEngine.RecordCommitter<ChangeEvent<byte[], byte[]>> committer)
      throws InterruptedException {
    List<List<Message>> queues =
        Stream.<List<Message>>generate(ArrayList::new).limit(Topic.QUEUES).toList();
    for (ChangeEvent<byte[], byte[]> event : events) {
      String key = new String(event.key(), UTF_8);
      String table = event.destination().substring(event.destination().indexOf('.') + 1);
      queues
          .get(Math.floorMod(key.hashCode(), Topic.QUEUES))
          .add(new Message(topic.name(), table, key, event.value()));
    }
    inFlight.forEach(CompletableFuture::join);
    inFlight.clear();
    if (lastInFlight != null) {
      committer.markProcessed(lastInFlight);
      committer.markBatchFinished();
    }
    lastInFlight = events.isEmpty() ? null : events.get(events.size() - 1);
    for (int i = 0; i < Topic.QUEUES; i++) {
      int queue = i;
      inFlight.add(CompletableFuture.runAsync(() -> send(queue, queues.get(queue)), threads));
    }
  }

  private void send(int queue, List<Message> messages) {
    try {
      int from = 0;
      int bytes = 0;
      for (int to = 1; to <= messages.size(); to++) {
        bytes += messages.get(to - 1).getBody().length;
        if (bytes >= BATCH_BYTES || to == messages.size()) {
          topic.send(queue, messages.subList(from, to));
          from = to;
          bytes = 0;
        }
      }
    } catch (Exception e) {
      Worker.fail(e);
    }
  }

  @Override
  public void close() {
    inFlight.forEach(CompletableFuture::join);
    threads.shutdown();
    topic.close();
  }
}
