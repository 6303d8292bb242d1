package dev.highwater.cli.demo;

import static dev.highwater.cli.demo.Narrator.number;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.highwater.cli.demo.Workload.Kind;
import dev.highwater.servers.LocalDatabase;
import dev.highwater.servers.LocalRedis;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The demo's steps. Each ends when the databases show that it has happened. */
final class Story {
  private static final int PATIENCE_SECONDS = 60;
  private static final int PROGRESS_SECONDS = 2;
  private static final int CHANGES_PER_STEP = 2_000;

  private final Stage stage;
  private final Narrator narrator;
  private final LocalDatabase source;
  private final LocalDatabase target;
  private final @Nullable LocalRedis redis;
  private final Offsets offsets;
  private final BooleanSupplier cancelled;

  Story(
      Stage stage,
      Narrator narrator,
      LocalDatabase source,
      LocalDatabase target,
      @Nullable LocalRedis redis,
      BooleanSupplier cancelled) {
    this.stage = stage;
    this.narrator = narrator;
    this.source = source;
    this.target = target;
    this.redis = redis;
    this.offsets = new Offsets(target);
    this.cancelled = cancelled;
  }

  boolean play(boolean keep) {
    long existing = Shop.rows(source);
    try (Workload shop = new Workload(source)) {
      copy(shop, existing);
      crash(shop);
      replay(shop);
      if (redis != null) {
        loseRedis(shop, redis);
      }
      boolean equal = compare(shop);
      if (equal && keep) {
        stayOpen(shop);
      }
      return equal;
    }
  }

  /** From here on a part that dies is the visitor's experiment, and no failure. */
  private void stayOpen(Workload shop) {
    if (redis != null) {
      redis.restart();
    }
    shop.reopen();
    String highwater = "  " + System.getenv().getOrDefault("HIGHWATER_COMMAND", "highwater");
    narrator.step("Try it yourself");
    narrator.say("The shop sells again, slowly. In another terminal, run:");
    for (String command :
        List.of("status %s --watch", "doctor %s", "verify %s", "parked list %s")) {
      narrator.say(highwater + " " + command.formatted(stage.configuration()));
    }
    narrator.say("To see status find a fault, and the pipeline recover:");
    narrator.say("  kill -9 " + stage.pid("sink"));
    narrator.say(highwater + " sink " + stage.configuration());
    narrator.paragraph("Press Ctrl-C to stop the servers and remove their files.");
    while (!cancelled.getAsBoolean()) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(100));
    }
  }

  private void copy(Workload shop, long existing) {
    narrator.step("Copy the shop while it keeps selling");
    narrator.say("highwater capture shop.yaml   (process " + stage.start("capture") + ")");
    startSink();
    require("the first copy", shop, () -> Shop.rows(target) >= existing);
    long copied = offsets.consumed();
    require("live changes", shop, () -> offsets.consumed() >= copied + CHANGES_PER_STEP);
    narrator.say("The target has " + number(Shop.rows(target)) + " rows, and follows the shop.");
  }

  private void crash(Workload shop) {
    narrator.step("Kill the sink with kill -9, and start it again");
    stage.kill("sink");
    long consumed = offsets.consumed();
    long changes = shop.changes();
    require("the shop", shop, () -> shop.changes() >= changes + CHANGES_PER_STEP);
    long missed = shop.changes() - changes;
    narrator.say("The shop made " + number(missed) + " changes while the sink was dead.");
    startSink();
    require("the sink to resume", shop, () -> offsets.consumed() >= consumed + missed);
    narrator.say("It went on after message " + number(consumed) + ", and took what it had missed.");
  }

  private void replay(Workload shop) {
    narrator.step("Kill it once more, and replay the topic from its first message");
    stage.kill("sink");
    long consumed = offsets.rewind();
    narrator.say(
        "The sink's offsets go back from %s to %s."
            .formatted(number(consumed), number(offsets.consumed())));
    startSink();
    require("the replay", shop, () -> offsets.replay().messages() == consumed);
    Offsets.Replay replay = offsets.replay();
    if (replay.commits() == 0) {
      throw new IllegalStateException("The sink skipped the replay." + stage.logs());
    }
    narrator.say(
        "It took %s old messages again, with %s checkpoints on the way."
            .formatted(number(replay.messages()), number(replay.commits())));
  }

  private void loseRedis(Workload shop, LocalRedis marks) {
    narrator.step("Kill Redis with kill -9");
    require("marks in Redis", shop, () -> !marks.command("DBSIZE").equals("0"));
    narrator.say(
        "Redis holds the last position of %s rows, which spares the target repeated changes."
            .formatted(number(Long.parseLong(marks.command("DBSIZE")))));
    marks.kill();
    long consumed = offsets.consumed();
    require("the sink to go on", shop, () -> offsets.consumed() >= consumed + CHANGES_PER_STEP);
    narrator.say(
        "The sink took " + number(offsets.consumed() - consumed) + " messages without it.");
  }

  private boolean compare(Workload shop) {
    narrator.step("Close the shop, and compare both databases row by row");
    shop.close();
    // The last changes are still on their way, so a difference counts only if it stays.
    await(shop, () -> comparisons().stream().allMatch(Comparison::isEqual));
    List<Comparison> tables = comparisons();
    narrator.table(tables);
    boolean equal = tables.stream().allMatch(Comparison::isEqual);
    narrator.paragraph(
        (equal ? "The target equals the source" : "FAILED: the target differs from the source")
            + " after %s inserts, %s updates, %s deletes,\n%s key changes, two kills of the sink and a full replay. Parked changes: %s."
                .formatted(
                    number(shop.count(Kind.INSERT)),
                    number(shop.count(Kind.UPDATE)),
                    number(shop.count(Kind.DELETE)),
                    number(shop.count(Kind.KEY_CHANGE)),
                    number(offsets.parked()))
            + (equal ? "" : stage.logs()));
    return equal;
  }

  private List<Comparison> comparisons() {
    return Shop.TABLES.stream().map(table -> Comparison.of(table, source, target)).toList();
  }

  private void startSink() {
    narrator.say("highwater sink shop.yaml      (process " + stage.start("sink") + ")");
  }

  private void require(String what, Workload shop, BooleanSupplier done) {
    if (!await(shop, done)) {
      throw new IllegalStateException(
          "The demo waited %s s for %s.%s".formatted(PATIENCE_SECONDS, what, stage.logs()));
    }
  }

  private boolean await(Workload shop, BooleanSupplier done) {
    long start = narrator.seconds();
    long reported = start;
    while (!done.getAsBoolean()) {
      if (cancelled.getAsBoolean()) {
        throw new CancellationException();
      }
      stage.check();
      shop.check();
      if (narrator.seconds() >= start + PATIENCE_SECONDS) {
        return false;
      }
      if (narrator.seconds() >= reported + PROGRESS_SECONDS) {
        reported = narrator.seconds();
        narrator.progress(shop.changes(), offsets.consumed(), Shop.rows(target));
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(250));
    }
    return true;
  }
}
