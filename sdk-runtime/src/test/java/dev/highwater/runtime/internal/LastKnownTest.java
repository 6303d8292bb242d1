package dev.highwater.runtime.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LastKnownTest {
  private final ExecutorService thread = Executors.newSingleThreadExecutor();

  @AfterEach
  void stop() {
    thread.shutdownNow();
  }

  @Test
  void anAnswerThatComesBetweenTwoRoundsCounts() throws Exception {
    LastKnown<String> known = new LastKnown<>(thread, Duration.ZERO);
    CompletableFuture<String> late = new CompletableFuture<>();
    CompletableFuture<String> never = new CompletableFuture<>();
    assertThat(known.refresh(late::get)).isNull();

    late.complete("late");
    thread.submit(() -> {}).get();

    assertThat(known.refresh(never::get)).isEqualTo("late");
    assertThat(known.refresh(never::get)).isEqualTo("late");
  }

  @Test
  void aFailureLeavesTheLastAnswerAndIsAskedAgain() throws Exception {
    LastKnown<String> known = new LastKnown<>(thread, Duration.ofMinutes(1));
    assertThat(known.refresh(() -> "first")).isEqualTo("first");
    assertThat(
            known.refresh(
                () -> {
                  throw new IllegalStateException("away");
                }))
        .isEqualTo("first");
    assertThat(known.refresh(() -> "second")).isEqualTo("second");
  }
}
