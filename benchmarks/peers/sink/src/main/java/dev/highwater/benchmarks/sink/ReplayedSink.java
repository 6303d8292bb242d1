package dev.highwater.benchmarks.sink;

import dev.highwater.benchmarks.shared.Event;
import dev.highwater.benchmarks.shared.Replay;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.sink.SinkRecord;

/** Debezium's JDBC sink with ready-made records, and one task for each lane. */
public final class ReplayedSink implements Replay.Writer<SinkRecord> {
  private final Records records;
  private final List<Task> tasks;

  private ReplayedSink(Replay replay) {
    records = new Records(replay.shape());
    tasks =
        IntStream.range(0, replay.lanes())
            .mapToObj(lane -> new Task(replay.url(), lane, replay.batch(), replay.rewrites()))
            .toList();
  }

  public static void main(String[] args) {
    Replay.serve(args[0], (replay, tables) -> new ReplayedSink(replay));
  }

  @Override
  public SinkRecord record(Event event, int number) {
    return records.of(event, number);
  }

  @Override
  public void write(int lane, List<SinkRecord> batch) {
    tasks.get(lane).put(batch);
  }

  @Override
  public void close() {
    tasks.forEach(Task::close);
  }
}
