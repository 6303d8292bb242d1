package dev.highwater.benchmarks.sink;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.benchmarks.shared.Topic;
import dev.highwater.benchmarks.shared.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.rocketmq.common.message.MessageExt;

/** Debezium's JDBC sink with one task for each queue of a topic. It stores no offsets. */
public final class TopicSink {
  private final ReadWriteLock writing = new ReentrantReadWriteLock();
  private final String url;
  private final Topic topic;
  private final Shape shape;
  private final boolean rewrites;
  private final int batchSize;

  private TopicSink(String[] args) throws Exception {
    url = args[0];
    topic = new Topic(args[1], args[2]);
    shape = Shape.valueOf(args[3]);
    rewrites = Boolean.parseBoolean(args[4]);
    batchSize = Integer.parseInt(args[5]);
  }

  /** Takes the target's URL, name server, topic, shape, whether keys repeat, and batch size. */
  public static void main(String[] args) throws Exception {
    TopicSink sink = new TopicSink(args);
    // A batch is several transactions, so a stop has to wait for those under way.
    Runtime.getRuntime().addShutdownHook(new Thread(sink.writing.writeLock()::lock));
    for (int i = 0; i < Topic.QUEUES; i++) {
      int queue = i;
      new Thread(() -> sink.follow(queue), "queue-" + queue).start();
    }
  }

  private void follow(int queue) {
    try (Task task = new Task(url, queue, batchSize, rewrites)) {
      Records records = new Records(shape);
      for (long offset = 0; ; ) {
        List<SinkRecord> batch = gather(queue, offset, records);
        if (batch.isEmpty()) {
          Thread.sleep(20);
        } else {
          put(task, batch);
          offset += batch.size();
        }
      }
    } catch (Exception | Error e) {
      Worker.fail(e);
    }
  }

  private List<SinkRecord> gather(int queue, long offset, Records records) throws Exception {
    List<SinkRecord> batch = new ArrayList<>();
    while (batch.size() < batchSize) {
      List<MessageExt> messages =
          topic.read(queue, offset + batch.size(), batchSize - batch.size());
      if (messages.isEmpty()) {
        break;
      }
      messages.forEach(message -> batch.add(records.of(message)));
    }
    return batch;
  }

  private void put(Task task, List<SinkRecord> batch) {
    writing.readLock().lock();
    try {
      task.put(batch);
    } finally {
      writing.readLock().unlock();
    }
  }
}
