package dev.highwater.runtime.internal;

import dev.highwater.Position;
import dev.highwater.TableName;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.ParkedChanges;
import dev.highwater.runtime.Pipeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps a {@link Runner} on a thread of its own until it is closed. */
public final class RunnerThread implements Pipeline {
  private static final Logger LOG = LoggerFactory.getLogger(RunnerThread.class);
  private static final long TICK_MILLIS = 100;
  private static final long FIRST_STEP_SECONDS = 10;
  private static final long CLOSE_SECONDS = 20;

  private final String name;
  private final Runner runner;
  private final CountDownLatch stepped = new CountDownLatch(1);
  private final CountDownLatch closing = new CountDownLatch(1);
  private final CountDownLatch ended = new CountDownLatch(1);

  private RunnerThread(String name, Runner runner) {
    this.name = name;
    this.runner = runner;
  }

  /**
   * With handlers it waits for the first step, which finds a wrong table name if the broker is in
   * reach.
   */
  public static Pipeline start(Plan plan, Runner runner) {
    RunnerThread pipeline = new RunnerThread(plan.name(), runner);
    new Thread(pipeline::run, "highwater-" + plan.name()).start();
    if (!plan.handlers().isEmpty()) {
      new Thread(pipeline::watch, "highwater-" + plan.name() + "-watch").start();
      reached(pipeline.stepped, FIRST_STEP_SECONDS * 1000);
      try {
        runner.requireCapturedTables();
      } catch (IllegalStateException e) {
        pipeline.close();
        throw e;
      }
    }
    return pipeline;
  }

  private void run() {
    try (runner) {
      do {
        runner.step();
        stepped.countDown();
      } while (goesOn());
    } finally {
      ended.countDown();
    }
  }

  private void watch() {
    while (goesOn()) {
      runner.watch();
    }
  }

  private boolean goesOn() {
    // A handler that this thread called may have left the flag set. Only closing ends a pipeline.
    Thread.interrupted();
    return !reached(closing, TICK_MILLIS);
  }

  private static boolean reached(CountDownLatch latch, long millis) {
    try {
      return latch.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  @Override
  public void close() {
    closing.countDown();
    if (!reached(ended, CLOSE_SECONDS * 1000)) {
      LOG.warn(
          "Pipeline {} has work that does not end. Whatever is not committed will be delivered again.",
          name);
    }
  }

  @Override
  public Status status() {
    return runner.status();
  }

  @Override
  public void await() throws InterruptedException {
    runner.await();
  }

  @Override
  public Optional<Position> highWaterMark(TableName table) {
    return runner.highWaterMark(table);
  }

  @Override
  public boolean awaitPosition(Position position, Duration timeout) throws InterruptedException {
    return runner.awaitPosition(position, timeout);
  }

  @Override
  public boolean awaitCaughtUp(Duration timeout) throws InterruptedException {
    return runner.awaitCaughtUp(timeout);
  }

  @Override
  public boolean awaitAppliedOrParked(TableName table, Duration timeout)
      throws InterruptedException {
    return runner.awaitAppliedOrParked(table, timeout);
  }

  @Override
  public List<String> holdUps() {
    return runner.holdUps();
  }

  @Override
  public List<Backlog> backlog() {
    return runner.backlog();
  }

  @Override
  public OptionalInt processes() {
    return runner.processes();
  }

  @Override
  public List<TableName> incomplete(List<TableName> captured) {
    return runner.incomplete(captured);
  }

  @Override
  public List<String> blockages() {
    return runner.blockages();
  }

  @Override
  public ParkedChanges parked() {
    return runner.parked();
  }

  @Override
  public void replay(Instant since) {
    runner.replay(since);
  }

  @Override
  public void replay(Instant since, String handler) {
    runner.replay(since, handler);
  }

  @Override
  public boolean readsOtherProducers() {
    return runner.readsOtherProducers();
  }

  @Override
  public List<String> losses() {
    return runner.losses();
  }

  @Override
  public void mended(Instant before) {
    runner.mended(before);
  }
}
