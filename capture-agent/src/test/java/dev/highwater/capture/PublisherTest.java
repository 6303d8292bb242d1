package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.highwater.Change;
import dev.highwater.ColumnType;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.spi.Outage;
import dev.highwater.formats.Event;
import dev.highwater.spi.Sequence;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PublisherTest {
  private static final List<String> QUEUES = List.of("a:0", "a:1", "a:2");
  private static final TableSchema TABLE =
      new TableSchema(
          "postgresql",
          TableName.parse("public.t"),
          List.of(new TableSchema.Field("id", ColumnType.of(ColumnType.Kind.INT32, "integer"))),
          List.of("id"));

  private final List<String> sent = new CopyOnWriteArrayList<>();
  private Executor senders = work -> new Thread(work).start();

  @Test
  void changesGoToAllQueuesAtOnce() {
    Phaser all = new Phaser(QUEUES.size());
    Publisher publisher = holdingChanges(queue -> all.arriveAndAwaitAdvance());

    publisher.flush();

    assertThat(sent).containsExactlyInAnyOrderElementsOf(QUEUES);
    assertThat(publisher.stored()).isEqualTo(30);
    assertThat(publisher.isInDoubt()).isFalse();
  }

  @Test
  void oneFailedSendLeavesAllInDoubtAndStartsNoOther() {
    senders = Runnable::run;
    Publisher publisher = holdingChanges(queue -> failOn("a:1", queue));

    assertThatThrownBy(publisher::flush).isInstanceOf(Outage.class).hasMessage("a:1 is away.");

    assertThat(sent).containsExactly("a:0");
    assertThat(publisher.stored()).isZero();
    assertThat(publisher.isInDoubt()).isTrue();
  }

  @Test
  void noQueueGetsASignalBeforeTheFirst() {
    Publisher publisher = holdingChanges(queue -> failOn("a:0", queue));
    publisher.signal(new Event.EpochStart(1), null);

    assertThatThrownBy(publisher::flush).isInstanceOf(Outage.class);

    assertThat(sent).isEmpty();
  }

  private static void failOn(String away, String queue) {
    if (queue.equals(away)) {
      throw new Outage(queue + " is away.");
    }
  }

  private Publisher holdingChanges(Consumer<String> beforeSend) {
    InvocationHandler broker =
        (proxy, method, arguments) -> {
          if (method.getName().equals("senders")) {
            return senders;
          }
          beforeSend.accept((String) arguments[0]);
          return sent.add((String) arguments[0]);
        };
    Publisher publisher =
        new Publisher(
            Settings.of("shop"),
            (Queues)
                Proxy.newProxyInstance(
                    Queues.class.getClassLoader(), new Class<?>[] {Queues.class}, broker),
            1,
            QUEUES.stream().map(id -> new AgentState.QueueEnd(id, Sequence.NONE)).toList());
    for (int id = 1; id <= 30; id++) {
      Row row = new Row(TABLE, new Object[] {"" + id});
      Origin origin = new Origin(TABLE, row.key(), new Position(1, 1, id), Instant.EPOCH);
      publisher.publish(new Change.Insert<>(origin, row), null);
    }
    return publisher;
  }
}
