package dev.highwater.capture;

import dev.highwater.Position;
import dev.highwater.capture.spi.SourceSession;
import dev.highwater.capture.spi.Survey;
import dev.highwater.capture.spi.Tables;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Decides whether a run continues the saved epoch or starts one, and saves that before it acts. */
final class Opening {
  private static final Logger LOG = LoggerFactory.getLogger(Opening.class);

  private Opening() {}

  /** The saved state of a run, and the tables that it starts with. */
  record Opened(AgentState state, Tables tables) {}

  /** Creates what is missing, and saves the state of the next run. */
  static Opened next(
      Settings settings,
      AgentState saved,
      SourceSession source,
      Queues queues,
      StateStore store,
      InstantSource clock) {
    List<String> pinned = saved.queuesOf(queues.topic());
    List<String> found = queues.find(pinned);
    boolean keepsQueues = !pinned.isEmpty() && found.containsAll(pinned);
    Survey survey = source.prepare();
    boolean keepsTopic = saved.topic().equals(queues.topic());
    Backchannel backchannel =
        new Backchannel(queues, keepsTopic ? saved.requests() : AgentState.Answered.NONE);
    Backchannel.Trace trace =
        backchannel.latestHeartbeat().orElse(new Backchannel.Trace(0, Position.START));
    Optional<String> breach =
        breach(saved, survey, queues.topic(), keepsQueues)
            .or(() -> staleness(saved, trace))
            .or(() -> rerouting(saved, settings));
    AgentState state = saved;
    if (breach.isPresent()) {
      state = saved.withEpochDue(breach.get(), trace.position().epoch(), trace.run());
      if (saved.epoch() > 0) {
        // A new slot or topic erases the evidence, so a crash from here on must find this instead.
        store.save(state);
      }
      List<String> chosen = keepsQueues ? pinned : found.isEmpty() ? queues.create() : found;
      if (!keepsTopic) {
        backchannel.skipRequests();
      }
      Level level = state.epoch() == 0 ? Level.INFO : Level.WARN;
      long position = source.retainLog();
      state =
          state.nextEpoch(
              clock.millis(), survey, position, queues.topic(), chosen, backchannel.answered());
      LOG.atLevel(level)
          .log(
              "Starting epoch {} and copying every table, because {}.",
              state.epoch(),
              breach.get());
    }
    state = state.nextRun(clock.millis());
    store.save(state);
    return new Opened(state, survey.tables());
  }

  /** Finds state that was restored together with its source, which agrees with it. */
  private static Optional<String> staleness(AgentState saved, Backchannel.Trace trace) {
    return trace.run() > saved.run()
            || trace.position().isAfter(new Position(saved.epoch(), saved.position(), 0))
        ? Optional.of(
            "the topic holds later changes than the saved state knows of, as after a restore")
        : Optional.empty();
  }

  /** Rows change their queues, so handlers need the barrier that an epoch is. */
  private static Optional<String> rerouting(AgentState saved, Settings settings) {
    return saved.tables().stream()
        .filter(
            copy ->
                !copy.facts().isEmpty()
                    && !settings
                        .rulesOf(copy.table())
                        .routeBy()
                        .toString()
                        .equals(copy.facts().get(Copies.ROUTE)))
        .findFirst()
        .map(copy -> "route-by of " + copy.table() + " has changed");
  }

  /** Returns why the saved state cannot be continued. */
  private static Optional<String> breach(
      AgentState saved, Survey survey, String topic, boolean keepsQueues) {
    if (saved.epoch() == 0) {
      return Optional.of("there is no saved state");
    }
    if (!saved.breach().isEmpty()) {
      return Optional.of(saved.breach());
    }
    for (Map.Entry<String, String> fact : survey.identity().entrySet()) {
      String before = saved.source().get(fact.getKey());
      if (!fact.getValue().equals(before)) {
        return Optional.of(
            "the source's %s changed from %s to %s"
                .formatted(fact.getKey(), before, fact.getValue()));
      }
    }
    if (survey.retainedFrom().isEmpty()) {
      return Optional.of(
          saved.announced() ? survey.absence() : "the last start ended before its epoch had begun");
    }
    if (survey.retainedFrom().getAsLong() > saved.position()) {
      return Optional.of("the source has dropped its log from the saved state on");
    }
    if (survey.logEnd() < saved.position()) {
      return Optional.of("the source's log ends before the saved state, as after a restore");
    }
    if (!topic.equals(saved.topic())) {
      return Optional.of("the topic changed from " + saved.topic() + " to " + topic);
    }
    return keepsQueues
        ? Optional.empty()
        : Optional.of("the topic " + topic + " no longer has all the queues that were in use");
  }
}
