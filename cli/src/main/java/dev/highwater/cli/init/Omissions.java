package dev.highwater.cli.init;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Says why a connector's setting has no counterpart. It never shows a value, which may be secret.
 */
final class Omissions {
  private record Reason(String keys, String text) {}

  /** The first that matches is given. */
  private static final List<Reason> REASONS =
      List.of(
          new Reason(
              "heartbeat\\..*",
              "The agent always sends a heartbeat, about once a second, and its slot advances with no write to the source."),
          new Reason(
              "(kafka\\.)?(transforms|predicates|post\\.processors|converters)(\\..*)?",
              "The agent applies no transform. Consumers get whole rows with the source's names."),
          new Reason(
              "skipped\\.operations|truncate\\.handling\\.mode|skip\\.messages\\..*",
              "The agent publishes every insert, update, delete and truncate. target.deletes: soft keeps deleted rows."),
          new Reason(
              "(event|inconsistent)\\..*handling\\.mode|errors\\..*|retriable\\..*",
              "The agent skips nothing, and retries without limit."),
          new Reason(
              ".*\\.(handling|precision|adjustment)\\.mode|include\\.unknown\\.datatypes|.*\\.placeholder"
                  + "|.*\\.propagate\\..*|database\\.(connectionTimeZone|serverTimezone)|enable\\.time\\.adjuster",
              "The agent sends each value exactly and with its type. A sink needs these only under producer, while it reads Debezium's messages."),
          new Reason(
              "(.*\\.)?converter(\\..*)?|format\\..*|tombstones\\.on\\.delete|provide\\.transaction\\.metadata|include\\..*",
              "The agent has one message format, with no tombstone, transaction or schema message."),
          new Reason(
              "(database|schema)\\.history(\\..*)?|offset\\..*",
              "The agent keeps its own position and schema history in state-dir."),
          new Reason(
              "topic\\..*|connect\\.topicname|database\\.server\\.name",
              "The agent writes all tables to one topic, named after this pipeline. rocketmq.topic names another."),
          new Reason("database\\.server\\.id.*", "The agent picks a free server id."),
          new Reason(
              "slot\\.drop.*",
              "The agent keeps its slot until `highwater drop`. A slot that Debezium drops cannot be taken over."),
          new Reason(
              "publication\\..*|publish\\..*",
              "The agent creates a missing publication for its tables, and never alters another's."),
          new Reason(
              "replica\\.identity\\..*",
              "The agent alters no table. It prints the statement to run."),
          new Reason(
              "(incremental\\.)?snapshot\\..*|signal\\..*|notification\\..*|read\\.only",
              "The agent copies whole tables in chunks while it streams. `highwater backfill` asks for a copy."),
          new Reason(
              "(database|schema)\\.((in|ex)clude\\.list|(white|black)list)",
              "Tables are chosen by schema on PostgreSQL, and by database on MySQL."),
          new Reason(
              "sink\\..*\\.(acl\\.enabled|access\\.key|secret\\.key)",
              "Set rocketmq.access-key and rocketmq.secret-key from variables."),
          new Reason(
              "(database|driver)\\..*",
              "If the driver needs it, add it to source.url as a parameter."),
          new Reason(
              "tasks?\\.max|max\\..*|poll\\..*|status\\..*|connect\\..*|sink\\..*|quarkus\\..*",
              "It tunes Debezium's own runtime."),
          new Reason("(?s).*", "Highwater has no such setting."));

  private Omissions() {}

  /** Returns a line for each reason, with the settings that it holds for. */
  static List<String> of(List<Connector.Entry> entries) {
    Map<Reason, List<String>> names = new LinkedHashMap<>();
    REASONS.forEach(reason -> names.put(reason, new ArrayList<>()));
    for (Connector.Entry entry : entries) {
      names.entrySet().stream()
          .filter(reason -> entry.key().matches(reason.getKey().keys()))
          .findFirst()
          .ifPresent(reason -> reason.getValue().add(entry.name()));
    }
    return names.entrySet().stream()
        .filter(reason -> !reason.getValue().isEmpty())
        .map(reason -> String.join(", ", reason.getValue()) + ": " + reason.getKey().text())
        .toList();
  }
}
