package dev.highwater.benchmarks.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * One run of a sink alone. Every sink gets the same batches on the same number of threads.
 *
 * @param rewrites whether a row may change more than once
 */
public record Replay(String url, Path trace, Shape shape, boolean rewrites, int lanes, int batch) {
  /** A sink with an empty database, and its own type of record. */
  public interface Writer<R> extends AutoCloseable {
    /** Builds a record before the clock starts. {@code number} rises through the trace. */
    R record(Event event, int number);

    /** Returns once the batch is durable. Each lane has one thread. */
    void write(int lane, List<R> batch) throws Exception;
  }

  /** Makes the tables, and connects. */
  public interface Opener<R> {
    Writer<R> open(Replay replay, List<String> tables) throws Exception;
  }

  public List<String> request() {
    return Stream.of(url, trace, shape, rewrites, lanes, batch).map(String::valueOf).toList();
  }

  /** Answers each {@link #request} with the seconds that its writes took. */
  public static <R> void serve(String port, Opener<R> opener) {
    Worker.serve(
        port,
        request -> {
          Replay replay =
              new Replay(
                  request.get(0),
                  Path.of(request.get(1)),
                  Shape.valueOf(request.get(2)),
                  Boolean.parseBoolean(request.get(3)),
                  Integer.parseInt(request.get(4)),
                  Integer.parseInt(request.get(5)));
          return Double.toString(replay.run(opener));
        });
  }

  private <R> double run(Opener<R> opener) throws Exception {
    List<Event> events = Event.read(trace);
    List<String> tables = events.stream().map(Event::table).distinct().toList();
    int existing = (int) events.stream().filter(event -> event.transaction() == 0).count();
    try (Writer<R> writer = opener.open(this, tables)) {
      write(writer, deal(writer, events, 0, existing));
      List<List<R>> records = deal(writer, events, existing, events.size());
      // Or the first collections on the clock would copy the ready-made records.
      System.gc();
      long start = System.nanoTime();
      write(writer, records);
      return (System.nanoTime() - start) / 1e9;
    }
  }

  /** A row's key picks its lane, as it picks its queue. */
  private <R> List<List<R>> deal(Writer<R> writer, List<Event> events, int from, int to) {
    List<List<R>> dealt = Stream.<List<R>>generate(ArrayList::new).limit(lanes).toList();
    for (int i = from; i < to; i++) {
      CRC32 hash = new CRC32();
      hash.update(events.get(i).id().getBytes(UTF_8));
      dealt.get((int) (hash.getValue() % lanes)).add(writer.record(events.get(i), i + 1));
    }
    return dealt;
  }

  private <R> void write(Writer<R> writer, List<List<R>> dealt) throws Exception {
    List<Callable<Integer>> work = new ArrayList<>();
    for (int i = 0; i < lanes; i++) {
      int lane = i;
      List<R> records = dealt.get(lane);
      work.add(
          () -> {
            for (int from = 0; from < records.size(); from += batch) {
              writer.write(lane, records.subList(from, Math.min(from + batch, records.size())));
            }
            return lane;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(lanes);
    try {
      for (Future<Integer> lane : threads.invokeAll(work)) {
        lane.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
