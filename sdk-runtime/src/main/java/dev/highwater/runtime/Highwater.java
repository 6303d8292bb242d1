package dev.highwater.runtime;

import dev.highwater.OnChange;
import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.formats.peer.PeerSettings;
import dev.highwater.runtime.internal.AgentView;
import dev.highwater.runtime.internal.LineFeed;
import dev.highwater.runtime.internal.LineRun;
import dev.highwater.runtime.internal.ManualFeed;
import dev.highwater.runtime.internal.Plan;
import dev.highwater.runtime.internal.Resources;
import dev.highwater.runtime.internal.Runner;
import dev.highwater.runtime.internal.RunnerThread;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import dev.highwater.spi.Dedupe;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Sink;
import dev.highwater.spi.SinkException;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a pipeline: a feed of changes, and the target and handlers that get them.
 *
 * <pre>{@code
 * try (var pipeline = Highwater.pipeline("shop-replica")
 *     .from(RocketMq.at("127.0.0.1:9876").topic("shop"))
 *     .to(JdbcSink.of(dataSource))
 *     .mirror("public.orders", "public.customers")
 *     .handlers(new Billing())
 *     .start()) {
 *   pipeline.await();
 * }
 * }</pre>
 */
public final class Highwater {
  private final String name;
  private final List<TablePattern> mirrored = new ArrayList<>();
  private final List<HandlerSpec> handlers = new ArrayList<>();
  private final Set<Plan.Option> options = EnumSet.noneOf(Plan.Option.class);
  private final Map<String, TableName> topicTables = new HashMap<>();
  private final Map<TableName, List<String>> keys = new HashMap<>();
  private final Map<String, String> producer = new HashMap<>();
  private @Nullable Feed feed;
  private @Nullable Sink sink;
  private @Nullable Dedupe dedupe;
  private @Nullable TransactionHook hook;
  private @Nullable MeterRegistry registry;
  private int maxParked = 10_000;
  private Duration hangAfter = Duration.ofSeconds(30);

  private Highwater(String name) {
    this.name = name;
  }

  /** Begins a pipeline. Its progress is kept under {@code name}, so keep the name. */
  public static Highwater pipeline(String name) {
    if (name.isBlank() || name.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException(
          "A pipeline's name is blank or holds a control character. Use one like shop-replica.");
    }
    return new Highwater(name);
  }

  public Highwater from(Feed feed) {
    this.feed = feed;
    return this;
  }

  /**
   * Sets the database that holds mirrored tables, the handlers' transactions, and the pipeline's
   * progress.
   */
  public Highwater to(Sink sink) {
    this.sink = sink;
    return this;
  }

  /**
   * Keeps these tables equal to the source's. Each is {@code schema.table}, where {@code *} matches
   * anything.
   */
  public Highwater mirror(String... tables) {
    Stream.of(tables).map(TablePattern::parse).forEach(mirrored::add);
    return this;
  }

  /**
   * Adds {@link Handler}s, or objects with {@link OnChange} methods.
   *
   * @throws IllegalArgumentException naming each method that cannot be a handler, and the fix
   */
  public Highwater handlers(Object... handlers) {
    for (Object handler : handlers) {
      List<Handler> found =
          handler instanceof Handler one
              ? List.of(one)
              : Handler.allOf(handler, handler.getClass());
      found.forEach(each -> this.handlers.add(each.spec()));
    }
    return this;
  }

  /**
   * Names the source table of another producer's messages on a topic, for those that do not name
   * it. The topic of {@link #apply}'s events is the empty one.
   */
  public Highwater tableOfTopic(String topic, String table) {
    topicTables.put(topic, TableName.parse(table));
    return this;
  }

  /**
   * Names a table's key in another producer's messages. By default it is the message's key, or else
   * the target's primary key.
   */
  public Highwater key(String table, String... columns) {
    if (columns.length == 0 || Set.copyOf(List.of(columns)).size() < columns.length) {
      throw new IllegalArgumentException(
          "The key of " + table + " must be one or more columns, each named once.");
    }
    keys.put(TableName.parse(table), List.of(columns));
    return this;
  }

  /**
   * Declares a setting of another producer that its messages do not show, such as {@code
   * time.precision.mode}.
   */
  public Highwater producerSetting(String name, String value) {
    producer.putAll(new PeerSettings(Map.of(), Map.of(), Map.of(name, value)).producer());
    return this;
  }

  /**
   * Skips changes that were seen before. With a database this only saves work. Without one it also
   * keeps the pipeline's progress, lets processes share the queues, and is waited for when it is
   * down.
   */
  public Highwater dedupe(Dedupe dedupe) {
    this.dedupe = dedupe;
    return this;
  }

  /**
   * With no database: goes on while the {@link #dedupe} store is down, at the risk of repeated
   * changes.
   */
  public Highwater deliverWhileDedupeIsDown() {
    options.add(Plan.Option.DELIVER_UNGUARDED);
    return this;
  }

  /**
   * Lets handlers pass over a message from another producer that cannot be read, instead of
   * stopping its queue. It is parked if there is a database, and else logged.
   */
  public Highwater skipUnreadable() {
    options.add(Plan.Option.SKIP_UNREADABLE);
    return this;
  }

  /** Marks a table that lacks changes as incomplete, but does not ask the agent to copy it. */
  public Highwater noAutomaticBackfill() {
    options.add(Plan.Option.NO_AUTOMATIC_BACKFILL);
    return this;
  }

  /** Wraps every handler call. All handlers then count as writing in the transaction. */
  public Highwater transactionHook(TransactionHook hook) {
    this.hook = hook;
    return this;
  }

  /** Stops a queue rather than have more than this many changes parked. The default is 10,000. */
  public Highwater maxParked(int changes) {
    if (changes < 0) {
      throw new IllegalArgumentException(
          "The limit of parked changes is " + changes + ". Use 0 or more.");
    }
    maxParked = changes;
    return this;
  }

  /**
   * Reports a handler call that takes longer than this, 30 seconds by default. It is not
   * interrupted.
   */
  public Highwater hangAfter(Duration time) {
    if (time.isNegative() || time.isZero()) {
      throw new IllegalArgumentException(
          "A handler cannot count as hanging after " + time + ". Use a positive time.");
    }
    hangAfter = time;
    return this;
  }

  /**
   * Registers the pipeline's meters when it starts, in place of those of an earlier pipeline of its
   * name. Reading a meter never waits for a server.
   */
  public Highwater meters(MeterRegistry registry) {
    this.registry = registry;
    return this;
  }

  /**
   * Starts the pipeline, which waits for its target, broker and topic by itself.
   *
   * @throws IllegalStateException if it cannot work as described, or if the broker is in reach and
   *     shows that a handler's table is not captured
   */
  public Pipeline start() {
    Plan plan = plan();
    Runner runner = new Runner(plan);
    if (plan.feed() instanceof ManualFeed manual) {
      return manual.drive(plan, runner);
    }
    if (registry != null) {
      runner.meters(registry);
    }
    return RunnerThread.start(plan, runner);
  }

  /**
   * Applies JSON Lines of events in any of the formats, on this thread and with no feed. They
   * follow those of earlier calls, as in one queue.
   *
   * @throws SinkException if the target stays out of reach, or cannot take a line and those behind
   *     it
   * @throws IOException if the stream fails, or has a line of more than 64 MiB
   */
  public Applied apply(InputStream events) throws IOException, InterruptedException {
    return LineRun.apply(plan(new LineFeed()), events);
  }

  /**
   * Reaches the progress of a pipeline that runs elsewhere, without consuming anything.
   *
   * @throws SinkException if the target is out of reach
   */
  public RemoteControl attach() {
    return Resources.open(plan()).remoteControl();
  }

  /** Reaches the agent that writes this pipeline's feed. It takes no target. */
  public RemoteAgent agent() {
    return new AgentView(feed().open(name, "remote"));
  }

  private Feed feed() {
    if (feed == null) {
      throw new IllegalStateException(
          "The pipeline " + name + " has no feed. Call from(RocketMq.at(...)).");
    }
    return feed;
  }

  private Plan plan() {
    return plan(feed());
  }

  private Plan plan(Feed feed) {
    Clock clock = feed instanceof ManualFeed manual ? manual.clock() : Clock.systemUTC();
    return new Plan(
        name,
        feed,
        sink,
        dedupe,
        List.copyOf(mirrored),
        HandlerSpec.withDistinctNames(handlers),
        hook,
        maxParked,
        hangAfter,
        Set.copyOf(options),
        new PeerSettings(topicTables, keys, producer),
        clock);
  }
}
