package dev.highwater.capture;

import dev.highwater.capture.spi.Survey;
import dev.highwater.spi.Sequence;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * All that the agent remembers. It never claims anything that the broker has not stored.
 *
 * @param announced whether the start of the epoch is on every queue
 * @param breach why a new epoch is due; empty if none is
 * @param source the identity of the source
 * @param retainedLog whether an agent, and not a person, made the source keep its log
 * @param position every transaction that commits below it is published
 * @param queues the pinned list, in the order that a key's bucket indexes
 */
record AgentState(
    long epoch,
    boolean announced,
    String breach,
    long run,
    Map<String, String> source,
    boolean retainedLog,
    long position,
    String topic,
    List<QueueEnd> queues,
    List<TableCopy> tables,
    Answered requests) {
  static final AgentState NONE =
      new AgentState(0, false, "", 0, Map.of(), false, 0, "", List.of(), List.of(), Answered.NONE);

  /** A queue, and the last message stored on it. */
  record QueueEnd(String queue, Sequence last) {}

  /** How far the control topic has been read, and the ids of its last requests. */
  record Answered(Map<String, Long> offsets, List<String> ids) {
    static final Answered NONE = new Answered(Map.of(), List.of());
  }

  /** Returns the position, once a run has published from it. */
  OptionalLong publishedPosition() {
    return announced ? OptionalLong.of(position) : OptionalLong.empty();
  }

  /** Returns the pinned queues, if they are this topic's. */
  List<String> queuesOf(String wanted) {
    return topic.equals(wanted) ? queues.stream().map(QueueEnd::queue).toList() : List.of();
  }

  /** Takes an epoch and a run that have been seen elsewhere, for the next ones to be above. */
  AgentState withEpochDue(String cause, long seenEpoch, long seenRun) {
    return new AgentState(
        Math.max(epoch, seenEpoch),
        announced,
        cause,
        Math.max(run, seenRun),
        source,
        retainedLog,
        position,
        topic,
        queues,
        tables,
        requests);
  }

  /** Follows the clock, so that an epoch is above all earlier ones also when they are forgotten. */
  AgentState nextEpoch(
      long now,
      Survey survey,
      long start,
      String newTopic,
      List<String> chosen,
      Answered answered) {
    Map<String, Sequence> ends = new HashMap<>();
    if (topic.equals(newTopic)) {
      queues.forEach(end -> ends.put(end.queue(), end.last()));
    }
    List<QueueEnd> pinned =
        chosen.stream().map(id -> new QueueEnd(id, ends.getOrDefault(id, Sequence.NONE))).toList();
    boolean retained =
        survey.retainedFrom().isEmpty() || (retainedLog && source.equals(survey.identity()));
    return new AgentState(
        Math.max(epoch + 1, now),
        false,
        "",
        run,
        survey.identity(),
        retained,
        start,
        newTopic,
        pinned,
        List.of(),
        answered);
  }

  AgentState nextRun(long now) {
    return new AgentState(
        epoch,
        announced,
        breach,
        Math.max(run + 1, now),
        source,
        retainedLog,
        position,
        topic,
        queues,
        tables,
        requests);
  }

  AgentState published(
      long reached, List<QueueEnd> ends, List<TableCopy> copies, Answered answered) {
    return new AgentState(
        epoch, true, breach, run, source, retainedLog, reached, topic, ends, copies, answered);
  }
}
