package dev.highwater.capture;

import dev.highwater.Position;
import dev.highwater.capture.AgentState.Answered;
import dev.highwater.capture.spi.Outage;
import dev.highwater.capture.spi.Status;
import dev.highwater.formats.BackfillRequest;
import dev.highwater.formats.Envelope;
import dev.highwater.formats.Event;
import dev.highwater.formats.MessageDecoder;
import dev.highwater.formats.UnreadableMessageException;
import dev.highwater.rocketmq.BrokerNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the agent reads from the broker: requests, and other agents' heartbeats. Capture does not
 * depend on either, so a failure is only logged.
 */
final class Backchannel {
  private static final Logger LOG = LoggerFactory.getLogger(Backchannel.class);
  private static final int REMEMBERED_IDS = 64;

  /** The newest heartbeat on the topic. */
  record Trace(long run, Position position) {}

  private final Queues queues;
  private final Status requestStatus = new Status(LOG);
  private final Status traceStatus = new Status(LOG);

  // A broker that is down ends the run before a second failure, and the supervisor reports that.
  private boolean requestsFailed;
  private boolean traceFailed;

  private Answered answered;

  Backchannel(Queues queues, Answered answered) {
    this.queues = queues;
    this.answered = answered;
  }

  Answered answered() {
    return answered;
  }

  /** Returns some requests that have not come before. */
  List<BackfillRequest> requests() {
    Queues.Requests read;
    try {
      read = queues.requests(answered.offsets());
      requestsFailed = false;
      requestStatus.recovered("Requests for backfills are read again.");
    } catch (Outage outage) {
      if (requestsFailed) {
        requestStatus.trouble(
            "Requests for backfills cannot be read from the topic "
                + BrokerNames.controlTopic(queues.topic())
                + ". "
                + outage.getMessage());
      }
      requestsFailed = true;
      return List.of();
    }
    List<BackfillRequest> fresh = new ArrayList<>();
    List<String> ids = new ArrayList<>(answered.ids());
    for (byte[] body : read.bodies()) {
      try {
        BackfillRequest request = BackfillRequest.decode(body);
        if (!ids.contains(request.id())) {
          ids.add(request.id());
          fresh.add(request);
        }
      } catch (UnreadableMessageException e) {
        LOG.warn(
            "A message on the topic {} is passed over, because {}.",
            BrokerNames.controlTopic(queues.topic()),
            e.getMessage());
      }
    }
    answered =
        new Answered(
            read.offsets(),
            List.copyOf(ids.subList(Math.max(0, ids.size() - REMEMBERED_IDS), ids.size())));
    return fresh;
  }

  /** Passes over the requests that an agent whose state is gone has answered. */
  void skipRequests() {
    for (Answered before = null; !answered.equals(before); requests()) {
      before = answered;
    }
  }

  Optional<Trace> latestHeartbeat() {
    try {
      List<Trace> traces = queues.latestSignals(Backchannel::trace);
      traceFailed = false;
      traceStatus.recovered("The topic can be read again.");
      return traces.stream().max(Comparator.comparing(Trace::run).thenComparing(Trace::position));
    } catch (Outage outage) {
      if (traceFailed) {
        traceStatus.trouble(
            "The topic "
                + queues.topic()
                + " cannot be read to look for other agents. "
                + outage.getMessage());
      }
      traceFailed = true;
      return Optional.empty();
    }
  }

  private static Optional<Trace> trace(byte[] body) {
    try {
      Envelope envelope = new MessageDecoder().decode(body);
      return envelope.event() instanceof Event.Heartbeat beat
          ? Optional.of(new Trace(envelope.link().sequence().run(), beat.position()))
          : Optional.empty();
    } catch (UnreadableMessageException foreign) {
      return Optional.empty();
    }
  }
}
