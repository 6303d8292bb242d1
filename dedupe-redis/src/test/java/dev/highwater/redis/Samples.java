package dev.highwater.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Key;
import dev.highwater.Position;
import dev.highwater.servers.LocalRedis;
import dev.highwater.spi.Dedupe.Mark;
import dev.highwater.spi.Dedupe.RowId;
import dev.highwater.spi.Dedupe.Session;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkException.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.HostAndPort;

/** Rows, marks and assertions that the tests share. */
final class Samples {
  private Samples() {}

  static RowId row(Object id) {
    return new RowId("public.orders", new Key(List.of("id"), List.of(id)));
  }

  static Mark mark(long commit) {
    return new Mark(new Position(1, commit, 1), "broker-a:0", commit);
  }

  static Map<RowId, Mark> marks(int count, long firstCommit) {
    Map<RowId, Mark> marks = new HashMap<>();
    for (int id = 0; id < count; id++) {
      marks.put(row(id), mark(firstCommit + id));
    }
    return marks;
  }

  static HostAndPort address(LocalRedis redis) {
    return new HostAndPort("127.0.0.1", redis.port());
  }

  static void assertRoundTrip(Session session, Map<RowId, Mark> marks) {
    session.write(marks, Map.of());
    assertThat(session.read(marks.keySet())).isEqualTo(marks);
  }

  static void assertFails(Session session, Kind kind, int port, String words) {
    assertThatThrownBy(() -> session.write(marks(50, 1), Map.of()))
        .hasMessageStartingWith("Redis at 127.0.0.1:" + port + " ")
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            SinkException.class,
            e -> {
              assertThat(e.kind()).isEqualTo(kind);
              for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                assertThat(cause.toString()).doesNotContain("s3cret");
              }
            });
  }
}
