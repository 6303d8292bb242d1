package dev.highwater.capture;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.highwater.Change;
import dev.highwater.Row;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Survey;
import dev.highwater.capture.spi.Tables;
import dev.highwater.formats.Event;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.servers.LocalBroker;
import dev.highwater.spi.Sequence;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An agent goes on from a state folder that an earlier build wrote. That state describes another
 * server, so its identity, log positions and object ids are replaced by this server's, under the
 * names that the sample gives them. See stored-formats/README.md.
 */
abstract class StoredStateContract {
  static final Path SAMPLES = Path.of("../stored-formats/0.1/agent");
  static final JsonMapper JSON = new JsonMapper();

  private static final int ROWS = 60;
  private static final String[] TABLES = {"copied", "partial"};
  private static final Set<String> SERVERS_OWN_FACTS =
      Set.of("table", "file", "definition", "version", "columns version", "publication");

  @TempDir Path dir;
  private final BrokerAccess broker = BrokerAccess.at(LocalBroker.shared().nameServer());

  abstract Path sample();

  /** Makes the source's database anew, with nothing in it. */
  abstract void empty();

  abstract Source source(String... tables);

  abstract void execute(String... sql);

  /** Begins a change that is still under way when the state is saved. */
  abstract void beginChange(String sql) throws Exception;

  abstract void commitChange() throws Exception;

  /** Whether the agent has saved all that it will of the change under way. */
  boolean hasSavedChange(Path state) throws IOException {
    return true;
  }

  /** Moves the source's own files in the state folder to this server's log. */
  void relocate(Path state) throws IOException {}

  @Test
  void goesOnInTheSameEpoch() throws Exception {
    if (Boolean.getBoolean("record")) {
      record();
    }
    createTables();
    beginChange("INSERT INTO copied VALUES (2, 'under way')");
    String name = uniqueName();
    Path state = dir.resolve("state");
    JsonNode saved = install(name, state);
    commitChange();
    execute("INSERT INTO copied VALUES (3, 'while it was down')");

    JsonNode partial = table(saved, "partial");
    Mirror topic;
    try (TopicTail tail = new TopicTail(broker, name);
        Agent unused = capture(name, state, TABLES).start()) {
      Rig.await()
          .until(
              () ->
                  new Mirror(tail.read()).events(Event.BackfillEnd.class).size() >= Rig.QUEUES
                      && new Mirror(tail.read()).streamed().size() >= 2);
      topic = new Mirror(tail.read());
    }

    assertThat(topic.events(Event.EpochStart.class)).isEmpty();
    assertThat(topic.events(Event.BackfillBegin.class)).isEmpty();
    assertThat(topic.changes())
        .extracting(change -> change.position().epoch())
        .containsOnly(saved.get("epoch").asLong());
    assertThat(topic.streamed())
        .extracting(change -> Mirror.text(((Change.Upsert<Row>) change).row()))
        .containsExactly("2|under way", "3|while it was down");
    assertThat(topic.backfilled())
        .extracting(change -> change.table().name() + " " + change.key().values().get(0))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(partial.get("rows").asInt() + 1, ROWS)
                .mapToObj(id -> "partial " + id)
                .toList());
    assertThat(topic.events(Event.BackfillEnd.class))
        .extracting(Event.BackfillEnd::id)
        .containsOnly(partial.get("backfill").asLong());
    for (int queue = 0; queue < Rig.QUEUES; queue++) {
      JsonNode last = saved.at("/queues/" + queue + "/last");
      assertThat(firstOf(topic, queue).link().previous())
          .isEqualTo(new Sequence(last.get("run").asLong(), last.get("number").asLong()));
    }
  }

  private static TopicTail.Received firstOf(Mirror topic, int queue) {
    return topic.messages().stream()
        .filter(each -> each.queue() == queue)
        .findFirst()
        .orElseThrow();
  }

  /** Copies the sample, makes the log and the topic that it expects, and returns its state. */
  private JsonNode install(String name, Path state) throws IOException {
    JsonNode file = JSON.readTree(sample().resolve("capture.json").toFile());
    ObjectNode saved = (ObjectNode) file.get("state");
    try (SourceSession session =
            source(TABLES).keepingStateIn(dir.resolve("unused")).connect(name, Map.of());
        Queues queues = new RocketMqQueues(broker, name, Rig.QUEUES)) {
      Survey survey = session.prepare();
      long position = session.retainLog();
      queues.create();
      saved.put("topic", name).put("position", position);
      table(saved, "partial").put("firstSnapshot", position);
      replace(saved.get("source"), survey.identity().keySet(), survey.identity());
      for (Tables.Captured captured : survey.tables().captured()) {
        ObjectNode table = table(saved, captured.schema().name().name());
        String storage = storageOf(table);
        replace(table.get("facts"), SERVERS_OWN_FACTS, captured.fingerprint().facts());
        if (table.get("cursor") instanceof ArrayNode cursor && !cursor.isEmpty()) {
          cursor.set(0, cursor.get(0).asText().replace(storage, storageOf(table)));
        }
      }
    }
    copy(sample(), state);
    JSON.writeValue(state.resolve("capture.json").toFile(), file);
    relocate(state);
    return saved;
  }

  private static ObjectNode table(JsonNode state, String name) {
    return (ObjectNode)
        state
            .get("tables")
            .valueStream()
            .filter(table -> table.at("/table/name").asText().equals(name))
            .findFirst()
            .orElseThrow();
  }

  /** Returns how a PostgreSQL cursor names the table and its file. */
  private static String storageOf(JsonNode table) {
    return table.at("/facts/table").asText() + "/" + table.at("/facts/file").asText();
  }

  private static void replace(JsonNode facts, Set<String> names, Map<String, String> values) {
    names.stream()
        .filter(facts::has)
        .forEach(name -> ((ObjectNode) facts).put(name, values.get(name)));
  }

  /** Stops an agent that has copied one table and is part of the way through the other. */
  private void record() throws Exception {
    createTables();
    Path state = dir.resolve("recorded");
    String name = uniqueName();
    try (Agent unused = capture(name, state, "copied").start()) {
      awaitSaved(state, "copied", table -> table.get("stage").asText().equals("COPIED"));
    }
    Capture capture = capture(name, state, TABLES);
    try (Agent unused = capture.backfillRate(3).start()) {
      awaitSaved(state, "partial", table -> table.get("rows").asInt() > 0);
      beginChange("INSERT INTO copied VALUES (2, 'under way')");
      Rig.await().until(() -> hasSavedChange(state));
    }
    Files.delete(state.resolve("capture.lock"));
    copy(state, sample());
    commitChange();
    capture.drop();
  }

  private static void awaitSaved(Path state, String table, Predicate<JsonNode> condition) {
    File file = state.resolve("capture.json").toFile();
    Rig.await()
        .ignoreExceptions()
        .until(() -> condition.test(table(JSON.readTree(file).get("state"), table)));
  }

  private void createTables() {
    empty();
    execute(
        "CREATE TABLE copied (id int PRIMARY KEY, note varchar(20))",
        "CREATE TABLE partial (id int PRIMARY KEY)",
        "INSERT INTO copied VALUES (1, 'first')",
        IntStream.rangeClosed(1, ROWS)
            .mapToObj(id -> "(" + id + ")")
            .collect(Collectors.joining(",", "INSERT INTO partial VALUES ", "")));
  }

  private Capture capture(String name, Path state, String... tables) {
    return Capture.named(name).from(source(tables)).to(broker).queues(Rig.QUEUES).stateDir(state);
  }

  static String[] within(String schema, String... tables) {
    return Stream.of(tables).map(table -> schema + "." + table).toArray(String[]::new);
  }

  private static String uniqueName() {
    return "stored_" + UUID.randomUUID().toString().substring(24);
  }

  private static void copy(Path from, Path to) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(from)) {
      files = all.filter(Files::isRegularFile).toList();
    }
    for (Path file : files) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy, REPLACE_EXISTING);
    }
  }
}
