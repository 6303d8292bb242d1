package dev.highwater.cli.config;

import dev.highwater.TableName;
import dev.highwater.rocketmq.BrokerNames;
import dev.highwater.runtime.Highwater;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.nodes.MappingNode;

/**
 * What the file says of another producer's messages.
 *
 * @param topics those to read, in place of the pipeline's own
 * @param tables the table of each topic whose messages do not name theirs
 * @param settings the {@code producer} section
 */
public record Producer(
    List<String> topics,
    Map<String, TableName> tables,
    Map<TableName, List<String>> keys,
    Map<String, String> settings) {
  private static final String EXAMPLE = "[shop_public_orders, shop_public_items]";

  static Producer read(Setting topics, Setting section, TableSelection selection) {
    List<String> names = new ArrayList<>();
    Map<String, TableName> tables = new LinkedHashMap<>();
    if (topics.node() instanceof MappingNode) {
      Section.named(topics)
          .forEach(
              (topic, entry) -> {
                entry.attempt(topic, Producer::topic).ifPresent(names::add);
                entry.as(TableName::parse).ifPresent(table -> tables.put(topic, table));
              });
    } else {
      topics.items(EXAMPLE).forEach(item -> item.as(Producer::topic).ifPresent(names::add));
    }
    Map<String, String> settings = new LinkedHashMap<>();
    Section.named(section)
        .forEach(
            (name, entry) ->
                entry
                    .text(value -> Highwater.pipeline("any").producerSetting(name, value))
                    .ifPresent(value -> settings.put(name, value)));
    Map<TableName, List<String>> keys = new LinkedHashMap<>();
    selection.rules().forEach((table, rules) -> keys.put(table, rules.key()));
    keys.values().removeIf(List::isEmpty);
    return new Producer(names, tables, keys, settings);
  }

  private static String topic(String name) {
    return BrokerNames.checked("topic", name);
  }

  /** Tells the pipeline, all but the topics, which are its feed's. */
  public void describeTo(Highwater pipeline) {
    tables.forEach((topic, table) -> pipeline.tableOfTopic(topic, table.toString()));
    keys.forEach((table, key) -> pipeline.key(table.toString(), key.toArray(String[]::new)));
    settings.forEach(pipeline::producerSetting);
  }
}
