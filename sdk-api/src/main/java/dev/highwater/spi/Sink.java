package dev.highwater.spi;

import dev.highwater.TableSchema;
import java.util.List;

/**
 * A kind of target, with its settings. A sink stores; the runtime decides. {@code SinkContract} in
 * {@code sdk-test} checks an implementation. Every call here and below reports failure as a {@link
 * SinkException}.
 */
public interface Sink {
  /** Connects, and creates the consumer's bookkeeping if it is missing. */
  SinkSession open(String consumer);

  /**
   * Checks that the consumer can mirror tables of these shapes, also while it runs. It changes
   * nothing, and reports a failure as a verdict.
   *
   * @param tables empty if they are not known, which leaves those that the consumer has mirrored
   */
  default List<Verdict> diagnose(String consumer, List<TableSchema> tables) {
    return List.of(Verdict.skipped("target", "This kind of sink has no checks."));
  }

  /** Whether its transactions have a {@linkplain SinkTransaction#connection connection} to lend. */
  default boolean hasConnection() {
    return true;
  }
}
