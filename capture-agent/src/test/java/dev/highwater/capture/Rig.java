package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.highwater.capture.Queues.Outgoing;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.formats.Event;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A database, a topic and a state folder of their own, and the agent between them. */
final class Rig implements AutoCloseable {
  static final int QUEUES = 2;

  /** Stands between the agent and the broker. */
  interface Sender {
    void send(Queues broker, String queue, List<Outgoing> batch);
  }

  /** Ends an agent as abruptly as a kill: nothing is saved, sent or confirmed after it. */
  static final class Crash extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  final LocalPostgres server;
  final LocalDatabase db;
  final BrokerAccess broker;
  final Path stateDir;
  final TopicTail tail;
  private Agent agent;

  Rig(Path dir, LocalPostgres server) {
    this(dir, server, BrokerAccess.at(LocalBroker.shared().nameServer()));
  }

  Rig(Path dir, LocalPostgres server, BrokerAccess broker) {
    this.server = server;
    this.db = server.createDatabase("capture");
    this.broker = broker;
    this.stateDir = dir.resolve("state");
    this.tail = new TopicTail(broker, name());
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25));
  }

  static Event decode(Outgoing message) {
    try {
      return new MessageDecoder().decode(message.body()).event();
    } catch (UnreadableMessageException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Names the pipeline, and so its topic, slot and publication. */
  String name() {
    return db.name();
  }

  PostgresSource source(String... tables) {
    PostgresSource source = PostgresSource.at(db.url()).user(db.user());
    return tables.length == 0 ? source : source.tables(tables);
  }

  Capture capture(String... tables) {
    return Capture.named(name()).from(source(tables)).to(broker).queues(QUEUES).stateDir(stateDir);
  }

  Agent start(Capture capture) {
    stop();
    agent = capture.start();
    return agent;
  }

  Agent start(Sender sender) {
    stop();
    agent =
        Agent.start(
            Settings.of(name()),
            source(),
            new Intercepted(new RocketMqQueues(broker, name(), QUEUES), sender),
            new StateFile(stateDir));
    return agent;
  }

  /** Starts, and waits until every table is copied. */
  void run(String... tables) {
    run(capture(tables));
  }

  void run(Capture capture) {
    stop();
    long before = state().run();
    start(capture);
    await().until(() -> state().run() > before && isCopied());
  }

  boolean isCopied() {
    AgentState state = state();
    return state.announced()
        && state.tables().stream().allMatch(copy -> copy.stage() == TableCopy.Stage.COPIED);
  }

  void stop() {
    if (agent != null) {
      agent.close();
      agent = null;
    }
  }

  AgentState state() {
    return new StateFile(stateDir).peek();
  }

  Path stateFile() {
    return stateDir.resolve("capture.json");
  }

  long logEnd() {
    String end = server.major() < 10 ? "pg_current_xlog_location()" : "pg_current_wal_lsn()";
    return Long.parseLong(db.query("SELECT " + end + " - '0/0'").get(0));
  }

  long confirmed() {
    // 9.5 shows what is confirmed only while the slot is being read.
    String confirmed =
        server.major() < 10
            ? "coalesce((SELECT flush_location FROM pg_stat_replication WHERE pid = active_pid), restart_lsn)"
            : "confirmed_flush_lsn";
    return Long.parseLong(
        db.query(
                "SELECT "
                    + confirmed
                    + " - '0/0' FROM pg_replication_slots WHERE slot_name = current_database()")
            .get(0));
  }

  void awaitIdleSlot() {
    await()
        .until(
            () ->
                db.query(
                        "SELECT 1 FROM pg_replication_slots WHERE database = current_database() AND active")
                    .isEmpty());
  }

  Mirror topic() {
    return new Mirror(tail.read());
  }

  /** Waits until all that is committed is on the topic, and checks the protocol. */
  Mirror caughtUp() {
    long end = logEnd();
    await().until(() -> confirmed() >= end && isCopied());
    return stored();
  }

  /** Waits until the topic shows the messages that the state knows as stored. */
  Mirror stored() {
    List<AgentState.QueueEnd> ends = state().queues();
    await()
        .until(
            () -> {
              List<TopicTail.Received> messages = tail.read();
              return ends.stream()
                  .allMatch(
                      end ->
                          messages.stream()
                              .anyMatch(
                                  message ->
                                      end.queue().endsWith(":" + message.queue())
                                          && message.link().sequence().equals(end.last())));
            });
    Mirror mirror = topic();
    mirror.assertProtocol(ends.size());
    return mirror;
  }

  /** For tables whose values have the same text in a row as in PostgreSQL. */
  Mirror assertMirrors(String... tables) {
    Mirror mirror = caughtUp();
    for (String table : tables) {
      assertThat(mirror.rows(table).stream().map(Mirror::text).sorted().toList())
          .isEqualTo(db.query("SELECT * FROM " + table).stream().sorted().toList());
    }
    return mirror;
  }

  @Override
  public void close() {
    stop();
    tail.close();
    db.close();
  }

  private record Intercepted(Queues broker, Sender sender) implements Queues {
    @Override
    public String topic() {
      return broker.topic();
    }

    @Override
    public List<String> find(List<String> pinned) {
      return broker.find(pinned);
    }

    @Override
    public List<String> create() {
      return broker.create();
    }

    @Override
    public void send(String queue, List<Outgoing> batch) {
      sender.send(broker, queue, batch);
    }

    @Override
    public <T> List<T> latestSignals(Function<byte[], Optional<T>> read) {
      return broker.latestSignals(read);
    }

    @Override
    public Requests requests(Map<String, Long> offsets) {
      return broker.requests(offsets);
    }

    @Override
    public void close() {
      broker.close();
    }
  }
}
