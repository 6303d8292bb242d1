package dev.highwater.benchmarks;

import dev.highwater.benchmarks.shared.Shape;
import dev.highwater.servers.ChildJvm;
import dev.highwater.servers.LocalDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * One-row transactions fall due at a fixed rate. Each is timed from when it was due, so a stall
 * anywhere counts for all the transactions that it holds up.
 */
final class Latency {
  private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long PATIENCE = TimeUnit.MINUTES.toNanos(2);
  private static final int WRITERS = 8;
  private static final int WARM_UP_RUNS = 6;

  private final long firstId;
  private final int transactions;
  private final AtomicInteger next = new AtomicInteger();

  /** Leaves the writers time to connect. */
  private final long start = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(500);

  private Latency(long firstId, int transactions) {
    this.firstId = firstId;
    this.transactions = transactions;
  }

  static void measure(Bench bench) throws Exception {
    List<Contender> contenders = bench.plan.among(Contender.HIGHWATER);
    if (contenders.isEmpty()) {
      return;
    }
    int size = bench.plan.size(Measure.LATENCY, Workload.INSERTS);
    LocalDatabase source = bench.rig.sourceServer.createDatabase("live");
    source.execute(Orders.DEFINITION);
    Mirror mirror = new Mirror(bench, source);
    ChildJvm capture = mirror.launch("capture");
    ChildJvm sink = mirror.launch("sink");
    mirror.awaitCopies(sink, 1);
    bench.race(
        Measure.LATENCY,
        Workload.INSERTS,
        size,
        contenders,
        true,
        (contender, number, watch) -> {
          watch.start(Map.of("capture", capture, "sink", sink));
          // Code that runs once for each batch takes about a minute to be compiled.
          double[] millis =
              number == Bench.WARM_UP
                  ? new Latency(0, WARM_UP_RUNS * size).run(source, mirror.target)
                  : new Latency((WARM_UP_RUNS + number - 1L) * size, size)
                      .run(source, mirror.target);
          watch.stop();
          new Expected(source, List.of("orders"), Shape.NARROW).requireIn(mirror.target);
          Arrays.sort(millis);
          return Map.of(
              Metric.P50, millis[millis.length / 2], Metric.P99, millis[millis.length / 100 * 99]);
        });
    bench.rig.killAll();
    mirror.close();
    source.close();
  }

  private double[] run(LocalDatabase source, LocalDatabase target) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try {
      List<Future<Integer>> writers = new ArrayList<>();
      for (int i = 0; i < WRITERS; i++) {
        writers.add(threads.submit(() -> write(source)));
      }
      return observe(target, writers);
    } finally {
      threads.shutdownNow();
    }
  }

  private long due(int transaction) {
    return start + transaction * INTERVAL;
  }

  private int write(LocalDatabase source) throws SQLException {
    int written = 0;
    try (Orders orders = new Orders(source)) {
      for (int mine; (mine = next.getAndIncrement()) < transactions; written++) {
        while (System.nanoTime() < due(mine)) {
          LockSupport.parkNanos(due(mine) - System.nanoTime());
        }
        orders.insert(firstId + mine, 1);
        orders.commit();
      }
    }
    return written;
  }

  /** Returns each transaction's milliseconds until a query of the target returned its row. */
  private double[] observe(LocalDatabase target, List<Future<Integer>> writers) throws Exception {
    double[] millis = new double[transactions];
    BitSet seen = new BitSet();
    try (Connection connection = target.connect();
        Statement settings = connection.createStatement();
        PreparedStatement query =
            connection.prepareStatement("SELECT id FROM orders WHERE id >= ?")) {
      settings.execute("SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan");
      while (seen.nextClearBit(0) < transactions) {
        LockSupport.parkNanos(INTERVAL);
        query.setLong(1, firstId + seen.nextClearBit(0));
        try (ResultSet rows = query.executeQuery()) {
          long now = System.nanoTime();
          while (rows.next()) {
            int transaction = (int) (rows.getLong(1) - firstId);
            if (!seen.get(transaction)) {
              seen.set(transaction);
              millis[transaction] = (now - due(transaction)) / 1e6;
            }
          }
        }
        for (Future<Integer> writer : writers) {
          if (writer.isDone()) {
            writer.get();
          }
        }
        if (System.nanoTime() > due(transactions) + PATIENCE) {
          throw new IllegalStateException(
              "Row " + (firstId + seen.nextClearBit(0)) + " has not reached the target.");
        }
      }
    }
    return millis;
  }
}
