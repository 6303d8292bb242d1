package dev.highwater.redis;

import static dev.highwater.redis.Samples.assertFails;
import static dev.highwater.redis.Samples.assertRoundTrip;
import static dev.highwater.redis.Samples.mark;
import static dev.highwater.redis.Samples.marks;
import static dev.highwater.redis.Samples.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.servers.LocalRedis;
import dev.highwater.spi.Dedupe.Mark;
import dev.highwater.spi.Dedupe.RowId;
import dev.highwater.spi.Dedupe.Session;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkException.Kind;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;

class MarksIT {
  private final LocalRedis redis = LocalRedis.shared();
  private final String consumer = UUID.randomUUID().toString();
  private final RedisDedupe dedupe = RedisDedupe.at(redis.url());
  private final Session session = dedupe.open(consumer);
  private final RedisClient raw = RedisClient.create(redis.url());

  @AfterEach
  void close() {
    session.close();
    raw.close();
  }

  @Test
  void keepsItsStoredFormat() {
    try (Session shop = RedisDedupe.at(redis.url() + "/5").open("shop");
        RedisClient five = RedisClient.create(redis.url() + "/5")) {
      Mark mark = new Mark(new Position(1, 0x1559D40, 3), "a:0", 300);
      shop.write(Map.of(row(42), mark), Map.of("a:0", "seen"));

      HexFormat hex = HexFormat.of();
      byte[] key =
          hex.parseHex(
              hex.formatHex("highwater:1:{8}".getBytes(UTF_8))
                  + "af17317952a224b88922e3d7f2b92eb6");
      assertThat(hex.formatHex(five.get(key))).isEqualTo("01010401559d40010302012c613a3041");
      assertThat(five.ttl(key)).isBetween(86_000L, 86_400L);
      String notes = "highwater:1:notes:8d9001d32c6a703d95921a77115050f3";
      assertThat(five.hgetAll(notes)).containsOnly(entry("a:0", "seen"));
      assertThat(five.ttl(notes)).isEqualTo(-1);
      assertThat(five.dbSize()).isEqualTo(2);
    }
  }

  @Test
  void keepsTheHigherOfAnyTwoPositions() {
    long[] edges = {0, 1, 127, 128, 255, 256, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE};
    Random random = new Random(7);
    Map<RowId, Mark> highest = new HashMap<>();
    for (int round = 0; round < 4; round++) {
      Map<RowId, Mark> batch = new HashMap<>();
      for (int id = 0; id < 3_000; id++) {
        long[] parts = random.ints(3, 0, edges.length).mapToLong(i -> edges[i]).toArray();
        Position position = new Position(parts[0], parts[1], parts[2]);
        Mark mark = new Mark(position, "é" + random.nextInt(99), round);
        batch.put(row(id), mark);
        highest.merge(row(id), mark, (old, next) -> old.position().isAfter(position) ? old : next);
      }
      session.write(batch, Map.of());
      assertThat(session.read(batch.keySet())).isEqualTo(highest);
    }
  }

  @Test
  void onlyRisesWithTwoWriters() {
    CompletableFuture<Void> other = CompletableFuture.runAsync(() -> race(0));
    race(1);
    other.join();
    assertThat(session.read(marks(20, 0).keySet())).isEqualTo(marks(20, 599));
  }

  private void race(int first) {
    try (Session writer = dedupe.open(consumer)) {
      for (int commit = first; commit < 600; commit += 2) {
        writer.write(marks(20, commit), Map.of());
        writer.write(marks(20, 0), Map.of());
        assertThat(writer.read(List.of(row(0))).get(row(0)).position())
            .isGreaterThanOrEqualTo(mark(commit).position());
      }
    }
  }

  @Test
  void expiresWhenTold() {
    try (Session brief = dedupe.expireAfter(Duration.ofMillis(50)).open(consumer)) {
      brief.write(marks(1, 1), Map.of("kept", "yes"));
      await().until(() -> brief.read(List.of(row(0))).isEmpty());
      assertThat(brief.notes()).containsOnlyKeys("kept");
    }
  }

  @Test
  void keepsConsumersScopesAndKeysApart() {
    String huge = "k".repeat(100_000);
    assertRoundTrip(
        session,
        Map.of(
            new RowId("ab", row("c").key()),
            mark(1),
            new RowId("a", row("bc").key()),
            mark(2),
            new RowId("a", row("c").key()),
            mark(3),
            new RowId("a", new Key(List.of("code"), List.of("c"))),
            mark(4),
            row(huge + "1"),
            mark(5),
            row(huge + "2"),
            mark(6)));
    try (Session other = dedupe.open(consumer + "a")) {
      assertThat(other.read(List.of(new RowId("b", row("c").key()), row(huge + "1")))).isEmpty();
    }
  }

  @Test
  void takesAnUnreadableValueForNoMarkAndReplacesIt() {
    byte[] key = new RedisKeys(consumer).mark(row(0));
    byte[] high = MarkFormat.encode(mark(1_000_000));
    byte[] damaged = high.clone();
    damaged[4]++;
    for (byte[] junk :
        List.of(
            new byte[0],
            new byte[] {8},
            "zzzzzzzz".getBytes(UTF_8),
            Arrays.copyOf(high, 9),
            damaged)) {
      raw.set(key, junk);
      assertThat(session.read(List.of(row(0)))).isEmpty();
      assertRoundTrip(session, marks(1, 1));
    }
    raw.del(key);
    raw.lpush(key, high);
    assertThat(session.read(List.of(row(0)))).isEmpty();
    assertRoundTrip(session, marks(1, 1));
  }

  @Test
  void setsAndRemovesNotes() {
    session.write(Map.of(), Map.of("a", "1", "b", "2"));
    Map<String, String> changes = new HashMap<>(Map.of("b", "", "ç", "3"));
    changes.put("a", null);
    session.write(Map.of(), changes);
    assertThat(session.notes()).containsOnly(entry("b", ""), entry("ç", "3"));
  }

  @Test
  void takesOneRoundTripToMarkAndOneToCheck() throws Exception {
    Map<RowId, Mark> batch = marks(20_000, 1);
    try (Relay relay = new Relay(redis.port());
        Session far = RedisDedupe.at("redis://127.0.0.1:" + relay.port()).open(consumer)) {
      assertThat(far.notes()).isEmpty();
      // A client that waited for a reply before it had sent every key would time out.
      relay.holdRepliesFor(batch.size() + 1);
      far.write(batch, Map.of("a", "1"));
      assertThat(relay.keysToCome()).isZero();
      relay.holdRepliesFor(batch.size());
      assertThat(far.read(batch.keySet())).isEqualTo(batch);
      assertThat(relay.keysToCome()).isZero();
    }
  }

  @Test
  void givesUpOnAFrozenServerEvenInTheMiddleOfAWrite() throws Exception {
    try (Relay relay = new Relay(redis.port());
        Session far = RedisDedupe.at("redis://127.0.0.1:" + relay.port()).open(consumer)) {
      assertThat(far.notes()).isEmpty();
      relay.frozen.set(true);
      assertThatThrownBy(() -> far.write(Map.of(), Map.of("big", "x".repeat(32 << 20))))
          .isInstanceOf(SinkException.class)
          .hasMessageContaining("Write timed out");
      assertFails(far, Kind.PASSING, relay.port(), "timed out");
    }
  }
}
