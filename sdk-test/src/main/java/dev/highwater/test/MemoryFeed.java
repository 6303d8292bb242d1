package dev.highwater.test;

import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.formats.BackfillRequest;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageEncoder;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sequence;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Queues in memory, for running a real pipeline with no broker. Each queue is delivered on a thread
 * of its own, from the offset that the target names, and follows the pipeline's verdicts.
 */
public final class MemoryFeed implements Feed {
  private static final long PAUSE_MILLIS = 10;

  private final MessageEncoder encoder = new MessageEncoder("memory");
  private final List<List<byte[]>> queues = new ArrayList<>();
  private final List<Sequence> last = new ArrayList<>();
  private final List<BackfillRequest> requests = new CopyOnWriteArrayList<>();
  private final String id = UUID.randomUUID().toString();
  private final long[] delivered;
  private final int batchSize;

  public MemoryFeed(int queueCount, int batchSize) {
    this.batchSize = batchSize;
    this.delivered = new long[queueCount];
    for (int i = 0; i < queueCount; i++) {
      queues.add(new ArrayList<>());
      last.add(Sequence.NONE);
    }
  }

  /** Adds a change as the agent would: to its key's queue, or a truncate to all. */
  public void publish(Change<Row> change) {
    if (change instanceof Change.Truncate) {
      broadcast(new Event.Changed(change));
    } else {
      publish(change.key().bucket(queues.size()), new Event.Changed(change));
    }
  }

  public void broadcast(Event event) {
    for (int queue = 0; queue < queues.size(); queue++) {
      publish(queue, event);
    }
  }

  public synchronized void publish(int queue, Event event) {
    publishRaw(queue, encoder.encode(new Envelope(event, nextLink(queue))));
  }

  /** Adds bytes from outside the agent's chain. */
  public synchronized void publishRaw(int queue, byte[] body) {
    queues.get(queue).add(body.clone());
    notifyAll();
  }

  /** Leaves a hole, as if a message had been sent and lost. */
  public synchronized void loseOne(int queue) {
    nextLink(queue);
  }

  private Link nextLink(int queue) {
    Sequence previous = last.get(queue);
    Sequence next = new Sequence(1, previous.number() + 1);
    last.set(queue, next);
    return new Link(next, previous, queues.size());
  }

  /** Whether the pipeline has committed every message. */
  public synchronized boolean isDrained() {
    return IntStream.range(0, queues.size())
        .allMatch(queue -> delivered[queue] >= queues.get(queue).size());
  }

  /** Returns the backfills that pipelines have asked for. */
  public List<BackfillRequest> requests() {
    return List.copyOf(requests);
  }

  @Override
  public Session open(String consumer, String targetId) {
    return new MemorySession();
  }

  private final class MemorySession implements Session {
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final List<CompletableFuture<Void>> readers = new ArrayList<>();

    @Override
    public String id() {
      return id;
    }

    @Override
    public void subscribe(Receiver receiver, boolean share) {
      for (int i = 0; i < queues.size(); i++) {
        int queue = i;
        readers.add(
            CompletableFuture.runAsync(
                () -> deliver(queue, receiver, open),
                work -> new Thread(work, "memory-feed-" + queue).start()));
      }
    }

    @Override
    public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
      List<byte[]> messages;
      synchronized (MemoryFeed.this) {
        messages = new ArrayList<>(queues.get(0));
      }
      Collections.reverse(messages);
      return messages.stream().flatMap(body -> read.apply(body).stream()).limit(1).toList();
    }

    @Override
    public void request(byte[] body) {
      try {
        requests.add(BackfillRequest.decode(body));
      } catch (UnreadableMessageException e) {
        throw new IllegalArgumentException(e);
      }
    }

    /** Messages here have no time, so a replay takes them all. */
    @Override
    public Map<String, Long> offsetsAt(Instant time) {
      return IntStream.range(0, queues.size())
          .boxed()
          .collect(Collectors.toMap(MemoryFeed::idOf, queue -> 0L));
    }

    @Override
    public Map<String, Extent> extents() {
      synchronized (MemoryFeed.this) {
        return IntStream.range(0, queues.size())
            .boxed()
            .collect(
                Collectors.toMap(
                    MemoryFeed::idOf, queue -> new Extent(0, queues.get(queue).size())));
      }
    }

    @Override
    public void close() {
      open.set(false);
      readers.forEach(CompletableFuture::join);
    }
  }

  private static String idOf(int queue) {
    return "memory/" + queue;
  }

  private synchronized long acknowledged(int queue) {
    return Math.max(0, delivered[queue]);
  }

  private void deliver(int queue, Receiver receiver, AtomicBoolean open) {

    long offset = -1;
    while (open.get()) {
      if (offset < 0) {
        offset = receiver.startOf(idOf(queue), () -> acknowledged(queue)).orElse(-1);
      }
      List<Delivery> batch = read(queue, offset);
      Verdict verdict = batch.isEmpty() ? Verdict.AGAIN : receiver.receive(idOf(queue), batch);
      switch (verdict) {
        case DONE, HELD -> offset += batch.size();
        case REWIND -> offset = -1;
        case AGAIN -> pause();
      }
    }
  }

  private synchronized List<Delivery> read(int queue, long offset) {
    delivered[queue] = offset;
    List<byte[]> messages = queues.get(queue);
    long end = offset < 0 ? offset : Math.min(messages.size(), offset + batchSize);
    return LongStream.range(offset, end)
        .mapToObj(at -> new Delivery(at, messages.get((int) at)))
        .toList();
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is in deliver.
  private synchronized void pause() {
    try {
      wait(PAUSE_MILLIS);
    } catch (InterruptedException e) {
      throw new IllegalStateException("A feed's own thread was interrupted", e);
    }
  }

  @Override
  public String toString() {
    return "memory";
  }
}
