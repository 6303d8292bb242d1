package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.highwater.Position;
import dev.highwater.runtime.internal.peer.PeerOrder;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Sequence;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a stage remembers of one queue. It is the content of a {@link Checkpoint}.
 *
 * @param last the highest sequence seen; null if the queue was taken up where only the broker
 *     remembered it
 * @param heartbeat every change below it has been seen
 * @param handled the highest streamed change seen
 * @param waitingAt the last barrier that the queue arrived at
 * @param passed the last truncate that the handlers have had
 * @param copying whether a backfill for this consumer may be open
 * @param replayId the last order to replay that was taken up
 * @param replay the replay under way
 * @param order set once another producer has written to the queue; never changed
 */
record QueueState(
    long nextOffset,
    @Nullable Sequence last,
    Position heartbeat,
    Position handled,
    Position waitingAt,
    Position passed,
    boolean copying,
    long replayId,
    @Nullable Replay replay,
    @Nullable PeerOrder order) {

  /**
   * Goes over old messages, for one handler or with an empty name for all, and then goes on from
   * {@code resume}.
   */
  record Replay(String handler, QueueState resume) {}

  static final QueueState START = fresh(0, Sequence.NONE, 0, null);

  private static QueueState fresh(
      long offset, @Nullable Sequence last, long replayId, @Nullable Replay replay) {
    return new QueueState(
        offset,
        last,
        Position.START,
        Position.START,
        Position.START,
        Position.START,
        false,
        replayId,
        replay,
        null);
  }

  /** For a queue of which nothing is known but how far it was acknowledged. */
  static QueueState takenUpAt(long offset) {
    return offset == 0 ? START : fresh(offset, null, 0, null);
  }

  /** Returns the state at the start of a replay, which forgets every mark until it is over. */
  QueueState replaying(long id, long offset, String handler) {
    QueueState resume = (replay == null ? this : replay.resume).withReplayId(id);
    if (offset >= resume.nextOffset && replay == null) {
      return resume;
    }
    // A replay that is still under way is taken into the new one.
    boolean alone = replay == null || replay.handler.equals(handler);
    return fresh(Math.min(offset, nextOffset), null, id, new Replay(alone ? handler : "", resume));
  }

  QueueState withReplayId(long id) {
    return new QueueState(
        nextOffset, last, heartbeat, handled, waitingAt, passed, copying, id, replay, order);
  }

  QueueState atBarrier(Position arrived, Position through) {
    return new QueueState(
        nextOffset,
        last,
        heartbeat,
        handled,
        waitingAt.max(arrived),
        passed.max(through),
        copying,
        replayId,
        replay,
        order);
  }

  /** Whether Highwater's agent has written to the queue. */
  boolean isAgents() {
    return last != null && !last.equals(Sequence.NONE);
  }

  /** Returns how far the queue has come, for other queues' barriers. */
  Position arrival() {
    return heartbeat.max(waitingAt).max(handled);
  }

  static QueueState of(Checkpoint checkpoint) {
    return checkpoint.state().isEmpty()
        ? START
        : parse(checkpoint.nextOffset(), checkpoint.state());
  }

  private static QueueState parse(long nextOffset, String text) {
    String[] fields = text.split(" ", 10);
    String[] chain = fields[0].split(";", 2);
    String[] last = chain[0].split("/", -1);
    Replay replay =
        fields.length < 10
            ? null
            : new Replay(
                URLDecoder.decode(fields[7], UTF_8), parse(Long.parseLong(fields[8]), fields[9]));
    return new QueueState(
        nextOffset,
        last.length < 2 ? null : new Sequence(Long.parseLong(last[0]), Long.parseLong(last[1])),
        Position.parse(fields[1]),
        Position.parse(fields[2]),
        Position.parse(fields[3]),
        Position.parse(fields[4]),
        Boolean.parseBoolean(fields[5]),
        Long.parseLong(fields[6]),
        replay,
        chain.length < 2 ? null : PeerOrder.parse(chain[1]));
  }

  Checkpoint checkpoint(String stage, String queue) {
    return new Checkpoint(stage, queue, nextOffset, text());
  }

  private String text() {
    String own =
        (last == null ? "?" : last.run() + "/" + last.number())
            + (order == null ? "" : ";" + order.text())
            + " "
            + heartbeat
            + " "
            + handled
            + " "
            + waitingAt
            + " "
            + passed
            + " "
            + copying
            + " "
            + replayId;
    return replay == null
        ? own
        : own
            + " "
            + URLEncoder.encode(replay.handler, UTF_8)
            + " "
            + replay.resume.nextOffset
            + " "
            + replay.resume.text();
  }

  /** Returns the states of one stage's queues, by queue. */
  static SortedMap<String, QueueState> allOf(String stage, List<Checkpoint> checkpoints) {
    SortedMap<String, QueueState> states = new TreeMap<>();
    checkpoints.stream()
        .filter(each -> each.stage().equals(stage))
        .forEach(each -> states.put(each.queue(), of(each)));
    return states;
  }
}
