package dev.highwater.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.highwater.Change;
import dev.highwater.Origin;
import dev.highwater.Position;
import dev.highwater.Row;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.Pipeline;
import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Ledger;
import dev.highwater.spi.Outcome;
import dev.highwater.spi.Sink;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.awaitility.Awaitility;

/**
 * What every {@link Sink} guarantees, as tests that jqwik runs. Add {@code net.jqwik:jqwik} to your
 * tests, extend it, and supply a sink and a way to read its tables. Each test uses tables of its
 * own, in the schema {@code contract}. Histories come from fixed seeds, and a failure prints the
 * smallest history that shows it.
 */
public abstract class SinkContract extends MendingContract {

  @Provide
  public final Arbitrary<List<Step>> histories() {
    return Step.histories();
  }

  @Property(tries = 120, seed = "1")
  public void anyOrderWithDuplicatesEndsAsTheSource(
      @ForAll("histories") List<Step> history, @ForAll long seed) {
    ModelTable table = Step.play(history);
    session().prepare(table.schema());
    settle(deliver(session(), scrambled(table, seed)));
    assertMirrors(table);
  }

  @Property(tries = 40, seed = "2")
  public void inOrderNothingIsRefusedAndAReplayChangesNothing(
      @ForAll("histories") List<Step> history, @ForAll long seed) {
    ModelTable table = Step.play(history);
    session().prepare(table.schema());
    assertThat(deliver(session(), batches(table.log(), new Random(seed)))).isEmpty();
    assertMirrors(table);
    for (List<Change<Row>> again : scrambled(table, seed)) {
      assertThat(write(again).refusals()).isEmpty();
      assertMirrors(table);
    }
  }

  @Property(tries = 40, seed = "3")
  public void twoWritersAtOnceEndAsTheSource(
      @ForAll("histories") List<Step> history, @ForAll long seed) {
    ModelTable table = Step.play(history);
    List<List<Change<Row>>> batches = scrambled(table, seed);
    int half = batches.size() / 2;
    try (SinkSession second = sink().open(consumer)) {
      CompletableFuture<List<Change<Row>>> other =
          inBackground(
              () -> {
                second.prepare(table.schema());
                return deliver(second, batches.subList(0, half));
              });
      session().prepare(table.schema());
      List<Change<Row>> refused = deliver(session(), batches.subList(half, batches.size()));
      refused.addAll(other.join());
      settle(refused);
    }
    assertMirrors(table);
  }

  @Property(tries = 10, seed = "4")
  public void aPipelineWhoseCommitRepliesGetLostEndsAsTheSource(
      @ForAll("histories") List<Step> history, @ForAll long seed) {
    ModelTable table = Step.play(history);
    MemoryFeed feed = new MemoryFeed(2, 8);
    scrambled(table, seed).forEach(batch -> batch.forEach(feed::publish));
    AtomicInteger commits = new AtomicInteger();
    Sink flaky =
        new Commits(() -> false, () -> commits.incrementAndGet() % 3 == 0).of(Sink.class, sink());
    String name = consumer + "-" + table.schema().name().name();
    try (SinkSession observer = sink().open(name);
        Pipeline unused = Highwater.pipeline(name).from(feed).to(flaky).mirror("*.*").start()) {
      observer.prepare(table.schema());
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofMillis(20))
          .until(() -> feed.isDrained() && inLedger(observer, Ledger::parkedCount) == 0);
    }
    assertMirrors(table);
  }

  @Example
  public void anInsertCannotSlipPastAnUncommittedDeleteOfItsRow() {
    ModelTable table = prepared();
    Change<Row> insert = table.put(0, "a", "b");
    Change<Row> delete = table.delete(0);
    CompletableFuture<Outcome> late;
    try (SinkTransaction deleting = session().begin()) {
      deleting.write(List.of(delete));
      late = inBackground(() -> write(List.of(insert)));
      // A sink may make the insert wait for this commit, or let it finish first.
      late.copy().completeOnTimeout(new Outcome(0, List.of()), 300, TimeUnit.MILLISECONDS).join();
      deleting.commit();
    }
    late.join();
    assertMirrors(table);
  }

  @Example
  public void aBackfilledRowWinsATie() {
    ModelTable table = prepared();
    table.put(0, "right", "right");
    Change<Row> copy = table.backfill().get(0);
    write(
        List.of(
            new Change.Backfilled<>(
                copy.origin(),
                new Row(table.schema(), new Object[] {"eu", "0", "wrong", "wrong"}))));
    write(List.of(copy));
    assertMirrors(table);
  }

  @Example
  public void aSweepRemovesRowsWhoseDeleteWasMissedAndSparesParkedOnes() {
    ModelTable table = prepared();
    List<Change<Row>> inserts =
        List.of(
            table.put(0, "copied", null), table.put(1, "parked", null), table.put(2, "gone", null));
    write(inserts);
    table.delete(2);
    List<Change<Row>> copy = table.backfill();
    write(List.of(copy.get(0), table.put(3, "newer", null)));
    try (SinkTransaction transaction = session().begin()) {
      assertThat(
              transaction.sweep(
                  table.schema().name(), copy.get(0).position(), List.of(copy.get(1).origin())))
          .isEqualTo(1);
      transaction.commit();
    }
    assertMirrors(table);
    write(inserts);
    assertMirrors(table);
  }

  @Example
  public void anAppendOnlyCopyStaysHiddenUntilItsSweepAndNoReplayAddsARow() {
    ModelLog table = new ModelLog();
    session().prepare(table.schema());
    List<Change<Row>> early = List.of(table.append("same"), table.append("same"));
    write(early);
    table.append("missed");
    List<Change<Row>> abandoned = table.copy();
    List<Change<Row>> copy = table.copy();
    List<Change<Row>> late = List.of(table.append("late"));
    for (List<Change<Row>> batch :
        List.of(abandoned.subList(0, 2), copy.subList(0, 2), late, copy, abandoned, early)) {
      assertThat(write(batch).refusals()).isEmpty();
    }
    assertHolds(table, List.of("same", "same", "late"));
    sweep(table, copy);
    assertHolds(table, table.entries());
    Stream.of(early, abandoned, copy, late).forEach(this::write);
    sweep(table, copy);
    assertHolds(table, table.entries());
  }

  @Example
  public void aTruncateAfterTheSnapshotVoidsAnAppendOnlyCopy() {
    ModelLog table = new ModelLog();
    session().prepare(table.schema());
    write(List.of(table.append("a"), table.append("b")));
    List<Change<Row>> copy = table.copy();
    write(copy.subList(0, 1));
    write(List.of(table.truncate(), table.append("c")));
    write(copy.subList(1, 2));
    sweep(table, copy);
    assertHolds(table, List.of("c"));
  }

  @Example
  public void anAppendOnlyRowThatWasParkedLandsAfterTheSweep() {
    ModelLog table = new ModelLog();
    session().prepare(table.schema());
    write(List.of(table.append("a"), table.append("parked")));
    List<Change<Row>> copy = table.copy();
    write(copy.subList(0, 1));
    sweep(table, copy, copy.get(1).origin());
    write(copy.subList(1, 2));
    assertHolds(table, table.entries());
  }

  private void sweep(ModelLog table, List<Change<Row>> copy, Origin... spared) {
    commit(
        transaction ->
            transaction.sweep(table.schema().name(), copy.get(0).position(), List.of(spared)));
  }

  private void assertHolds(ModelLog table, List<String> entries) {
    assertThat(rows(table.schema().name(), List.of("entry")))
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrderElementsOf(entries);
  }

  @Example
  public void forgettingTombstonesUnderTheFloorReopensNoReplay() {
    ModelTable table = prepared();
    table.put(0, "a", "b");
    table.delete(0);
    Position floor = table.begin();
    table.put(1, "a", "b");
    table.delete(1);
    write(table.log());
    try (SinkTransaction transaction = session().begin()) {
      transaction.raiseFloor(table.schema().name(), floor);
      transaction.raiseFloor(table.schema().name(), Position.START);
      transaction.commit();
    }
    write(table.log().stream().filter(Change.Insert.class::isInstance).toList());
    assertMirrors(table);
  }

  @Example
  public void rowsAndBookkeepingCommitTogetherOrNotAtAll() {
    ModelTable table = prepared();
    Change<Row> insert = table.put(0, "a", "b");
    Checkpoint checkpoint = new Checkpoint("stage", "q", 7, "a state");
    for (boolean commit : new boolean[] {false, true}) {
      try (SinkTransaction transaction = session().begin()) {
        Ledger ledger = transaction.ledger();
        assertThat(ledger.claim("stage", "q")).isEqualTo(Checkpoint.start("stage", "q"));
        assertThat(ledger.notes("")).isEmpty();
        assertThat(ledger.parkedCount()).isZero();
        assertThat(rows(table.schema().name(), ModelTable.COLUMNS)).isEmpty();
        ledger.note("name", "value");
        ledger.note("other", "value");
        transaction.write(List.of(insert));
        ledger.park(List.of(parked(1, null)));
        ledger.save(checkpoint);
        if (commit) {
          transaction.commit();
        }
      }
    }
    assertMirrors(table);
    try (SinkSession restarted = sink().open(consumer);
        SinkSession stranger = sink().open(consumer + "-other")) {
      assertThat(restarted.targetId()).isEqualTo(session().targetId());
      assertThat(inLedger(restarted, Ledger::checkpoints)).containsExactly(checkpoint);
      Map<String, String> notes = inLedger(restarted, ledger -> ledger.notes("n"));
      assertThat(notes).isEqualTo(Map.of("name", "value"));
      assertThat(inLedger(restarted, Ledger::parkedCount)).isEqualTo(1);
      assertThat(inLedger(stranger, Ledger::checkpoints)).isEmpty();
      assertThat(inLedger(stranger, Ledger::parkedCount)).isZero();
    }
  }

  /** Returns the log shuffled, with about a third of it twice, in batches. */
  private static List<List<Change<Row>>> scrambled(ModelTable table, long seed) {
    Random random = new Random(seed);
    List<Change<Row>> changes = new ArrayList<>(table.log());
    table.log().stream().filter(unused -> random.nextInt(3) == 0).forEach(changes::add);
    Collections.shuffle(changes, random);
    return batches(changes, random);
  }

  private static List<List<Change<Row>>> batches(List<Change<Row>> changes, Random random) {
    List<List<Change<Row>>> batches = new ArrayList<>();
    for (int from = 0, to; from < changes.size(); from = to) {
      to = Math.min(changes.size(), from + 1 + random.nextInt(12));
      batches.add(changes.subList(from, to));
    }
    return batches;
  }

  /** Returns the refused changes. */
  private static List<Change<Row>> deliver(SinkSession session, List<List<Change<Row>>> batches) {
    List<Change<Row>> refused = new ArrayList<>();
    batches.forEach(
        batch ->
            write(session, batch).refusals().forEach(refusal -> refused.add(refusal.change())));
    return refused;
  }

  /**
   * A sink may put off a change that came before its row. Once all have come, it has no reason to.
   */
  private void settle(List<Change<Row>> refused) {
    assertThat(write(refused).refusals()).isEmpty();
  }

  private Outcome write(List<Change<Row>> batch) {
    return write(session(), batch);
  }

  private static Outcome write(SinkSession session, List<Change<Row>> batch) {
    try (SinkTransaction transaction = session.begin()) {
      Outcome outcome = transaction.write(batch);
      transaction.commit();
      return outcome;
    }
  }

  private static <T> T inLedger(SinkSession session, Function<Ledger, T> read) {
    try (SinkTransaction transaction = session.begin()) {
      return read.apply(transaction.ledger());
    }
  }

  private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task, "second-writer").start());
  }
}
