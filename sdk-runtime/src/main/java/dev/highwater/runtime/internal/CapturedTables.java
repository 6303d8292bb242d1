package dev.highwater.runtime.internal;

import static java.util.stream.Collectors.joining;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.formats.Event;
import dev.highwater.runtime.internal.binding.HandlerSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Compares what a pipeline names with what the agent captures. */
final class CapturedTables {
  private CapturedTables() {}

  /**
   * Returns a sentence for each name that matches nothing: the handlers', and if asked for also the
   * mirror's.
   */
  static List<String> faults(Plan plan, List<TableName> captured, boolean withMirror) {
    List<String> faults = new ArrayList<>();
    for (HandlerSpec handler : plan.handlers()) {
      unmatched(handler.tables(), captured)
          .forEach(
              pattern ->
                  faults.add(
                      fault("The handler " + handler.name() + " takes " + pattern, captured)));
    }
    if (withMirror) {
      unmatched(plan.mirrored(), captured)
          .forEach(pattern -> faults.add(fault("The pipeline mirrors " + pattern, captured)));
    }
    return faults;
  }

  private static Stream<TablePattern> unmatched(
      List<TablePattern> patterns, List<TableName> captured) {
    return patterns.stream().filter(pattern -> captured.stream().noneMatch(pattern::matches));
  }

  /** Says why the agent cannot capture a table that it is set to. */
  static String obstacle(Event.Copy copy) {
    return copy.table() + " is not captured. " + copy.obstacle();
  }

  static String fault(String subject, List<TableName> captured) {
    String some =
        captured.stream()
            .limit(20)
            .map(TableName::toString)
            .collect(joining(", ", "", captured.size() > 20 ? ", ..." : ""));
    return subject
        + ", but the agent captures no such table. It captures "
        + some
        + ". Correct the name, or add it to the agent's tables and restart the agent.";
  }
}
