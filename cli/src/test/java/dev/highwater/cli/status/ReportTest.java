package dev.highwater.cli.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.highwater.TableName;
import dev.highwater.capture.LogUse;
import dev.highwater.runtime.Backlog;
import dev.highwater.runtime.RemoteAgent.Backfill;
import dev.highwater.runtime.RemoteAgent.Heartbeat;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  private static final Instant NOW = Instant.parse("2026-05-01T12:00:00Z");
  private static final TableName ORDERS = TableName.parse("public.orders");

  private Seen<LogUse> log = log(true, 0);
  private Seen<Optional<Heartbeat>> agent = beat(1, List.of(), List.of());
  private Seen<Readings.Queues> queues = queues(1, queue(0, 0, 1));
  private Seen<Readings.Target> target = new Seen.Found<>(new Readings.Target(0, 0, List.of()));

  @Test
  void showsEveryLegOfAGoodPipeline() {
    assertThat(report().isGood()).isTrue();
    assertThat(report().table())
        .isEqualTo(
            """
            shop: Nothing is stuck.

            source log  ok        slot lag 0 B, retained 2.0 GB
            agent       ok        heartbeat 1.0 s ago, 1 table
            broker      ok        backlog 0 messages in 1 queue
            queue q/0   ok        0 messages waiting, delay 1.0 s
            sink        ok        1 running, end-to-end delay 1.0 s
            target      ok        0 parked changes, 0 incomplete tables
            """);
  }

  @Test
  void aDeadSourceExplainsASilentAgent() {
    log = new Seen.Failed<>("refused");
    agent = beat(600, List.of(), List.of());
    queues = queues(1, queue(0, 0, 600));
    assertOnly(Level.CRITICAL, "Stuck at the source, which cannot be read.");
  }

  @Test
  void aDeadBrokerExplainsAnIdleSlot() {
    log = log(false, 0);
    agent = new Seen.Failed<>("refused");
    queues = new Seen.Failed<>("refused");
    assertOnly(Level.CRITICAL, "Stuck at the broker, which cannot be read.");
  }

  @Test
  void oneDeadBrokerOfSeveralShowsInTheQueuesThatAreMissing() {
    agent =
        new Seen.Found<>(
            Optional.of(
                new Heartbeat(NOW.minusSeconds(90), 2, List.of(ORDERS), List.of(), List.of())));
    queues = queues(1, queue(0, 0, 90));
    assertOnly(Level.CRITICAL, "Stuck at the broker, which offers 1 of the agent's 2 queues.");
  }

  @Test
  void aDeadTargetIsNotBlamedOnTheBroker() {
    queues = new Seen.Failed<>("refused");
    target = new Seen.Failed<>("refused");
    assertOnly(Level.CRITICAL, "Stuck at the target, which cannot be read.");
  }

  @Test
  void aLostSlotComesBeforeTheAgentThatItStops() {
    log =
        new Seen.Found<>(
            new LogUse(
                false,
                false,
                OptionalLong.empty(),
                OptionalLong.empty(),
                Optional.of("It is gone.")));
    assertThat(report().table())
        .startsWith(
            "shop: Stuck at the source log, which the agent cannot go on reading.\n  It is gone.");
  }

  @Test
  void anAgentThatNeverRan() {
    agent = new Seen.Found<>(Optional.empty());
    queues = queues(0);
    assertOnly(Level.CRITICAL, "Stuck at the agent, which has not written to the topic.");
  }

  @Test
  void theSourceShowsADeadAgentAtOnce() {
    log = log(false, 0);
    assertOnly(Level.CRITICAL, "Stuck at the agent, which is not reading the source's log.");
  }

  @Test
  void withoutTheSourceOnlySilenceShowsIt() {
    log = new Seen.Skipped<>("no section");
    agent = beat(15, List.of(), List.of());
    assertThat(report().sentence())
        .isEqualTo("Nothing is stuck in what was checked, which leaves out: source log.");
    agent = beat(300, List.of(), List.of());
    queues = queues(1, queue(0, 0, 300));
    assertOnly(Level.CRITICAL, "Stuck at the agent, which has sent no heartbeat for 5 min.");
  }

  @Test
  void whereNoAgentIsExpectedTheQueuesVouchForTheBroker() {
    log = new Seen.Skipped<>("no section");
    agent = new Seen.Skipped<>("another producer");
    assertThat(report().isGood()).isTrue();
    queues = queues(0);
    assertOnly(Level.CRITICAL, "Stuck at the broker, which has no such topic.");
    queues = new Seen.Failed<>("refused");
    assertOnly(Level.CRITICAL, "Stuck at the broker, which cannot be read.");
  }

  @Test
  void aTableThatCannotBeCaptured() {
    agent = beat(1, List.of(), List.of("public.t is not captured. Add a key."));
    assertOnly(Level.WARNING, "The agent cannot capture a table.");
  }

  @Test
  void aDeadSinkExplainsItsBacklogAndOutlivesItsBlockage() {
    queues = queues(0, queue(900, 100, 100));
    target = new Seen.Found<>(new Readings.Target(0, 0, List.of("No permission.")));
    assertOnly(Level.CRITICAL, "Stuck at the sink, which is not reading the queues.");
  }

  @Test
  void aBlockedSinkGivesItsCauseHarmlessly() throws IOException {
    target =
        new Seen.Found<>(new Readings.Target(0, 0, List.of("No \033[2Jright\u009b.\nGrant it.")));
    assertOnly(Level.CRITICAL, "Stuck at the sink, which is blocked.");
    assertThat(report().table()).contains("  No \\u001b[2Jright\\u009b.\n  Grant it.\n");
    assertThat(report().json()).doesNotContain("\033", "\u009b").hasLineCount(1);
    assertThat(json().at("/findings/0/detail").asText())
        .isEqualTo("No \033[2Jright\u009b.\nGrant it.");
  }

  @ParameterizedTest
  @CsvSource({"99999999, OK", "100000000, WARNING", "999999999, WARNING", "1000000000, CRITICAL"})
  void slotLagHasTwoLimits(long bytes, Level level) {
    log = log(true, bytes);
    assertThat(report().level()).isEqualTo(level);
  }

  @Test
  void aStopComesBeforeTheLagThatItCauses() {
    log = log(false, 5_000_000_000L);
    assertThat(report().sentence()).startsWith("Stuck at the agent");
    assertThat(report().table()).contains("Also: The agent is 5.0 GB behind the source's log.");
  }

  @Test
  void aDelayIsBlamedOnTheSideThatMakesIt() {
    queues = queues(1, queue(1_200, 45, 46));
    assertOnly(
        Level.WARNING, "The sink is 45.0 s behind in queue q/0, with 1,200 messages waiting.");
    queues = queues(1, queue(1_200, 1, 46));
    assertOnly(Level.WARNING, "Changes reach the broker 46.0 s after their commit.");
  }

  @Test
  void parkedChangesNameTheirCommand() {
    target = new Seen.Found<>(new Readings.Target(2, 0, List.of()));
    assertOnly(Level.WARNING, "The target lacks 2 parked changes.");
    assertThat(report().table()).contains("highwater parked list shop.yaml");
  }

  @Test
  void anIncompleteTableIsBeingCopiedOrNeedsACopy() {
    queues =
        new Seen.Found<>(
            new Readings.Queues(
                List.of(queue(0, 0, 1)), OptionalInt.of(1), List.of(ORDERS), false, List.of()));
    assertOnly(Level.WARNING, "The target has no whole copy of public.orders.");
    agent = beat(1, List.of(new Backfill(ORDERS, 4_000, 10_000)), List.of());
    assertOnly(Level.WARNING, "The target waits for the backfill of public.orders.");
    assertThat(report().table()).contains("copying public.orders (4,000 rows, 40%)");
  }

  @Test
  void jsonTellsZeroFromUnknown() throws IOException {
    assertThat(json().get("backlog").toString()).isEqualTo("0");
    assertThat(json().get("incomplete").toString()).isEqualTo("[]");
    queues = new Seen.Failed<>("refused");
    assertThat(json().get("backlog").isNull()).isTrue();
    assertThat(json().get("incomplete").isNull()).isTrue();
    assertThat(json().get("level").asText()).isEqualTo("critical");
  }

  @Test
  void chartsScaleToTheirPeakLeaveGapsAndForget() {
    Charts charts = new Charts();
    for (long lag : new long[] {0, 300, 700}) {
      log = log(true, lag);
      charts.draw(readings());
    }
    log = new Seen.Failed<>("refused");
    assertThat(charts.draw(readings())).contains("▁▄█   not known, peak 700 B").hasLineCount(3);
    for (int i = 1; i < Charts.WIDTH; i++) {
      charts.draw(readings());
    }
    assertThat(charts.draw(readings())).doesNotContain("700 B");
  }

  @Test
  void aServerThatHangsIsAskedOnceAndHoldsUpNoOther() {
    CompletableFuture<LogUse> never = new CompletableFuture<>();
    AtomicInteger asked = new AtomicInteger();
    Look<LogUse> hanging =
        Look.at(
            () -> {
              asked.incrementAndGet();
              return never.join();
            });
    try (Looks looks =
        new Looks(
            hanging,
            Look.skipped(""),
            Look.skipped(""),
            Look.at(() -> new Readings.Target(3, 0, List.of())))) {
      await().until(() -> looks.read(Duration.ofMillis(20)).target().value().isPresent());
      assertThat(looks.read(Duration.ofMillis(100)).log().failure())
          .hasValue("The source gave no answer in 0.1 s.");
      never.complete(log.value().orElseThrow());
      assertThat(hanging.ask().join()).isEqualTo(log);
      assertThat(asked).hasValueLessThanOrEqualTo(2);
    }
  }

  private void assertOnly(Level level, String sentence) {
    assertThat(Findings.of(readings(), "shop.yaml"))
        .extracting(Finding::sentence)
        .containsExactly(sentence);
    assertThat(report().level()).isEqualTo(level);
    assertThat(report().isGood()).isFalse();
  }

  private Readings readings() {
    return new Readings(NOW, log, agent, queues, target);
  }

  private Report report() {
    return new Report("shop", "shop.yaml", readings());
  }

  private JsonNode json() throws IOException {
    return new ObjectMapper().readTree(report().json());
  }

  private static Seen<LogUse> log(boolean active, long lag) {
    return new Seen.Found<>(
        new LogUse(
            true, active, OptionalLong.of(2_000_000_000L), OptionalLong.of(lag), Optional.empty()));
  }

  private static Seen<Optional<Heartbeat>> beat(
      long age, List<Backfill> backfills, List<String> obstacles) {
    return new Seen.Found<>(
        Optional.of(
            new Heartbeat(NOW.minusSeconds(age), 1, List.of(ORDERS), backfills, obstacles)));
  }

  private static Seen<Readings.Queues> queues(int sinks, Backlog... backlogs) {
    return new Seen.Found<>(
        new Readings.Queues(List.of(backlogs), OptionalInt.of(sinks), List.of(), false, List.of()));
  }

  private static Backlog queue(long messages, long waited, long delay) {
    return new Backlog("q/0", messages, Duration.ofSeconds(waited), Duration.ofSeconds(delay));
  }
}
