package dev.highwater.capture;

import static java.util.Objects.requireNonNull;

import dev.highwater.Change;
import dev.highwater.Key;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.capture.AgentState.QueueEnd;
import dev.highwater.capture.Queues.Outgoing;
import dev.highwater.capture.spi.Outage;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageEncoder;
import dev.highwater.formats.Parts;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.spi.Sequence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Routes events to queues, chains them, and sends them in order in batches of bounded size. */
final class Publisher {

  /**
   * A consumer that keeps up writes what one send brought, so a backlog goes in large ones. Beyond
   * this, growing the network's buffers costs more than it saves.
   */
  private static final int BATCH_BYTES = 5 << 19;

  private static final int HELD_BYTES = 4 * BATCH_BYTES;

  /** More than the broker adds to each message of a batch. */
  private static final int OVERHEAD_BYTES = 512;

  private static final class Lane {
    final String queue;
    Sequence last;
    List<Outgoing> held = new ArrayList<>();
    int bytes;

    Lane(QueueEnd end) {
      this.queue = end.queue();
      this.last = end.last();
    }
  }

  private final MessageEncoder encoder;
  private final Queues queues;
  private final long run;
  private final List<Lane> lanes;
  private final Map<TableName, String> tags = new HashMap<>();
  private final Map<TableName, TableRules> rules;
  private int heldBytes;
  private boolean holdsSignal;
  private boolean inDoubt;
  private long published;
  private long stored;

  Publisher(Settings settings, Queues queues, long run, List<QueueEnd> ends) {
    this.encoder = new MessageEncoder(settings.name());
    this.rules = settings.rules();
    this.queues = queues;
    this.run = run;
    this.lanes = ends.stream().map(Lane::new).toList();
  }

  /**
   * Whether a send failed. Then events may have been dropped half-way, and nothing may be saved.
   */
  boolean isInDoubt() {
    return inDoubt;
  }

  /** Takes the one consumer that a backfilled row is for, or null. */
  void publish(Change<Row> change, @Nullable String audience) {
    // Encoding takes several times a row's size, so a huge one must be refused before that.
    if (change instanceof Change.Upsert<Row> upsert
        && leastBytes(upsert.row()) > Parts.MOST_BYTES) {
      throw tooLarge(change, leastBytes(upsert.row()));
    }
    Event event = new Event.Changed(change);
    // RocketMQ separates a message's properties with control characters.
    String tag =
        tags.computeIfAbsent(
            change.table(), table -> table.toString().replaceAll("\\p{Cntrl}", "_"));
    if (change instanceof Change.Truncate) {
      lanes.forEach(lane -> add(lane, tag, event, audience));
    } else {
      add(lanes.get(route(change).bucket(lanes.size())), tag, event, audience);
    }
    published++;
  }

  /** Returns how many changes the broker had stored at the last {@link #flush}. */
  long stored() {
    return stored;
  }

  /** Only values count, so rows of different tables meet in a queue. */
  private Key route(Change<Row> change) {
    List<String> columns = TableRules.of(rules, change.table()).routeBy();
    Key key = change.key();
    if (columns.isEmpty()) {
      return key;
    }
    List<Object> values = new ArrayList<>();
    for (String column : columns) {
      int inKey = key.columns().indexOf(column);
      int inRow = change.origin().schema().indexOf(column);
      if (inKey >= 0) {
        values.add(key.values().get(inKey));
      } else if (inRow >= 0
          && change.origin().schema().isAppendOnly()
          && change instanceof Change.Upsert<Row> upsert) {
        values.add(String.valueOf(upsert.row().value(inRow)));
      } else {
        // The change is from a time when the table had another key.
        return key;
      }
    }
    return new Key(columns, values);
  }

  /** Sends a signal down every queue. */
  void signal(Event event, @Nullable String audience) {
    holdsSignal = true;
    lanes.forEach(lane -> add(lane, BrokerNames.SIGNAL_TAG, event, audience));
  }

  /** Returns once all that was published is stored, with the last message of each queue. */
  List<QueueEnd> flush() {
    List<Lane> due = lanes.stream().filter(lane -> !lane.held.isEmpty()).toList();
    // Signals are looked for in a broker's first queue, so no other may have one before it.
    if (holdsSignal || due.size() < 2) {
      due.forEach(this::send);
    } else {
      sendTogether(due);
    }
    holdsSignal = false;
    stored = published;
    return lanes.stream().map(lane -> new QueueEnd(lane.queue, lane.last)).toList();
  }

  private void add(Lane lane, String tag, Event event, @Nullable String audience) {
    Sequence sequence = new Sequence(run, lane.last.run() == run ? lane.last.number() + 1 : 1);
    byte[] body =
        encoder.encode(new Envelope(event, new Link(sequence, lane.last, lanes.size()), audience));
    if (body.length > Queues.LONGEST_BODY && event instanceof Event.Changed changed) {
      if (body.length > Parts.MOST_BYTES) {
        throw tooLarge(changed.change(), body.length);
      }
      Parts.split(body).forEach(part -> add(lane, tag, part, null));
      return;
    }
    int bytes = body.length + OVERHEAD_BYTES;
    if (lane.bytes + bytes > BATCH_BYTES) {
      send(lane);
    }
    lane.held.add(new Outgoing(tag, body));
    lane.last = sequence;
    lane.bytes += bytes;
    heldBytes += bytes;
    if (heldBytes > HELD_BYTES) {
      lanes.forEach(this::send);
    }
  }

  private void send(Lane lane) {
    if (!lane.held.isEmpty()) {
      inDoubt = true;
      queues.send(lane.queue, lane.held);
      inDoubt = false;
      empty(lane);
    }
  }

  /**
   * Each send waits for the broker's disk, and these share that wait. After a failure no further
   * one starts, and those under way end before it is thrown.
   */
  private void sendTogether(List<Lane> due) {
    inDoubt = true;
    AtomicBoolean failed = new AtomicBoolean();
    CompletableFuture<?>[] sends =
        due.stream()
            .map(
                lane ->
                    CompletableFuture.runAsync(() -> sendUnless(failed, lane), queues.senders()))
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.allOf(sends).get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) requireNonNull(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Outage("A send to RocketMQ was interrupted.", e);
    }
    inDoubt = false;
    due.forEach(this::empty);
  }

  private void sendUnless(AtomicBoolean failed, Lane lane) {
    try {
      if (!failed.get()) {
        queues.send(lane.queue, lane.held);
      }
    } catch (RuntimeException e) {
      failed.set(true);
      throw e;
    }
  }

  private void empty(Lane lane) {
    heldBytes -= lane.bytes;
    lane.bytes = 0;
    lane.held = new ArrayList<>();
  }

  private static long leastBytes(Row row) {
    long bytes = 0;
    for (int i = 0; i < row.schema().fields().size(); i++) {
      bytes += row.value(i) instanceof String text ? text.length() : 0;
    }
    return bytes;
  }

  private static CaptureRefusedException tooLarge(Change<Row> change, long bytes) {
    return new CaptureRefusedException(
        "The row %s of %s makes a message of at least %s bytes, and the limit is %s MiB."
            .formatted(change.key(), change.table(), bytes, Parts.MOST_BYTES >> 20),
        "Name its large column in tables.\"%s\".exclude. Or make the row smaller%s."
            .formatted(
                change.table(),
                change instanceof Change.Backfilled
                    ? ""
                    : " and, as the change stays in the log, run highwater drop to have every table copied again"));
  }
}
