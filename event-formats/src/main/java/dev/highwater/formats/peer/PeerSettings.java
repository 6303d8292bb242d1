package dev.highwater.formats.peer;

import dev.highwater.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the user has said about another producer's messages.
 *
 * @param tables the table of each topic whose messages do not name theirs
 * @param keys key columns, which outrank the message's key and the target's
 * @param producer settings that a message without a schema does not show, under Debezium's names
 */
public record PeerSettings(
    Map<String, TableName> tables,
    Map<TableName, List<String>> keys,
    Map<String, String> producer) {
  public static final PeerSettings NONE = new PeerSettings(Map.of(), Map.of(), Map.of());

  /**
   * Refuses a setting or a value that it does not know, with an {@link IllegalArgumentException}.
   */
  public PeerSettings {
    tables = Map.copyOf(tables);
    keys = Map.copyOf(keys);
    producer = Map.copyOf(producer);
    Producer.check(producer);
    keys.forEach(
        (table, key) -> {
          if (key.isEmpty() || Set.copyOf(key).size() < key.size()) {
            throw new IllegalArgumentException(
                "The key of "
                    + table
                    + " must be one or more different columns, but is "
                    + key
                    + ".");
          }
        });
  }
}
