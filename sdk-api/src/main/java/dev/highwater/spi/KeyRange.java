package dev.highwater.spi;

import org.jspecify.annotations.Nullable;

/**
 * The rows whose first key column lies between two values, both included, as the database that is
 * asked sorts them. The values are in the text form of that column's kind.
 *
 * @param from null for no lower bound
 * @param to null for no upper bound
 */
public record KeyRange(@Nullable String from, @Nullable String to) {
  public static final KeyRange ALL = new KeyRange(null, null);
}
