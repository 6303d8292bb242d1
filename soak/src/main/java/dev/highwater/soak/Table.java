package dev.highwater.soak;

import java.util.List;

/**
 * A table of the source's schema {@code shop}. Each statement writes a new {@code stamp}.
 *
 * @param keys how many keys are in use at a time
 * @param stampsPerKey how slowly that window moves on; 0 for never. The rows that it leaves behind
 *     are not written again, so no later change covers up a wrong one
 */
record Table(String name, int keys, int stampsPerKey) {
  static final String PATTERN = "shop.*";

  static final Table HOT = new Table("hot", 32, 0);
  static final Table ORDERS = new Table("orders", 400, 4);

  /** Has large values, which most updates do not touch. */
  static final Table DOCUMENTS = new Table("documents", 40, 100);

  /** Is truncated. */
  static final Table SCRATCH = new Table("scratch", 200, 20);

  /** Gains columns, which grow longer. That changes no row. */
  static final Table RESHAPED = new Table("reshaped", 200, 40);

  /** Gets the DDL that calls for a backfill. */
  static final Table REWRITTEN = new Table("rewritten", 200, 40);

  /** The tables that are there from the start, and whose every change the source writes down. */
  static final List<Table> AUDITED = List.of(HOT, ORDERS, DOCUMENTS, SCRATCH, RESHAPED, REWRITTEN);

  /** A table that is created during the run. Its first rows arrive only by backfill. */
  static Table late(int number) {
    return new Table("late_" + number, 200, 100);
  }

  String qualified() {
    return "shop." + name;
  }

  long lowestKeyAt(long stamp) {
    return stampsPerKey == 0 ? 0 : stamp / stampsPerKey;
  }

  String create() {
    return """
    CREATE TABLE IF NOT EXISTS %s (
      id bigint PRIMARY KEY, stamp bigint NOT NULL, amount decimal(12, 2), note varchar(40))
    """
        .formatted(qualified());
  }
}
