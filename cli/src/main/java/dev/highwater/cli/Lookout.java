package dev.highwater.cli;

import dev.highwater.cli.config.Broker;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.ConfigurationException;
import dev.highwater.cli.config.Need;
import dev.highwater.cli.config.Sections;
import dev.highwater.cli.status.Look;
import dev.highwater.cli.status.Looks;
import dev.highwater.cli.status.Readings;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.runtime.RemoteControl;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Decides what {@code status} can look at: the sides that a file describes in full. */
final class Lookout {
  private final ConfigurationFile file;
  private final Configuration common;

  /** A side's configuration, or why there is none. */
  private record Side(Optional<Configuration> configuration, boolean written, String lack) {
    <T> Look<T> look(Function<Configuration, Look<T>> look) {
      return configuration.map(look).orElseGet(() -> Look.skipped(lack));
    }
  }

  /** Queues need the agent's list of tables too. */
  private record Both(RemoteControl pipeline, RemoteAgent agent) implements AutoCloseable {
    Readings.Queues queues() {
      return Readings.Queues.of(
          pipeline, agent.heartbeat().map(RemoteAgent.Heartbeat::tables).orElse(List.of()));
    }

    @Override
    public void close() {
      try (pipeline) {
        agent.close();
      }
    }
  }

  Lookout(ConfigurationFile file, Configuration common) {
    this.file = file;
    this.common = common;
  }

  /** Connects to nothing yet. */
  Looks looks() {
    Side source = side(Need.SOURCE, "source");
    Side target = side(Need.TARGET, "target");
    if (source.configuration().isEmpty() && target.configuration().isEmpty()) {
      // Fails, with what the side lacks.
      file.read(source.written() ? Need.SOURCE : Need.TARGET);
    }
    // A file with only a target is one for highwater apply.
    boolean hasBroker = common.broker().isPresent() || source.written();
    String none = "the file has no rocketmq section";
    return new Looks(
        common.producer().topics().isEmpty() || common.broker().flatMap(Broker::topic).isPresent()
            ? source.look(from -> Look.at(Wiring.capture(from)::logUse))
            : Look.skipped("another producer reads it"),
        hasBroker
            ? Look.through(() -> Wiring.ofRunning(common).agent(), RemoteAgent::heartbeat)
            : Look.skipped(none),
        hasBroker
            ? target.look(to -> Look.through(() -> both(Wiring.ofRunning(to)), Both::queues))
            : Look.skipped(none),
        target.look(to -> Look.through(() -> Wiring.attachToTarget(to), Readings.Target::of)));
  }

  /** Machines that share a file may each have only their own side's passwords. */
  private Side side(Need need, String section) {
    if (!Sections.has(file.path, need)) {
      return new Side(Optional.empty(), false, "the file has no " + section + " section");
    }
    try {
      return new Side(Optional.of(file.read(need)), true, "");
    } catch (ConfigurationException e) {
      return new Side(
          Optional.empty(), true, String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  private static Both both(Wiring wiring) {
    return new Both(wiring.pipeline().attach(), wiring.agent());
  }
}
