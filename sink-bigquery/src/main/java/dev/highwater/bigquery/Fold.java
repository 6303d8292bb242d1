package dev.highwater.bigquery;

import static java.util.stream.Collectors.joining;

import dev.highwater.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The SQL that folds a table's log into its merged rows. The view and the MERGE use the same
 * expressions. Each keeps the highest version, so a log row may be folded in any order and any
 * number of times.
 *
 * <p>Two marks fold like rows. The cut, which a truncate or sweep raises, hides older rows. The
 * floor says that all changes below it have arrived. Only a merged floor counts, so it takes effect
 * in the very statement that purges the tombstones below it.
 *
 * @param log the log's name, quoted for SQL
 * @param rows the merged table's name, quoted for SQL
 */
record Fold(String log, String rows, Layout layout) {
  private static final String NONE = "b'\\x00'";
  private static final String IS_CUT = "_hw_key = r'" + LogRows.CUT + "'";
  private static final String IS_FLOOR = "_hw_key = r'" + LogRows.FLOOR + "'";

  /** Returns the live rows, given that the log is merged up to {@code from}. */
  String view(Instant from) {
    return "SELECT " + shown("r") + "\nFROM " + state(from) + "\nWHERE " + isLive();
  }

  String history() {
    String unchanged =
        versioned().stream()
            .map(column -> ", IF(l.`" + column.version + "` IS NULL, NULL, '" + column.name + "')")
            .collect(joining());
    return """
        SELECT %s,
          IF(l._hw_op = 'STAGED', 'BACKFILL', l._hw_op) AS _hw_operation,
          TO_HEX(l._hw_version) AS _hw_position,
          l._hw_committed AS _hw_committed_at,
          ARRAY(SELECT _hw_name FROM UNNEST([CAST(NULL AS STRING)%s]) AS _hw_name WHERE _hw_name IS NOT NULL) AS _hw_unchanged
        FROM %s AS l
        WHERE l._hw_op NOT IN ('SWEEP', 'SPARE', 'FLOOR')
        QUALIFY ROW_NUMBER() OVER (PARTITION BY _hw_key, _hw_version ORDER BY _hw_arrived DESC) = 1"""
        .formatted(shown("l"), unchanged, log);
  }

  /**
   * Asks for the time, the count of log rows since {@code from} and of recent ones, and the marks.
   */
  String probe(Instant from) {
    return """
        SELECT UNIX_MICROS(CURRENT_TIMESTAMP()) AS now, w.total, w.recent,
          GREATEST(w.cut, m.cut) AS cut, GREATEST(w.low, m.low) AS low
        FROM (
          SELECT COUNT(*) AS total,
            COUNTIF(_hw_arrived >= TIMESTAMP_SUB(CURRENT_TIMESTAMP(), INTERVAL %1$s MINUTE)) AS recent, %2$s
          FROM %3$s WHERE _hw_arrived BETWEEN %4$s AND CURRENT_TIMESTAMP()) AS w
        CROSS JOIN (SELECT %2$s FROM %5$s WHERE %6$s OR %7$s) AS m"""
        .formatted(
            Appender.SETTLING.toMinutes(),
            highest(IS_CUT) + " AS cut, " + highest(IS_FLOOR) + " AS low",
            log,
            Jobs.literal(from),
            rows,
            IS_CUT,
            IS_FLOOR);
  }

  private static String highest(String condition) {
    return "IFNULL(MAX(IF(" + condition + ", _hw_version, NULL)), " + NONE + ")";
  }

  /**
   * Folds in what arrived between two times, and purges by marks that had arrived by the second.
   */
  String merge(Instant from, Instant to, byte[] cut, byte[] floor) {
    Map<String, String> values = folded();
    List<String> names = Stream.concat(Stream.of("_hw_key"), values.keySet().stream()).toList();
    return """
        MERGE %s AS m
        USING (%s) AS t
        ON m._hw_key = t._hw_key
        WHEN MATCHED THEN UPDATE SET %s
        WHEN NOT MATCHED AND NOT %s THEN INSERT (%s) VALUES (%s)
        WHEN NOT MATCHED BY SOURCE AND %s THEN DELETE"""
        .formatted(
            rows,
            tail(since(from) + " AND _hw_arrived <= " + Jobs.literal(to)),
            list(values.keySet(), name -> "m.`" + name + "` = " + values.get(name)),
            isSpent("t", cut, floor),
            list(names, name -> "`" + name + "`"),
            list(names, name -> "t.`" + name + "`"),
            isSpent("m", cut, floor));
  }

  /**
   * Asks how many rows a sweep that spares {@code @keys} takes away, less those that it reveals.
   */
  String sweepCount(Instant from, Position snapshot) {
    return """
        SELECT COUNTIF(%1$s AND r._hw_version < %2$s AND r._hw_key NOT IN UNNEST(@keys))
          - COUNTIF(r._hw_op = 'STAGED' AND r._hw_version = %2$s) AS removed
        FROM %3$s"""
        .formatted(isLive(), literal(snapshot.toBytes()), state(from));
  }

  /**
   * Asks for the key and these further columns of the live rows {@code r} that meet a condition.
   */
  String liveRows(Instant from, String columns, String condition) {
    return "SELECT r._hw_key%s FROM %s\nWHERE %s AND %s"
        .formatted(columns, state(from), condition, isLive());
  }

  /** As {@link #liveRows}, for each of {@code @keys} that has a state, and with that state. */
  String states(Instant from, String columns) {
    return """
        SELECT r._hw_key%s, IF(%s, 1, 0) AS live, r._hw_version AS version, r._hw_deleted AS deleted
        FROM %s
        WHERE r._hw_key IN UNNEST(@keys)"""
        .formatted(columns, isLive(), state(from));
  }

  /** Asks which of {@code @keys} have a row. */
  String liveKeys(Instant from) {
    return liveRows(from, "", "r._hw_key IN UNNEST(@keys)");
  }

  /** Asks, for each of {@code @keys}, up to which version no change can add anything. */
  String wholeVersions(Instant from) {
    String select =
        "SELECT _hw_key, LEAST(_hw_version, _hw_version"
            + versioned().stream()
                .map(column -> ", IFNULL(`" + column.version + "`, _hw_version)")
                .collect(joining())
            + ") AS whole FROM ";
    return """
        SELECT _hw_key, MAX(whole) AS whole FROM (
          %1$s%2$s WHERE _hw_key IN UNNEST(@keys)
          UNION ALL %1$s%3$s WHERE %4$s AND _hw_key IN UNNEST(@keys))
        GROUP BY _hw_key"""
        .formatted(select, rows, log, since(from));
  }

  /** Every key's state as {@code r}, and the cut as {@code c}. */
  private String state(Instant from) {
    Map<String, String> values = folded();
    return """
        (SELECT IFNULL(m._hw_key, t._hw_key) AS _hw_key, %1$s
          FROM %2$s AS m FULL JOIN (%3$s) AS t ON m._hw_key = t._hw_key) AS r
        CROSS JOIN (SELECT IFNULL(MAX(_hw_version), %4$s) AS _hw_cut FROM (
          SELECT _hw_version FROM %2$s WHERE %5$s
          UNION ALL SELECT _hw_version FROM %6$s WHERE %7$s AND %5$s)) AS c"""
        .formatted(
            list(values.keySet(), name -> values.get(name) + " AS `" + name + "`"),
            rows,
            tail(since(from)),
            NONE,
            IS_CUT,
            log,
            since(from));
  }

  /** A part of the log, as one row for each key, in the shape of the merged rows. */
  private String tail(String window) {
    StringBuilder picks = new StringBuilder();
    StringBuilder values = new StringBuilder();
    List<String> plain = new ArrayList<>();
    for (Layout.Column column : layout.columns()) {
      String pick = column.version == null ? "_hw_newest" : "`" + column.version + "`";
      column.variants.values().forEach(name -> values.append(",\n  g." + pick + ".`" + name + "`"));
      if (column.version == null) {
        plain.addAll(column.variants.values());
      } else {
        picks.append(
            ",\n  "
                + newest("IFNULL(l." + pick + ", l._hw_version)", column.variants.values())
                + " AS "
                + pick);
        values.append(
            ",\n  NULLIF(g." + pick + "._hw_version, g._hw_newest._hw_version) AS " + pick);
      }
    }
    plain.add("_hw_op");
    return """
        SELECT g._hw_key, g._hw_newest._hw_version, g._hw_newest._hw_op, g._hw_deleted, g._hw_spared%s
        FROM (
          SELECT l._hw_key, MAX(l._hw_deleted) AS _hw_deleted, MAX(l._hw_spared) AS _hw_spared,
          %s AS _hw_newest%s
          FROM %s AS l
          WHERE %s
            AND IFNULL(l._hw_spared, l._hw_version) >= (SELECT IFNULL(MAX(f._hw_version), %s) FROM %s AS f WHERE f.%s)
          GROUP BY l._hw_key) AS g"""
        .formatted(
            values, newest("l._hw_version", plain), picks, log, window, NONE, rows, IS_FLOOR);
  }

  /** The later arrival wins a tie, so that a backfill repairs a row on an idle source. */
  private static String newest(String version, Collection<String> names) {
    return "ARRAY_AGG(STRUCT("
        + version
        + " AS _hw_version"
        + names.stream().map(name -> ", l.`" + name + "`").collect(joining())
        + ") ORDER BY "
        + version
        + " DESC, l._hw_arrived DESC LIMIT 1)[OFFSET(0)]";
  }

  /**
   * Each column's value, from a merged row {@code m} and a row {@code t} of the tail. Either may be
   * absent.
   */
  private Map<String, String> folded() {
    Map<String, String> values = new LinkedHashMap<>();
    for (String mark : List.of("_hw_version", "_hw_deleted", "_hw_spared")) {
      values.put(mark, guarded(mark, "t." + mark, "m." + mark));
    }
    values.put("_hw_op", guarded("_hw_op", "t._hw_version", "m._hw_version"));
    for (Layout.Column column : layout.columns()) {
      String offered = versionOf(column, "t");
      String held = versionOf(column, "m");
      column.variants.values().forEach(name -> values.put(name, guarded(name, offered, held)));
      if (column.version != null) {
        values.put(
            column.version,
            "NULLIF(IF("
                + wins(offered, held)
                + ", "
                + offered
                + ", "
                + held
                + "), "
                + values.get("_hw_version")
                + ")");
      }
    }
    return values;
  }

  private static String guarded(String name, String offered, String held) {
    return "IF(" + wins(offered, held) + ", t.`" + name + "`, m.`" + name + "`)";
  }

  private static String wins(String offered, String held) {
    return offered + " >= IFNULL(" + held + ", " + NONE + ")";
  }

  private static String versionOf(Layout.Column column, String row) {
    return column.version == null
        ? row + "._hw_version"
        : "IFNULL(" + row + ".`" + column.version + "`, " + row + "._hw_version)";
  }

  /** A row stays hidden, rather than show NULL, until each unchanged column has had a value. */
  private String isLive() {
    return "(r._hw_op IN ('INSERT', 'UPDATE', 'BACKFILL') OR (r._hw_op = 'STAGED' AND r._hw_version = c._hw_cut))"
        + "\n  AND "
        + keptAt("r")
        + " >= c._hw_cut"
        + versioned().stream()
            .map(
                column ->
                    "\n  AND " + versionOf(column, "r") + " > IFNULL(r._hw_deleted, " + NONE + ")")
            .collect(joining());
  }

  private static String isSpent(String row, byte[] cut, byte[] floor) {
    return "("
        + keptAt(row)
        + " < "
        + literal(cut)
        + " OR ("
        + row
        + "._hw_op = 'DELETE' AND "
        + row
        + "._hw_version < "
        + literal(floor)
        + "))";
  }

  private static String keptAt(String row) {
    return "GREATEST(" + row + "._hw_version, IFNULL(" + row + "._hw_spared, " + NONE + "))";
  }

  private String shown(String row) {
    return list(layout.columns(), column -> column.shown(row));
  }

  private List<Layout.Column> versioned() {
    return layout.columns().stream().filter(column -> column.version != null).toList();
  }

  private static String since(Instant from) {
    return "_hw_arrived >= " + Jobs.literal(from);
  }

  private static String literal(byte[] version) {
    return "FROM_HEX('" + HexFormat.of().formatHex(version) + "')";
  }

  private static <T> String list(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(",\n  "));
  }
}
