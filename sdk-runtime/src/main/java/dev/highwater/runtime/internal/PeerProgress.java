package dev.highwater.runtime.internal;

import dev.highwater.spi.Feed;
import dev.highwater.spi.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How far a pipeline has come in other producers' topics, where only offsets can tell. */
final class PeerProgress {
  /** Who writes a feed. */
  enum Writer {
    /** A queue ends in a message of the agent. */
    AGENT,
    /** None does, and some end in another producer's. */
    OTHERS,
    UNKNOWN
  }

  private final Resources resources;

  PeerProgress(Resources resources) {
    this.resources = resources;
  }

  Writer writer() {
    Decoding decoding = new Decoding(resources.plan());
    boolean found = false;
    for (Map.Entry<String, Feed.Extent> queue : resources.feed().extents().entrySet()) {
      long last = queue.getValue().end() - 1;
      Message message =
          last < queue.getValue().oldest()
              ? null
              : resources.feed().peek(queue.getKey(), last).map(decoding::read).orElse(null);
      if (message != null && message.link() != null) {
        return Writer.AGENT;
      }
      found |= message != null && message.fault() == null;
    }
    return found ? Writer.OTHERS : Writer.UNKNOWN;
  }

  /** Whether all that the queues held at {@code ends} is applied or parked. */
  boolean hasRead(Map<String, Feed.Extent> ends) {
    Offsets offsets = Offsets.read(resources);
    return ends.entrySet().stream()
        .allMatch(queue -> offsets.hasReached(queue.getKey(), queue.getValue()));
  }

  /** Says why the pipeline has not applied all that the queues held at {@code ends}. */
  List<String> holdUps(Map<String, Feed.Extent> ends) {
    List<String> reasons = new ArrayList<>();
    if (!hasRead(ends)) {
      reasons.add("Not every queue has been read that far.");
    }
    if (resources.read(Ledger::parkedCount) > 0) {
      reasons.add("The target is held back by parked changes.");
    }
    return reasons;
  }
}
