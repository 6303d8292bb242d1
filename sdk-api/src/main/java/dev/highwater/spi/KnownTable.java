package dev.highwater.spi;

import dev.highwater.TableSchema;
import java.util.List;

/**
 * What a consumer knows of a table by itself, for messages that lack their types or their key.
 *
 * @param dialect whose native names the types carry: a database's, or {@link #HANDLERS}
 * @param fields without Highwater's own columns
 * @param key empty if it knows none
 */
public record KnownTable(String dialect, List<TableSchema.Field> fields, List<String> key) {
  /**
   * The fields are those of the handlers' records, and their native names are Java's. A column that
   * they do not list is passed on as the message shows it.
   */
  public static final String HANDLERS = "java";
}
