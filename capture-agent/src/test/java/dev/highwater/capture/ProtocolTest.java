package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.ColumnType;
import dev.highwater.ColumnType.Kind;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.Queues.Outgoing;
import dev.highwater.capture.spi.Inspector;
import dev.highwater.capture.spi.SourceLog;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Survey;
import dev.highwater.capture.spi.TableReader;
import dev.highwater.capture.spi.Tables;
import dev.highwater.formats.Event;
import dev.highwater.spi.Check;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The decisions that real servers make hard to stage, over a source and queues in memory. */
class ProtocolTest {
  private static final TableSchema SCHEMA =
      new TableSchema(
          "test",
          TableName.parse("public.t"),
          List.of(new TableSchema.Field("id", ColumnType.of(Kind.INT32, "int"))),
          List.of("id"));
  private static final long SNAPSHOT = 500;

  private static final Settings SETTINGS = Settings.of("shop");
  private static final Tables TABLES =
      new Tables(
          List.of(
              new Tables.Captured(
                  SCHEMA,
                  new Tables.Fingerprint() {
                    @Override
                    public Map<String, String> facts() {
                      return Map.of();
                    }

                    @Override
                    public Optional<String> unloggedChange(Map<String, String> earlier) {
                      return Optional.empty();
                    }
                  })),
          Map.of());

  private final Memory world = new Memory();

  private AgentState open() {
    return Opening.next(
            SETTINGS,
            world.state,
            world,
            world,
            world,
            InstantSource.fixed(Instant.ofEpochMilli(1000)))
        .state();
  }

  private void assertStartsAnEpoch(Runnable change) {
    AgentState before = open();
    world.state =
        before.published(
            200,
            before.queues(),
            List.of(TableCopy.due(SCHEMA.name(), 1).begun(1)),
            before.requests());
    assertThat(open().epoch()).isEqualTo(before.epoch());
    change.run();
    AgentState after = open();
    assertThat(after.epoch()).isEqualTo(before.epoch() + 1);
    assertThat(after.run()).isEqualTo(before.run() + 2);
    assertThat(after.announced()).isFalse();
    assertThat(after.tables()).isEmpty();
    assertThat(after.queuesOf("shop")).isEqualTo(world.queues);
  }

  @Test
  void anotherTimelineALostQueueAndAShorterLogEachStartAnEpoch() {
    assertStartsAnEpoch(() -> world.timeline = "2");
    assertStartsAnEpoch(() -> world.queues = List.of("a:0"));
    assertStartsAnEpoch(() -> world.logEnd = 199);
  }

  @Test
  void addedQueuesAreNotUsed() {
    AgentState before = open();
    world.queues = List.of("a:0", "a:1", "a:2");
    assertThat(open().queues()).isEqualTo(before.queues());
  }

  @Test
  void aCrashRightAfterTheSlotIsReplacedStillLeadsToAnEpoch() {
    assertStartsAnEpoch(
        () -> {
          world.retained = OptionalLong.empty();
          assertThatThrownBy(this::open).isInstanceOf(Rig.Crash.class);
        });
  }

  @Test
  void aLostLogIsWordedByItsSourceUnlessTheLastStartNeverGotThatFar() {
    AgentState unannounced = open();
    assertThat(causeOfLostLog(unannounced)).contains("the last start ended");
    assertThat(
            causeOfLostLog(
                unannounced.published(
                    100, unannounced.queues(), List.of(), unannounced.requests())))
        .isEqualTo("the slot is missing");
  }

  private String causeOfLostLog(AgentState saved) {
    world.state = saved;
    world.retained = OptionalLong.empty();
    assertThatThrownBy(this::open).isInstanceOf(Rig.Crash.class);
    return world.state.breach();
  }

  @Test
  void copiedRowsWaitUntilTheStreamHasPassedTheirSnapshot() {
    AgentState state = open();
    Publisher publisher = new Publisher(SETTINGS, world, state.run(), state.queues());
    Copies copies = new Copies(SETTINGS, state, InstantSource.system());
    copies.follow(TABLES);
    Backfill backfill =
        new Backfill(
            state.epoch(),
            Integer.MAX_VALUE,
            copies,
            world,
            Runnable::run,
            publisher,
            InstantSource.system());
    for (int i = 0; i < 10; i++) {
      backfill.advance(SNAPSHOT - 1);
    }
    publisher.flush();
    assertThat(world.sent).hasSize(2).hasOnlyElementsOfType(Event.BackfillBegin.class);
    assertThat(world.sentBeforeSnapshot).isEqualTo(2);
    backfill.advance(SNAPSHOT);
    publisher.flush();
    assertThat(world.sent.subList(2, 5))
        .map(event -> event.getClass().getSimpleName())
        .containsExactly("Changed", "BackfillEnd", "BackfillEnd");
  }

  private static final class Memory
      implements SourceSession, Queues, StateStore, TableReader, TableReader.Snapshot {
    final List<Event> sent = new ArrayList<>();
    AgentState state = AgentState.NONE;
    List<String> queues = List.of("a:0", "a:1");
    String timeline = "1";
    OptionalLong retained = OptionalLong.of(100);
    long logEnd = 1000;
    int sentBeforeSnapshot;

    @Override
    public List<Check.Named> checks() {
      return List.of();
    }

    @Override
    public Survey prepare() {
      return new Survey(
          Map.of("timeline", timeline), retained, "the slot is missing", logEnd, TABLES);
    }

    @Override
    public long retainLog() {
      if (retained.isEmpty()) {
        retained = OptionalLong.of(100);
        throw new Rig.Crash();
      }
      return retained.getAsLong();
    }

    @Override
    public SourceLog stream(long epoch, long position) {
      throw new UnsupportedOperationException();
    }

    @Override
    public TableReader reader() {
      return this;
    }

    @Override
    public String topic() {
      return "shop";
    }

    @Override
    public List<String> find(List<String> pinned) {
      return queues;
    }

    @Override
    public List<String> create() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void send(String queue, List<Outgoing> batch) {
      batch.stream().map(Rig::decode).forEach(sent::add);
    }

    @Override
    public AgentState load() {
      return state;
    }

    @Override
    public void save(AgentState next) {
      state = next;
    }

    @Override
    public List<Check.Named> tableChecks() {
      return List.of();
    }

    @Override
    public Inspector inspector() {
      throw new UnsupportedOperationException();
    }

    @Override
    public List<String> drop(boolean retainedLog) {
      throw new UnsupportedOperationException();
    }

    @Override
    public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
      return List.of();
    }

    @Override
    public Requests requests(Map<String, Long> offsets) {
      return new Requests(List.of(), offsets);
    }

    @Override
    public Snapshot snapshot() {
      sentBeforeSnapshot = sent.size();
      return this;
    }

    @Override
    public long position() {
      return SNAPSHOT;
    }

    @Override
    public Optional<Chunk> read(TableName table, List<String> after, int most) {
      return Optional.of(
          new Chunk(List.of(new Row(SCHEMA, new Object[] {"1"})), List.of(), Rest.NONE, 1));
    }

    @Override
    public void close() {}
  }
}
