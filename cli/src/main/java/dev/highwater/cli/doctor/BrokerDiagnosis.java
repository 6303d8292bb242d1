package dev.highwater.cli.doctor;

import dev.highwater.cli.config.Broker;
import dev.highwater.rocketmq.BrokerSurvey;
import dev.highwater.rocketmq.BrokerSurvey.Node;
import dev.highwater.rocketmq.BrokerSurvey.Settings;
import dev.highwater.rocketmq.BrokerSurvey.Share;
import dev.highwater.spi.Check.Finding;
import dev.highwater.spi.Verdict;
import dev.highwater.spi.Verdict.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * Judges a cluster by what one file does with it.
 *
 * @param topics all that the file reads or writes
 * @param written the one of them that the file's agent writes, and creates if it is missing
 * @param consumes whether the file has a target
 */
public record BrokerDiagnosis(
    Broker broker, List<String> topics, Optional<String> written, boolean consumes) {
  private static final String CONNECTION = "connection";
  private static final int FEWEST_HOURS = 24;
  private static final int DEFAULT_HOURS = 72;

  /** A failure of the name server is the only verdict. */
  public List<Verdict> verdicts() {
    BrokerSurvey survey;
    try {
      survey = BrokerSurvey.of(broker.access(), topics);
    } catch (IllegalStateException e) {
      return List.of(Verdict.failed(CONNECTION, e));
    }
    if (survey.brokers().isEmpty()) {
      return List.of(
          verdict(
              CONNECTION,
              Level.PROBLEM,
              "No broker is registered at " + broker.access() + ".",
              "Start one with namesrvAddr=" + broker.access() + "."));
    }
    List<Verdict> verdicts = new ArrayList<>();
    verdicts.add(Verdict.of(CONNECTION, Level.PROBLEM, failures(survey)));
    for (String topic : topics) {
      List<Share> shares = survey.topics().getOrDefault(topic, List.of());
      verdicts.add(topic(survey, topic, shares));
      if (!shares.isEmpty()) {
        verdicts.add(queues(survey, topic, shares));
      }
    }
    verdicts.add(setting(survey, "flush mode", this::flushMode));
    verdicts.add(setting(survey, "retention", this::retention));
    if (consumes && broker.group().isEmpty()) {
      verdicts.add(setting(survey, "consumer group", this::groups));
    }
    return verdicts;
  }

  private static List<Finding> failures(BrokerSurvey survey) {
    return survey.brokers().stream()
        .flatMap(
            node ->
                node.failure().stream()
                    .map(why -> new Finding("The broker " + node.name() + " cannot be used.", why)))
        .toList();
  }

  private Verdict topic(BrokerSurvey survey, String topic, List<Share> shares) {
    String check = "topic " + topic;
    if (shares.isEmpty()) {
      return writes(topic)
          ? Verdict.ok(check, "The first start creates it.")
          : verdict(
              check,
              Level.WARNING,
              "The topic " + topic + " does not exist, so the sink waits for it.",
              "Start what writes it, or correct its name in the rocketmq section.");
    }
    return Verdict.of(
        check,
        Level.PROBLEM,
        updates(
            survey,
            topic,
            shares,
            share -> !share.readable() || (writes(topic) && !share.writable()),
            "cannot be both written and read"));
  }

  private Verdict queues(BrokerSurvey survey, String topic, List<Share> shares) {
    String check = "queues of " + topic;
    List<Finding> unread =
        updates(
            survey,
            topic,
            shares,
            share -> share.writeQueues() > share.readQueues(),
            "has queues that can be written and not read");
    if (!unread.isEmpty()) {
      // The agent leaves such queues out. Other producers lose their messages in them.
      return Verdict.of(check, writes(topic) ? Level.WARNING : Level.PROBLEM, unread);
    }
    int count = shares.stream().mapToInt(Share::writeQueues).sum();
    int wanted = broker.queues().filter(unused -> writes(topic)).orElse(count);
    if (wanted == count) {
      return Verdict.ok(check, Integer.toString(count));
    }
    return verdict(
        check,
        Level.WARNING,
        "The topic %s has %s queues, not %s, and a topic that exists is never resized."
            .formatted(topic, count, wanted),
        "Set rocketmq.queues to " + count + ", or name a new topic.");
  }

  /** One command mends both permissions and counts, and removes no queue. */
  private List<Finding> updates(
      BrokerSurvey survey, String topic, List<Share> shares, Predicate<Share> wrong, String words) {
    return shares.stream()
        .filter(wrong)
        .map(
            share ->
                new Finding(
                    "On the broker %s, the topic %s %s.".formatted(share.broker(), topic, words),
                    "%s -t '%s' -r %s -w %s -p 6"
                        .formatted(
                            admin("updateTopic", addressOf(survey, share.broker())),
                            topic,
                            Math.max(share.readQueues(), share.writeQueues()),
                            share.writeQueues())))
        .toList();
  }

  private static String addressOf(BrokerSurvey survey, String name) {
    return survey.brokers().stream()
        .filter(node -> node.name().equals(name) && !node.address().isEmpty())
        .map(Node::address)
        .findFirst()
        .orElse("BROKER");
  }

  private static Verdict setting(
      BrokerSurvey survey, String check, BiFunction<Node, Settings, Optional<Finding>> judge) {
    List<Finding> findings =
        survey.brokers().stream()
            .flatMap(node -> node.settings().flatMap(shown -> judge.apply(node, shown)).stream())
            .toList();
    List<String> silent =
        survey.brokers().stream()
            .filter(node -> node.settings().isEmpty())
            .map(Node::name)
            .toList();
    return findings.isEmpty() && !silent.isEmpty()
        ? Verdict.skipped(
            check,
            "The settings of " + String.join(", ", silent) + " are not shown to this client.")
        : Verdict.of(check, Level.WARNING, findings);
  }

  private Optional<Finding> flushMode(Node node, Settings settings) {
    return Optional.of(
            new Finding(
                "The broker %s acknowledges messages before they are on disk. If its machine fails, tables are copied again and handlers miss changes."
                    .formatted(node.name()),
                "Put flushDiskType=SYNC_FLUSH in its configuration file, and restart it."))
        .filter(unused -> !settings.flushesFirst() && !settings.replicatesFirst());
  }

  private Optional<Finding> retention(Node node, Settings settings) {
    return Optional.of(
            new Finding(
                "The broker %s keeps messages for %s hour(s). A consumer that stops for longer misses changes."
                    .formatted(node.name(), settings.hoursKept()),
                admin("updateBrokerConfig", node.address())
                    + " -k fileReservedTime -v "
                    + DEFAULT_HOURS))
        .filter(unused -> settings.hoursKept() < FEWEST_HOURS);
  }

  private Optional<Finding> groups(Node node, Settings settings) {
    return Optional.of(
            new Finding(
                "The broker %s creates no consumer groups, and the default group's name is made up at the first start."
                    .formatted(node.name()),
                "Set rocketmq.group to a group for this target alone, and create it:\n"
                    + admin("updateSubGroup", node.address())
                    + " -g GROUP"))
        .filter(unused -> !settings.createsGroups());
  }

  private String admin(String command, String address) {
    return "mqadmin %s -n '%s' -b %s".formatted(command, broker.access(), address);
  }

  private boolean writes(String topic) {
    return written.filter(topic::equals).isPresent();
  }

  private static Verdict verdict(String check, Level level, String problem, String fix) {
    return Verdict.of(check, level, List.of(new Finding(problem, fix)));
  }
}
