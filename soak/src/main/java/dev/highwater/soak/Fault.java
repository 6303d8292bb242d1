package dev.highwater.soak;

import java.time.Duration;
import java.util.Locale;

/**
 * One thing done to one part.
 *
 * @param delay how long after the start of its burst it strikes
 * @param length how long the part stays dead, stopped or out of reach
 */
record Fault(Kind kind, Part part, Duration delay, Duration length) {
  enum Kind {
    KILL,
    PAUSE,
    /** Ends the connections of agent and consumers to a server, and loses its last replies. */
    CUT,
    /** Pauses a consumer until its queue locks have expired and the other has all its queues. */
    TAKEOVER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String toString() {
    return kind + " " + part;
  }
}
