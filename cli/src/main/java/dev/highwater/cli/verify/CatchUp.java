package dev.highwater.cli.verify;

import dev.highwater.Key;
import dev.highwater.TableName;
import java.util.Map;

/** What a comparison needs to know of the pipeline. */
interface CatchUp {
  /** What the target is known to have applied or parked. */
  enum Reach {
    /** All that the source had committed when the wait began. */
    SOURCE,
    /** All that the broker held a moment after that. Its producer does not say how far it is. */
    BROKER,
    /** Nothing: the pipeline did not catch up in time. */
    UNKNOWN
  }

  /** Waits for a bounded time. */
  Reach await(TableName table);

  /** Returns why, for each of the table's rows of which the mirror has parked a change. */
  Map<Key, String> parked(TableName table);
}
