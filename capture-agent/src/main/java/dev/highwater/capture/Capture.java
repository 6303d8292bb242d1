package dev.highwater.capture;

import dev.highwater.TableName;
import dev.highwater.TableSchema;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Source;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.rocketmq.BrokerAccess;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.spi.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Describes a capture agent. Immutable: each method returns a changed copy. */
public final class Capture {
  private static final int DEFAULT_QUEUES = 4;
  private static final int MOST_QUEUES = 1024;

  private final Settings settings;
  private final @Nullable Source source;
  private final @Nullable BrokerAccess broker;
  private final String topic;
  private final int queues;
  private final @Nullable Path stateDir;

  private Capture(
      Settings settings,
      @Nullable Source source,
      @Nullable BrokerAccess broker,
      String topic,
      int queues,
      @Nullable Path stateDir) {
    this.settings = settings;
    this.source = source;
    this.broker = broker;
    this.topic = topic;
    this.queues = queues;
    this.stateDir = stateDir;
  }

  /** Takes the pipeline's name, from which the names of topic, slot and publication derive. */
  public static Capture named(String name) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("The pipeline's name is blank. Give one, such as shop.");
    }
    return new Capture(Settings.of(name), null, null, BrokerNames.from(name), DEFAULT_QUEUES, null);
  }

  public Capture from(Source source) {
    return new Capture(settings, source, broker, topic, queues, stateDir);
  }

  public Capture to(BrokerAccess broker) {
    return new Capture(settings, source, broker, topic, queues, stateDir);
  }

  public Capture topic(String topic) {
    return new Capture(
        settings, source, broker, BrokerNames.checked("topic", topic), queues, stateDir);
  }

  /** Sets how many queues a missing topic is created with. One that exists is never resized. */
  public Capture queues(int queues) {
    if (queues < 1 || queues > MOST_QUEUES) {
      throw new IllegalArgumentException(
          "A topic cannot have %s queues. Give a number from 1 to %s."
              .formatted(queues, MOST_QUEUES));
    }
    return new Capture(settings, source, broker, topic, queues, stateDir);
  }

  /** Names the folder for the agent's state. If that is lost, every table is copied again. */
  public Capture stateDir(Path stateDir) {
    return new Capture(settings, source, broker, topic, queues, stateDir);
  }

  /** Sets how one table, named {@code schema.table}, is captured. */
  public Capture table(String table, TableRules rules) {
    return new Capture(
        settings.with(TableName.parse(table), rules), source, broker, topic, queues, stateDir);
  }

  /** Limits how many rows a second backfills read. By default, as many as the broker takes. */
  public Capture backfillRate(int rowsPerSecond) {
    if (rowsPerSecond < 1) {
      throw new IllegalArgumentException(
          "A backfill at " + rowsPerSecond + " rows a second would never end. Give 1 or more.");
    }
    return new Capture(
        settings.withBackfillRate(rowsPerSecond), source, broker, topic, queues, stateDir);
  }

  /**
   * Removes what the agent made on the source, so that the source stops keeping its log. The next
   * start copies every table again.
   *
   * @return a sentence for each thing that was removed or left
   * @throws IllegalStateException if an agent is running, or the source is out of reach or refuses
   */
  public List<String> drop() {
    try (StateStore store = store();
        SourceSession session = source().connect(settings.name(), settings.rules())) {
      return session.drop(store.load().retainedLog());
    } catch (Outage | CaptureRefusedException e) {
      throw new IllegalStateException(settings.name() + " cannot be dropped. " + e.getMessage(), e);
    }
  }

  /**
   * Returns how much log the source keeps for the agent. It changes nothing, needs no broker and no
   * state, and works while an agent runs.
   *
   * @throws IllegalStateException if the source is out of reach or refuses
   */
  public LogUse logUse() {
    // Read first, so that it cannot be beyond the log's end as read afterwards.
    OptionalLong saved = savedPosition();
    return ask(session -> session.inspector().logUse(saved));
  }

  /**
   * Returns the tables that the source's patterns select, also those that cannot be captured. It
   * changes nothing, needs no broker and no state, and works while an agent runs.
   *
   * @throws IllegalStateException if the source is out of reach or refuses
   */
  public List<SourceTable> tables() {
    return ask(session -> session.inspector().tables());
  }

  /**
   * Returns the shapes in which the selected tables are published. A table with no usable key has
   * none. It changes nothing, and works while an agent runs.
   *
   * @throws IllegalStateException if the source is out of reach or refuses
   */
  public List<TableSchema> schemas() {
    return ask(session -> session.inspector().schemas());
  }

  /**
   * Runs the checks that a start runs, and those for risks that stop no start. It changes nothing,
   * needs no broker, works while an agent runs, and reports a failure as a verdict.
   */
  public List<Verdict> diagnose() {
    List<Verdict> verdicts = new ArrayList<>(inspection().diagnose(savedPosition()));
    if (stateDir != null) {
      verdicts.add(Verdict.required("state folder", new StateFile(stateDir)::findings));
    }
    return List.copyOf(verdicts);
  }

  private <T> T ask(Function<SourceSession, T> question) {
    try {
      return inspection().ask(question);
    } catch (Outage | CaptureRefusedException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private Inspection inspection() {
    return new Inspection(settings, required(source, "source", "from"));
  }

  private OptionalLong savedPosition() {
    try {
      AgentState saved = stateDir == null ? AgentState.NONE : new StateFile(stateDir).peek();
      return saved.publishedPosition();
    } catch (CaptureRefusedException unreadable) {
      return OptionalLong.empty();
    }
  }

  private Source source() {
    return required(source, "source", "from").keepingStateIn(folder().resolve("source"));
  }

  private StateStore store() {
    return new StateFile(folder());
  }

  private Path folder() {
    return required(stateDir, "folder for its state", "stateDir");
  }

  /** Returns at once. The agent waits for source and broker, and outlasts their outages. */
  public Agent start() {
    required(source, "source", "from");
    BrokerAccess access = required(broker, "broker", "to");
    return Agent.start(settings, source(), new RocketMqQueues(access, topic, queues), store());
  }

  private <T> T required(@Nullable T value, String thing, String method) {
    if (value == null) {
      throw new IllegalArgumentException(
          "The capture of %s has no %s. Call %s(...) before start()."
              .formatted(settings.name(), thing, method));
    }
    return value;
  }
}
