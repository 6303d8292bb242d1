package dev.highwater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.formats.Event;
import dev.highwater.redis.RedisDedupe;
import dev.highwater.runtime.Handler;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.servers.LocalRedis;
import dev.highwater.test.MemoryFeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;

/**
 * Handlers with no database resume from what an earlier build left in Redis. See
 * stored-formats/README.md.
 */
class StoredMarksIT {
  private static final Path SAMPLE = Path.of("../stored-formats/0.1/redis.tsv");
  private static final HexFormat HEX = HexFormat.of();
  private static final TableSchema ITEMS =
      new TableSchema(
          "postgresql",
          new TableName("shop", "items"),
          List.of(new TableSchema.Field("id", ColumnType.of(ColumnType.Kind.INT32, "integer"))),
          List.of("id"));
  private static final List<Event> HISTORY =
      List.of(new Event.EpochStart(1), update("1", 10), update("2", 20), update("1", 30));

  private final String url = LocalRedis.shared().url() + "/7";
  private final RedisClient redis = RedisClient.create(url);

  @BeforeEach
  void recordIfAsked() throws IOException {
    if (!Boolean.getBoolean("record")) {
      return;
    }
    MemoryFeed feed = new MemoryFeed(1, 100);
    HISTORY.forEach(feed::broadcast);
    assertThat(handled(feed)).containsExactly(10L, 20L, 30L);
    List<String> lines = new ArrayList<>();
    for (byte[] key : redis.keys("*".getBytes(UTF_8))) {
      if (redis.type(key).equals("hash")) {
        String name = new String(key, UTF_8);
        redis
            .hgetAll(name)
            .forEach((field, value) -> lines.add(String.join("\t", "note", name, field, value)));
      } else {
        lines.add(String.join("\t", "mark", HEX.formatHex(key), HEX.formatHex(redis.get(key))));
      }
    }
    Files.write(SAMPLE, lines.stream().sorted().toList());
    redis.flushDB();
  }

  @AfterEach
  void flush() {
    redis.flushDB();
    redis.close();
  }

  @Test
  void marksKeepOldChangesFromTheHandler() throws IOException {
    for (String[] mark : stored("mark")) {
      redis.set(HEX.parseHex(mark[1]), HEX.parseHex(mark[2]));
    }
    MemoryFeed feed = new MemoryFeed(1, 100);
    HISTORY.forEach(feed::broadcast);
    feed.broadcast(update("2", 40));

    assertThat(handled(feed)).containsExactly(40L);
  }

  @Test
  void notesGiveTheOffsetAndTheQueuesPosition() throws IOException {
    for (String[] note : stored("note")) {
      redis.hset(note[1], note[2], note[3]);
    }
    // What lies below the stored offset would stop the queue if it were read again.
    MemoryFeed feed = new MemoryFeed(1, 100);
    for (int i = 0; i < HISTORY.size(); i++) {
      feed.loseOne(0);
      feed.publishRaw(0, new byte[] {0});
    }
    feed.broadcast(update("1", 30));
    feed.broadcast(update("2", 40));

    assertThat(handled(feed)).containsExactly(40L);
  }

  private static List<String[]> stored(String kind) throws IOException {
    return Files.readAllLines(SAMPLE).stream()
        .map(line -> line.split("\t", -1))
        .filter(fields -> fields[0].equals(kind))
        .toList();
  }

  /** Returns the commits that a handler gets. */
  private List<Long> handled(MemoryFeed feed) {
    List<Long> commits = new CopyOnWriteArrayList<>();
    try (Pipeline pipeline =
        Highwater.pipeline("stored")
            .from(feed)
            // Each feed in memory has an id of its own, which is part of the consumer's name.
            .dedupe(consumer -> RedisDedupe.at(url).open(consumer.replaceFirst("@.*", "@memory")))
            .handlers(
                Handler.on("shop.items").each(change -> commits.add(change.position().commit())))
            .start()) {
      Mirror.patiently().until(feed::isDrained);
      assertThat(pipeline.status().holes()).isZero();
    }
    return commits;
  }

  private static Event update(String id, long commit) {
    Row row = new Row(ITEMS, new Object[] {id});
    Origin origin = new Origin(ITEMS, row.key(), new Position(1, commit, 1), Instant.EPOCH);
    return new Event.Changed(new Change.Update<>(origin, row, Optional.empty()));
  }
}
