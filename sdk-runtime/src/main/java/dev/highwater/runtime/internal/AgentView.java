package dev.highwater.runtime.internal;

import dev.highwater.TableName;
import dev.highwater.formats.BackfillRequest;
import dev.highwater.formats.Event;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.spi.Feed;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Reads the agent's heartbeats, and sends it a person's requests. */
public record AgentView(Feed.Session feed) implements RemoteAgent {
  @Override
  public List<TableName> backfill(List<TableName> tables, Duration timeout)
      throws InterruptedException {
    BeatWatch watch = new BeatWatch(() -> Beat.latest(feed), timeout);
    // Only a running agent's list counts, and a request must not lie in wait for one that is down.
    Event.Heartbeat first =
        watch.until(beat -> true).orElseThrow(() -> silence(timeout, "")).event();
    Event.Heartbeat live =
        watch
            .until(beat -> !beat.event().sentAt().equals(first.sentAt()))
            .orElseThrow(() -> silence(timeout, ""))
            .event();
    for (TableName table : tables) {
      if (!live.tables().contains(table)) {
        throw new IllegalArgumentException(
            CapturedTables.fault("A backfill of " + table + " was asked for", live.tables()));
      }
    }
    List<TableName> wanted =
        tables.isEmpty()
            ? live.tables().stream().filter(table -> !live.uncopied().contains(table)).toList()
            : tables.stream().distinct().toList();
    String id = UUID.randomUUID().toString();
    feed.request(new BackfillRequest(id, wanted, null).encode());
    if (watch.until(beat -> beat.event().requests().contains(id)).isEmpty()) {
      throw silence(timeout, " The request is stored, and is taken up once it runs.");
    }
    return wanted;
  }

  private static IllegalStateException silence(Duration timeout, String more) {
    return new IllegalStateException(
        "No agent has answered within "
            + timeout.toSeconds()
            + " s. See that highwater capture runs, and writes this topic."
            + more);
  }

  @Override
  public List<Backfill> backfills() {
    return heartbeat().map(Heartbeat::backfills).orElse(List.of());
  }

  @Override
  public Optional<Heartbeat> heartbeat() {
    return Beat.latest(feed).map(beat -> heartbeat(beat.event(), beat.link().queues()));
  }

  private static Heartbeat heartbeat(Event.Heartbeat beat, int queues) {
    return new Heartbeat(
        beat.sentAt(),
        queues,
        beat.tables(),
        beat.backfilling().stream()
            .filter(copy -> copy.obstacle().isEmpty())
            .map(copy -> new Backfill(copy.table(), copy.rows(), copy.estimate()))
            .toList(),
        beat.backfilling().stream()
            .filter(copy -> !copy.obstacle().isEmpty())
            .map(CapturedTables::obstacle)
            .distinct()
            .toList());
  }

  @Override
  public void close() {
    feed.close();
  }
}
