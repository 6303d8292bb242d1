package dev.highwater.runtime;

import java.util.List;

/**
 * What became of the events of one file.
 *
 * @param applied changes that took effect, if only until the next change of their row
 * @param stale changes that lost to a later change of their row
 * @param parked the lines that could not be read or written, and are now parked in the target
 * @param warnings what the events show that the target lacks, each with its way out
 */
public record Applied(long applied, long stale, List<Line> parked, List<String> warnings) {
  /** A line's number, counted from 1, and what is wrong with it. */
  public record Line(long number, String cause) {}
}
