package dev.highwater.cli;

import dev.highwater.TableName;
import dev.highwater.TablePattern;
import dev.highwater.capture.Agent;
import dev.highwater.capture.Capture;
import dev.highwater.capture.TableRules;
import dev.highwater.capture.mysql.MySqlSource;
import dev.highwater.capture.postgres.PostgresSource;
import dev.highwater.cli.config.Broker;
import dev.highwater.cli.config.Configuration;
import dev.highwater.cli.config.Database;
import dev.highwater.cli.config.Source;
import dev.highwater.cli.config.Target;
import dev.highwater.jdbc.JdbcSink;
import dev.highwater.runtime.Highwater;
import dev.highwater.runtime.RemoteAgent;
import dev.highwater.runtime.RemoteControl;
import dev.highwater.runtime.RocketMq;
import dev.highwater.spi.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns a configuration into calls of the library. */
record Wiring(Configuration configuration, Broker broker) {

  /** For a command that joins what is running, and can wait for its broker. */
  static Wiring of(Configuration configuration) {
    return new Wiring(configuration, BrokerAddress.find(configuration));
  }

  /** As {@link #of}, and fails at once if the broker was embedded in a run that has stopped. */
  static Wiring ofRunning(Configuration configuration) {
    Wiring wiring = of(configuration);
    Optional<String> absence = BrokerAddress.absence(configuration);
    if (absence.isPresent()) {
      throw new IllegalStateException(absence.get());
    }
    return wiring;
  }

  /** For a command that uses only the target, and so works with no broker, even in the file. */
  static RemoteControl attachToTarget(Configuration configuration) {
    // A feed connects only when it is asked something.
    return new Wiring(configuration, configuration.broker().orElse(Broker.UNUSED))
        .pipeline()
        .attach();
  }

  /** Returns the agent's settings, but for its broker. */
  static Capture capture(Configuration configuration) {
    Source from = configuration.source().orElseThrow();
    Capture capture =
        Capture.named(configuration.name()).from(source(from)).stateDir(configuration.stateDir());
    for (Map.Entry<TableName, TableRules> table : from.rules().entrySet()) {
      capture = capture.table(table.getKey().toString(), table.getValue());
    }
    return from.backfillRate().map(capture::backfillRate).orElse(capture);
  }

  Agent startAgent() {
    Capture capture = capture(configuration).to(broker.access());
    capture = broker.topic().map(capture::topic).orElse(capture);
    return broker.queues().map(capture::queues).orElse(capture).start();
  }

  RemoteAgent agent() {
    return Highwater.pipeline(configuration.name()).from(feed()).agent();
  }

  Highwater pipeline() {
    return mirror(configuration).from(feed());
  }

  /** Returns the pipeline, but for its feed. */
  static Highwater mirror(Configuration configuration) {
    Target target = configuration.target().orElseThrow();
    Highwater pipeline =
        Highwater.pipeline(configuration.name()).to(sink(target)).mirror(written(target.tables()));
    configuration.producer().describeTo(pipeline);
    target.maxParked().ifPresent(pipeline::maxParked);
    configuration.redis().ifPresent(pipeline::dedupe);
    return target.asksForBackfills() ? pipeline : pipeline.noAutomaticBackfill();
  }

  private RocketMq feed() {
    RocketMq feed = RocketMq.at(broker.access());
    List<String> topics = new ArrayList<>(broker.topic().stream().toList());
    topics.addAll(configuration.producer().topics());
    feed = topics.isEmpty() ? feed : feed.topics(topics.toArray(String[]::new));
    feed = broker.group().map(feed::group).orElse(feed);
    return broker.instanceId().map(feed::instanceId).orElse(feed);
  }

  static dev.highwater.capture.spi.Source source(Source from) {
    return from.database().isMySql() ? mySql(from) : postgres(from);
  }

  private static MySqlSource mySql(Source from) {
    MySqlSource source =
        MySqlSource.at(from.database().url().value()).tables(written(from.tables()));
    source = from.database().user().map(source::user).orElse(source);
    return from.database().password().map(source::password).orElse(source);
  }

  private static PostgresSource postgres(Source from) {
    PostgresSource source =
        PostgresSource.at(from.database().url().value()).tables(written(from.tables()));
    source = from.database().user().map(source::user).orElse(source);
    source = from.database().password().map(source::password).orElse(source);
    source = from.slot().map(source::slot).orElse(source);
    return from.publication().map(source::publication).orElse(source);
  }

  static Sink sink(Target to) {
    return to.database().map(database -> sink(database, to)).or(to::bigQuery).orElseThrow();
  }

  private static Sink sink(Database database, Target to) {
    JdbcSink sink = JdbcSink.at(database.url().value());
    sink = database.user().map(sink::user).orElse(sink);
    sink = database.password().map(sink::password).orElse(sink);
    for (Map.Entry<TableName, TableName> rename : to.renames().entrySet()) {
      sink = sink.table(rename.getKey().toString(), rename.getValue().toString());
    }
    sink = to.zeroDatesAsNull() ? sink.zeroDatesAsNull() : sink;
    sink = to.nulReplacement().map(sink::nulReplacement).orElse(sink);
    sink = to.strictSchema() ? sink.strictSchema() : sink;
    return to.softDeletes() ? sink.softDeletes() : sink;
  }

  private static String[] written(List<TablePattern> tables) {
    return tables.stream().map(TablePattern::toString).toArray(String[]::new);
  }
}
