package dev.highwater.runtime.internal;

import dev.highwater.spi.Checkpoint;
import dev.highwater.spi.Feed;
import dev.highwater.spi.Ledger;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** How far a pipeline has come in each queue: as far as its slower stage. */
record Offsets(Map<String, Long> reached) {

  /** Read these before the feed's ends, so that none can lie beyond its queue's end. */
  static Offsets read(Resources resources) {
    List<String> stages = resources.plan().stages();
    return new Offsets(
        resources.read(Ledger::checkpoints).stream()
            .filter(each -> stages.contains(each.stage()))
            .collect(Collectors.toMap(Checkpoint::queue, Checkpoint::nextOffset, Math::min)));
  }

  /** Returns the offset of the first message that the queue holds and the pipeline has not had. */
  long next(String queue, Feed.Extent extent) {
    long next = reached.getOrDefault(queue, 0L);
    // A queue that ends before that was lost, and all that it holds is new.
    return next > extent.end() ? extent.oldest() : Math.max(next, extent.oldest());
  }

  /** Takes what the queue held at some time. */
  boolean hasReached(String queue, Feed.Extent then) {
    return then.end() == then.oldest() || reached.getOrDefault(queue, 0L) >= then.end();
  }

  long waiting(String queue, Feed.Extent extent) {
    return extent.end() - next(queue, extent);
  }
}
