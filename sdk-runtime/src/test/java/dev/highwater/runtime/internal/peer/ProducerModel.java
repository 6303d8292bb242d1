package dev.highwater.runtime.internal.peer;

import dev.highwater.Position;
import dev.highwater.formats.peer.Clues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A producer on PostgreSQL with overlapping transactions. It takes snapshots, sends messages twice,
 * restarts from older offsets, and has queues added. Its deletes may be bare tombstones.
 */
final class ProducerModel {
  private static final int KEYS = 5;
  private static final int QUEUES = 3;

  private record Sent(int key, Long value, Clues clues, long storedAt) {}

  private record Stored(Long value, Position position) {}

  private final Random random;
  private final boolean envelopes;
  private final boolean tombstones;
  private final boolean stamps;
  private final Map<Integer, Long> source = new HashMap<>();
  private final Map<Integer, Long> uncommitted = new HashMap<>();
  private final List<Sent> log = new ArrayList<>();
  private final List<List<Sent>> queues = new ArrayList<>();
  private int used = 1;
  private long lsn = 1_000;
  private long lastCommit = 0;
  private long clock = 1_800_000_000_000L;

  ProducerModel(Random random) {
    this.random = random;
    this.envelopes = random.nextBoolean();
    this.tombstones = !envelopes && random.nextBoolean();
    this.stamps = envelopes || random.nextBoolean();
    IntStream.range(0, QUEUES).forEach(queue -> queues.add(new ArrayList<>()));
    for (int step = 0; step < 80; step++) {
      lsn += 64;
      clock++;
      step(random.nextInt(20), random.nextInt(KEYS));
    }
  }

  private void step(int choice, int key) {
    if (choice < 14) {
      Long written = uncommitted.remove(key);
      if (written == null) {
        uncommitted.put(key, lsn);
      } else {
        commit(key, written);
      }
    } else if (choice == 14) {
      source.forEach(
          (row, value) -> send(row, value, Clues.Kind.SNAPSHOT, lsn, Clues.UNKNOWN, clock));
    } else if (choice == 15 && source.containsKey(key)) {
      send(
          key,
          source.get(key),
          Clues.Kind.INCREMENTAL_SNAPSHOT,
          Clues.UNKNOWN,
          Clues.UNKNOWN,
          clock);
    } else if (choice == 16) {
      restart();
    } else if (choice == 17 && uncommitted.isEmpty() && !tombstones) {
      used = Math.min(QUEUES, used + 1);
    } else if (choice > 17 && envelopes) {
      List<Sent> queue = queues.get(key % used);
      if (!queue.isEmpty()) {
        Sent again = queue.get(random.nextInt(queue.size()));
        queue.add(new Sent(again.key(), again.value(), again.clues(), clock));
      }
    } else if (choice > 17 && stamps) {
      resend(queues.get(key % used));
    }
  }

  /** A batch that is sent again keeps the producer's times. */
  private void resend(List<Sent> queue) {
    for (Sent again :
        List.copyOf(queue.subList(Math.max(0, queue.size() - random.nextInt(8)), queue.size()))) {
      queue.add(new Sent(again.key(), again.value(), again.clues(), clock));
    }
  }

  private void commit(int key, long written) {
    Long value = random.nextInt(4) == 0 ? null : written;
    source.compute(key, (unused, old) -> value);
    log.add(send(key, value, Clues.Kind.STREAMED, written, lastCommit, clock));
    lastCommit = lsn;
  }

  /** The first transaction after a start does not know the commit before it. */
  private void restart() {
    int from = Math.max(0, log.size() - random.nextInt(8));
    for (int i = from; i < log.size(); i++) {
      Sent old = log.get(i);
      long past = i == from ? Clues.UNKNOWN : old.clues().committedPast();
      send(
          old.key(),
          old.value(),
          Clues.Kind.STREAMED,
          old.clues().position(),
          past,
          old.clues().sourceTime());
    }
  }

  private Sent send(
      int key, Long value, Clues.Kind kind, long position, long past, long sourceTime) {
    clock++;
    long none = Clues.UNKNOWN;
    Clues clues =
        tombstones && value == null
            ? new Clues(Clues.Kind.TOMBSTONE, none, none, none, none, false)
            : new Clues(
                kind,
                position,
                envelopes || tombstones ? past : Clues.UNKNOWN,
                sourceTime,
                stamps ? clock : Clues.UNKNOWN,
                true);
    Sent sent = new Sent(key, value, clues, clock);
    queues.get(key % used).add(sent);
    return sent;
  }

  Map<Integer, Long> source() {
    return source;
  }

  /** Reads the queues in any order, saving each one's state after every message. */
  Map<Integer, Long> target() {
    boolean tellsVersions = random.nextBoolean();
    Map<Integer, Stored> rows = new HashMap<>();
    String[] states = new String[QUEUES];
    Arrays.fill(states, new PeerOrder().text());
    while (queues.stream().anyMatch(queue -> !queue.isEmpty())) {
      int queue = random.nextInt(QUEUES);
      if (!queues.get(queue).isEmpty()) {
        Sent sent = queues.get(queue).remove(0);
        PeerOrder order = PeerOrder.parse(states[queue]).copy();
        Stored held = rows.get(sent.key());
        Position position =
            order
                .place(
                    sent.clues(),
                    sent.storedAt(),
                    1,
                    held != null && tellsVersions ? held.position() : null)
                .position();
        if (held == null || position.isAfter(held.position())) {
          rows.put(sent.key(), new Stored(sent.value(), position));
        }
        states[queue] = order.text();
      }
    }
    Map<Integer, Long> target = new HashMap<>();
    rows.forEach((key, row) -> target.compute(key, (unused, old) -> row.value()));
    return target;
  }
}
