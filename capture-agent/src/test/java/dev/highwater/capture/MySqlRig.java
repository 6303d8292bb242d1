package dev.highwater.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.capture.mysql.BinlogEnd;
import dev.highwater.capture.mysql.MySqlSource;
import dev.highwater.formats.Event;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.LocalBroker;
import dev.highwater.servers.LocalMySql;
import dev.highwater.servers.LocalMySqlDatabase;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** A MySQL database, a topic and a state folder, and an agent whose user has three grants. */
final class MySqlRig implements AutoCloseable {
  static final String PASSWORD = "p&ss;w0rd";

  final LocalMySqlDatabase db;
  final Path stateDir;
  private final BrokerAccess broker = BrokerAccess.at(LocalBroker.shared().nameServer());
  private final TopicTail tail;
  private Agent agent;

  MySqlRig(Path dir, LocalMySql server) {
    db = server.createDatabase("capture");
    stateDir = dir.resolve("state");
    tail = new TopicTail(broker, db.name());
    addUser(db);
  }

  static void addUser(LocalMySqlDatabase db) {
    db.execute(
        "CREATE USER IF NOT EXISTS cdc IDENTIFIED BY '" + PASSWORD + "'",
        "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO cdc");
  }

  static MySqlSource source(LocalMySqlDatabase db) {
    return MySqlSource.at(db.url()).user("cdc").password(PASSWORD);
  }

  Capture capture() {
    return Capture.named(db.name())
        .from(source(db))
        .to(broker)
        .queues(Rig.QUEUES)
        .stateDir(stateDir);
  }

  String named(String table) {
    return db.name() + "." + table;
  }

  Agent start(Capture capture) {
    stop();
    agent = capture.start();
    return agent;
  }

  Mirror run() {
    start(capture());
    return caughtUp();
  }

  void stop() {
    if (agent != null) {
      agent.close();
      agent = null;
    }
  }

  Mirror topic() {
    return new Mirror(tail.read());
  }

  Mirror caughtUp() {
    return caughtUp(db);
  }

  /** Waits until every queue vouches for all that is committed, and no table is being copied. */
  Mirror caughtUp(LocalMySqlDatabase source) {
    Instant asked = Instant.now();
    long end = BinlogEnd.of(source);
    Rig.await()
        .until(
            () -> {
              Mirror topic = topic();
              return IntStream.range(0, Rig.QUEUES)
                  .allMatch(queue -> vouches(topic, queue, end, asked));
            });
    Mirror mirror = topic();
    mirror.assertProtocol(Rig.QUEUES);
    return mirror;
  }

  private static boolean vouches(Mirror topic, int queue, long end, Instant asked) {
    return topic.messages().stream()
        .anyMatch(
            message ->
                message.queue() == queue
                    && message.event() instanceof Event.Heartbeat beat
                    && beat.sentAt().isAfter(asked)
                    && beat.sourceEnd().commit() >= end
                    && !beat.sourceEnd().isAfter(beat.position())
                    && beat.backfilling().isEmpty());
  }

  /** For tables whose values have the same text in a row as in a query. */
  Mirror assertMirrors(String... tables) {
    Mirror mirror = caughtUp();
    for (String table : tables) {
      assertThat(mirror.rows(named(table)).stream().map(Mirror::text).sorted().toList())
          .as(table)
          .isEqualTo(db.query("SELECT * FROM " + table).stream().sorted().toList());
    }
    return mirror;
  }

  long copiesOf(String table) {
    return topic().signals(Event.BackfillEnd.class).stream()
        .filter(end -> end.table().name().equals(table))
        .count();
  }

  List<Long> epochs() {
    return topic().signals(Event.EpochStart.class).stream()
        .map(Event.EpochStart::epoch)
        .distinct()
        .toList();
  }

  @Override
  public void close() {
    stop();
    tail.close();
  }
}
