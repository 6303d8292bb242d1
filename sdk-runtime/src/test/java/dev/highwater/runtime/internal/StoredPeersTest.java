package dev.highwater.runtime.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Position;
import dev.highwater.formats.KeptMessage;
import dev.highwater.formats.peer.Clues;
import dev.highwater.runtime.internal.peer.PeerOrder;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Delivery;
import dev.highwater.spi.Sequence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a release has stored of another producer's queue still means the same. */
class StoredPeersTest {
  private static final Path SAMPLES = Path.of("../stored-formats/0.1/peers");
  private static final long STORED_AT = 1_800_000_000_000L;
  private static final Delivery.Label LABEL =
      new Delivery.Label("shop", "{\"id\":1}", Map.of("__op", "u"), STORED_AT);
  private static final Position PARKED_AT = new Position(0, 2000, 7);

  private static Clues clues(Clues.Kind kind, long lsn) {
    return new Clues(kind, lsn, Clues.UNKNOWN, Clues.UNKNOWN, Clues.UNKNOWN, true);
  }

  @BeforeAll
  static void record() throws IOException {
    if (Boolean.getBoolean("record")) {
      PeerOrder order = new PeerOrder();
      order.place(clues(Clues.Kind.STREAMED, 9000), STORED_AT, 1, null);
      order.place(clues(Clues.Kind.SNAPSHOT, 1000), STORED_AT, 1, null);
      order.place(clues(Clues.Kind.STREAMED, 950), STORED_AT, 1, null);
      Position start = Position.START;
      QueueState state =
          new QueueState(3, Sequence.NONE, start, start, start, start, false, 0, null, order);
      Files.createDirectories(SAMPLES);
      Files.writeString(
          SAMPLES.resolve("checkpoint.txt"), state.checkpoint(Stage.MIRROR, "q").state() + "\n");
      Delivery message = new Delivery(2, "{\"id\":1}".getBytes(UTF_8), LABEL);
      Files.write(SAMPLES.resolve("parked.txt"), new KeptMessage(message, PARKED_AT).wrap().body());
    }
  }

  @Test
  void aQueueGoesOnInItsEpochAndAboveItsSnapshot() throws IOException {
    String text = Files.readString(SAMPLES.resolve("checkpoint.txt")).strip();
    PeerOrder order = QueueState.of(new Checkpoint(Stage.MIRROR, "q", 3, text)).order();

    Position follower = order.place(clues(Clues.Kind.STREAMED, 960), STORED_AT, 1, null).position();
    Position repeat = order.place(clues(Clues.Kind.SNAPSHOT, 1000), STORED_AT, 1, null).position();
    assertThat(List.of(follower.epoch(), follower.commit())).containsExactly(1L, 1000L);
    assertThat(List.of(repeat.epoch(), repeat.commit())).containsExactly(1L, 999L);
    assertThat(order.ignoresTombstones()).isTrue();
  }

  @Test
  void aParkedMessageKeepsItsLabelAndPosition() throws IOException {
    KeptMessage kept =
        KeptMessage.unwrap(new Delivery(2, Files.readAllBytes(SAMPLES.resolve("parked.txt"))))
            .orElseThrow();
    assertThat(kept.position()).isEqualTo(PARKED_AT);
    assertThat(kept.original().label()).isEqualTo(LABEL);
    assertThat(kept.original().body()).asString(UTF_8).isEqualTo("{\"id\":1}");
  }
}
