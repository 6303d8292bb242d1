package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.TableName;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.Link;
import dev.highwater.formats.MessageEncoder;
import dev.highwater.formats.peer.PeerSettings;
import dev.highwater.runtime.Progress;
import dev.highwater.runtime.internal.binding.HandlerDraft;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sequence;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProgressViewTest {
  private static final byte[] DEBEZIUMS =
      """
      {"before":null,"after":{"id":1},"op":"c","source":{"connector":"postgresql","schema":"shop","table":"items","lsn":100}}"""
          .getBytes(UTF_8);
  private static final byte[] AGENTS =
      new MessageEncoder("shop")
          .encode(
              new Envelope(
                  new Event.EpochStart(7), new Link(new Sequence(1, 1), Sequence.NONE, 1)));

  private final OneQueue queue = new OneQueue();

  /**
   * Holds a message of Debezium, and gets the {@code coming} ones just after it is first looked
   * into.
   */
  private static final class OneQueue implements Feed, Feed.Session {
    final List<byte[]> messages = new ArrayList<>(List.of(DEBEZIUMS));
    final List<byte[]> coming = new ArrayList<>();
    int peeks;

    @Override
    public Map<String, Extent> extents() {
      return Map.of("q", new Extent(0, messages.size()));
    }

    @Override
    public Optional<Delivery> peek(String queue, long offset) {
      peeks++;
      messages.addAll(coming);
      coming.clear();
      return Optional.of(new Delivery(offset, messages.get((int) offset)));
    }

    @Override
    public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
      return messages.stream().flatMap(body -> read.apply(body).stream()).toList();
    }

    @Override
    public Session open(String consumer, String targetId) {
      return this;
    }

    @Override
    public String id() {
      return "one queue";
    }

    @Override
    public void subscribe(Receiver receiver, boolean share) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void request(byte[] body) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Long> offsetsAt(Instant time) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  private Progress havingRead(long messages) {
    HandlerSpec handler =
        new HandlerDraft("items", List.of("shop.items"))
            .finish(HandlerSpec.Shape.ONE, (change, transaction) -> {});
    Resources resources =
        Resources.open(
            new Plan(
                "shop",
                queue,
                null,
                null,
                List.of(),
                List.of(handler),
                null,
                0,
                Duration.ofSeconds(1),
                Set.of(),
                PeerSettings.NONE,
                Clock.systemUTC()));
    resources.write(ledger -> ledger.save(new Checkpoint(Stage.HANDLERS, "q", messages, "")));
    return resources.remoteControl();
  }

  @Test
  void behindAnotherProducerAWaitEndsWithWhatTheBrokerHolds() throws InterruptedException {
    assertThat(havingRead(0).awaitCaughtUp(Duration.ZERO)).isFalse();
    assertThat(havingRead(1).awaitCaughtUp(Duration.ZERO)).isTrue();
  }

  @Test
  void anAgentThatTakesOverDuringAWaitIsWaitedFor() throws InterruptedException {
    queue.coming.add(AGENTS);
    assertThat(havingRead(2).awaitCaughtUp(Duration.ZERO)).isFalse();
  }

  @Test
  void queuesThatTheAgentWritesAreLookedIntoOnce() {
    queue.messages.add(AGENTS);
    Progress progress = havingRead(2);
    assertThat(progress.readsOtherProducers()).isFalse();
    assertThat(progress.holdUps()).containsExactly("The topic holds no heartbeat of an agent.");
    assertThat(queue.peeks).isOne();
  }

  @Test
  void tablesWithOneCauseShareASentence() {
    List<HoldUp> holdUps = new ArrayList<>();
    IntStream.of(1, 2, 2, 3, 4, 5, 6)
        .forEach(table -> holdUps.add(of(table, HoldUp.Cause.INCOMPLETE)));
    IntStream.of(7, 8).forEach(table -> holdUps.add(of(table, HoldUp.Cause.PARKED)));
    holdUps.add(new HoldUp.Stated("A queue is behind."));
    assertThat(HoldUp.sentences(holdUps))
        .containsExactly(
            "A queue is behind.",
            "s.t1, s.t2, s.t3, s.t4 and 2 more tables are incomplete or still being copied.",
            "s.t7 and s.t8 are held back by parked changes.");
  }

  private static HoldUp of(int table, HoldUp.Cause cause) {
    return new HoldUp.OfTable(new TableName("s", "t" + table), cause);
  }
}
